"""Tools that change or remove records."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.display import label, line, one_line
from errata.records.record import PRESCRIPTIONS, STATUSES, Kind, Record
from errata.records.validation import changeable_fields
from errata.report import pruning
from errata.report.findings import prescribed_type
from errata.store.catalog import NoSuchRecord
from errata.tools import checking, saving
from errata.tools.arguments import (
    About,
    Object,
    Parameter,
    SavedAnswer,
    Texts,
    Tool,
    accept,
    is_empty,
    one_of,
)
from errata.tools.browsing import section
from errata.wording import cautions, phrases

Prescription = Annotated[str, About(choices=PRESCRIPTIONS)]

_SAVED_BY: Mapping[Kind, Tool] = {
    "rule": Tool(saving.add_rule),
    "decision": Tool(saving.record_decision),
    "lesson": Tool(saving.log),
    "context": Tool(saving.set_project_context),
}


def resolve(
    memory: Memory,
    ids: Annotated[Texts, "The lessons and decisions that are fixed"],
    resolution: Annotated[str, "What fixed them, and where it is"],
    prescription_type: Prescription = "",
) -> str:
    """Call once a fix is in place. Marks the records as resolved, all or none: they are no longer recalled,
    and Errata warns if the problem comes back."""
    snapshot = memory.snapshot()
    names = [name for id in ids for name in ([id] if snapshot.find(id) else re.split(r"\s*,\s*", id)) if name]
    kind = prescription_type or prescribed_type(list(map(snapshot.get, names)), snapshot, memory.journal)
    records = memory.resolve(names, resolution, kind)
    return "\n".join(section(f"Resolved {phrases.counted(len(records), 'record')}:", map(line, records)))


def forget(memory: Memory, id: str) -> str:
    """Call when the user wants a record gone. Moves its file to the trash."""
    before = memory.snapshot()
    record = memory.forget(id)
    undo = f'revise(id="{one_line(record.id)}", status="open")'
    revived = cautions.back_in_force(before, memory.snapshot())
    return "\n".join([f"Moved to the trash: {line(record)}", f"{undo} brings it back.", *revived])


def prune_rules(
    memory: Memory,
    dry_run: Annotated[bool, "Default true: changes nothing"] = True,
    delete_unused_days: Annotated[int, "Default 90"] = pruning.UNUSED_DAYS,
    similarity_threshold: Annotated[float, About("Default 0.9", most=1)] = pruning.SIMILARITY,
) -> str:
    """Call when the user wants the rules tidied. Merges identical rules, archives unused ones, removes dead
    links, and lists similar and stale ones for you to judge."""
    snapshot, usage = memory.snapshot(), memory.journal.usage()
    plan = pruning.plan(snapshot, usage, memory.likeness, delete_unused_days, similarity_threshold)
    if not dry_run:
        memory.revise_all(plan.changes())
    return pruned(
        memory, plan, dry_run, apply="call again with dry_run=false", undo='revise(id, status="open")'
    )


def pruned(memory: Memory, plan: pruning.Plan, dry_run: bool, *, apply: str, undo: str) -> str:
    merged, archived, removed = "Merged", "Archived", "Removed"
    if dry_run:
        merged, archived, removed = "Would merge", "Would archive", "Would remove"
    unlinked = (f"{label(dead.record)} {one_line(dead.names)}" for dead in plan.dead_links)
    merges = (f"{' '.join(map(label, copies))} into {line(kept)}" for kept, *copies in plan.identical)
    pairs = (f"{cosine:.2f} {line(one)} | {line(other)}" for one, other, cosine in plan.similar)
    lines = [
        *section(f"{merged}, as identical:", merges),
        *section(f"{archived}, as unused:", map(line, plan.unused)),
        *section(f"{removed} links to records that are gone:", unlinked),
        *section("Similar, but they may differ or contradict, so left alone:", pairs),
        *section("Stale, and left alone:", (phrases.problem_line(memory.project, p) for p in plan.stale)),
    ]
    if dry_run and plan.changes():
        lines.append(f"Nothing was changed; to do it, {apply}.")
    elif plan.identical or plan.unused:
        lines.append(f"{undo} brings one back.")
    return "\n".join(lines) or "Nothing to prune."


def revise(
    memory: Memory,
    id: str,
    status: Annotated[str, one_of(*STATUSES, description="open also restores from the trash")] = "",
    changes: Annotated[Object, "Arguments of the tool that saved it, with new values; lists replace"] = {},  # noqa: B006
    clear: Annotated[Texts, "Arguments to empty"] = (),
) -> str | SavedAnswer:
    """Call to correct, archive, reopen or restore a record. The earlier version goes to the trash."""
    try:
        record, restored = memory.get(id), False
    except NoSuchRecord:
        if status != "open":
            raise
        record, restored = memory.trash.find(id).record(), True
    values = field_changes(record, changes, clear)
    if status:
        values["status"] = status
    if not values:
        raise ErrataError(
            "Send `status`, `changes` or `clear`. An empty value changes nothing: name it in `clear`."
        )
    if restored and (changes or clear):
        raise ErrataError(f"{label(record)} is in the trash. Send `status` alone, then revise it.")
    if restored:
        record = memory.revise(memory.restore(id).file, **values).record
        return f"{label(record)} {one_line(memory.project.shown(record.file))}: restored from the trash."
    saved = memory.revise(record.file, **values)
    lines = [*phrases.saved_lines(memory.project, saved), *cautions.lost_subsections(record, values)]
    if "expires" in values:
        lines += cautions.expired(saved.record)
    if values.get("checks"):
        lines += checking.surveys(memory.project, saved.record)
    return SavedAnswer(saved, lines)


def field_changes(record: Record, changes: Object, clear: Texts) -> dict[str, Any]:
    """From a tool's arguments, or the names of the fields themselves, to the record's fields."""
    if record.kind != "rule" and not is_empty(changes.get("checks")):
        raise ErrataError(cautions.only_rules_have_checks(record))
    fields = [name for name in changeable_fields(record.kind) if name not in ("date", "resolved", "project")]
    parameters = {name: _parameter(name, getattr(record, name)) for name in fields}
    parameters |= {
        name: parameter
        for name, parameter in _SAVED_BY[record.kind].parameters.items()
        if saving.FIELDS.get(name, name) in fields
    }
    # A record stays in its folder. Naming the scope that it has is no change.
    sent = {name: value for name, value in changes.items() if (name, value) != ("scope", record.scope)}
    values = accept(parameters, sent, f"A {record.kind}'s `changes`")
    if unknown := [name for name in clear if name not in parameters]:
        raise ErrataError(
            f"`clear` takes no `{one_line(unknown[0], 40)}`. Send only: {', '.join(parameters)}."
        )
    return {saving.FIELDS.get(name, name): value for name, value in (dict.fromkeys(clear) | values).items()}


def _parameter(name: str, present: object) -> Parameter:
    if isinstance(present, tuple):
        return Parameter(name, Texts, About(), None)
    return Parameter(name, bool if isinstance(present, bool) else str, About(), None)
