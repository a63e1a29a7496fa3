"""Tools that rank the open records."""

from collections.abc import Sequence
from typing import Annotated

from errata.memory import Memory
from errata.records.record import Record
from errata.search.queries import newest_first
from errata.session.briefing import CEILING, standing_rules
from errata.session.deliveries import Delivery, fitting, size
from errata.tools.arguments import About, Texts, tool_deadline
from errata.wording import phrases, unasked

Limit = Annotated[int, About(least=1)]
OtherProject = Annotated[str, "Adds another project's records"]

_WORDS_AROUND = 300


def recall_corrections(
    memory: Memory, task: Annotated[str, "What you are about to do"], limit: Limit = 5
) -> str:
    """Call before you start a task or draft a reply. Returns the user's standing rules, then the closest
    past corrections, lessons, rules and context."""
    deadline = tool_deadline()
    snapshot = memory.snapshot(deadline)
    matches = memory.recall(task, limit + len(snapshot.standing), snapshot=snapshot, deadline=deadline)
    closest = [match.record for match in matches if not match.record.always][:limit]
    # Where not all standing rules fit, those that match the task must.
    matching = [match.record for match in matches if match.record.always]
    rules = matching + [rule for rule in snapshot.standing if rule not in matching]
    room = CEILING - _WORDS_AROUND
    standing = standing_rules(rules, room - min(size(map(Delivery.full, closest)), room // 2))
    memory.journal.note("briefed", [delivery.record for delivery in standing])
    lines = unasked.listing(unasked.STANDING, standing)
    if len(standing) < len(rules):
        lines.append(f"Left out: {phrases.counted(len(rules) - len(standing), 'more standing rule')}.")
    found = _shown(memory, "Closest records; follow those that apply:", closest, room - size(standing))
    return "\n".join([*lines, found or "No earlier correction matches this task."])


def find_rules(
    memory: Memory,
    query: Annotated[str, "The code or change in hand"],
    current_file: str = "",
    tech_stack: Texts = (),
    project_name: OtherProject = "",
    limit: Limit = 5,
) -> str:
    """Call before you write code. Returns the closest rules and context, favouring those for this file and
    stack."""
    matches = memory.recall(
        query,
        limit,
        kinds=["rule", "context"],
        project=project_name,
        file=current_file,
        tech_stack=tech_stack,
        deadline=tool_deadline(),
    )
    return _shown(memory, "Rules and context, best first:", [m.record for m in matches]) or "No rule matches."


def get_project_context(
    memory: Memory, project_name: OtherProject = "", query: str = "", category: str = "", limit: Limit = 10
) -> str:
    """Call to learn how the project is built, deployed or connected. Lists its context, or ranks it by
    query."""
    deadline = tool_deadline()
    snapshot = memory.snapshot(deadline)
    if query:
        matches = memory.recall(
            query, len(snapshot.all), kinds=["context"], project=project_name, advice=False, deadline=deadline
        )
        records = [match.record for match in matches]
    else:
        context = [record for record in snapshot.all if record.kind == "context"]
        records = newest_first(record for record in context if snapshot.is_open(record, project_name))
    if category:
        records = [record for record in records if record.category.lower() == category.lower()]
    heading = f"Context, {min(limit, len(records))} of {len(records)}:"
    return _shown(memory, heading, records[:limit]) or "No context matches. set_project_context saves some."


def _shown(
    memory: Memory, heading: str, records: Sequence[Record], room: int = CEILING - _WORDS_AROUND
) -> str:
    """Each record has an equal share of the room."""
    share = max(room // max(len(records), 1) - 1, 200)
    chosen = fitting((Delivery.full(record, share) for record in records), room)
    memory.journal.note("delivered", [delivery.record for delivery in chosen])
    rest = [f"Left out: {len(records) - len(chosen):,} more."] if len(chosen) < len(records) else []
    return "\n".join([*unasked.listing(heading, chosen), *rest])
