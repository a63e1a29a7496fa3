"""Tools that list and show records of every status."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Annotated

from errata.budget import NO_DEADLINE, Deadline
from errata.memory import Memory
from errata.records import display
from errata.records.display import harmless, label, one_line
from errata.records.reading import KEYS
from errata.records.record import FOLDERS, KINDS, STATUSES, Record
from errata.search.queries import newest_first
from errata.store.catalog import Catalog
from errata.store.project import Project
from errata.tools.arguments import About, one_of, tool_deadline
from errata.tools.recalling import Limit
from errata.wording import phrases

_MOST_ROWS = 100
_MOST_LINKS = 20
_MOST_CHARACTERS = 20_000


def list_memory(memory: Memory, recent: Annotated[int, "How many of the newest records"] = 10) -> str:
    """Call when the user asks what you remember. Shows counts, standing rules, the newest records, and files
    that need attention."""
    snapshot = memory.snapshot()
    kinds = Counter(record.kind for record in snapshot.open)
    counts = ", ".join(f"{FOLDERS[kind]} {kinds[kind]:,}" for kind in KINDS)
    newest = newest_first(record for record in snapshot.open if not record.always)[:recent]
    return "\n".join(
        [
            f"Open records: {counts}. Resolved or archived: {len(snapshot.here) - len(snapshot.open):,}.",
            *section("Standing rules:", map(display.line, snapshot.standing)),
            *section("Newest:", map(row, newest)),
            *section(
                "Files that need attention:",
                (phrases.problem_line(memory.project, p) for p in snapshot.problems),
            ),
        ]
    )


def search(
    memory: Memory,
    keyword: Annotated[str, "Words that must all occur"] = "",
    id: Annotated[str, "Shows this record in full"] = "",
    kind: Annotated[str, About(choices={kind: (FOLDERS[kind],) for kind in KINDS})] = "",
    category: str = "",
    project: str = "",
    status: Annotated[str, one_of(*STATUSES)] = "",
    limit: Limit = 20,
    offset: int = 0,
) -> str:
    """Call to read one record in full, or to filter all records, resolved and archived ones too."""
    if id:
        return _in_full(memory, memory.read(id))
    records = memory.search(keyword, kind=kind, category=category, project=project, status=status)
    page = records[offset : offset + min(limit, _MOST_ROWS)]
    if not page:
        return f"There are only {len(records):,}; lower `offset`." if records else "No record matches."
    end = offset + len(page)
    more = [f"For the next ones, send offset={end}."] if end < len(records) else []
    return "\n".join(
        [f"Records {offset + 1} to {end} of {len(records):,}, newest first:", *map(row, page), *more]
    )


def section(heading: str, rows: Iterable[str]) -> list[str]:
    lines = list(rows)
    more = [f"...and {len(lines) - _MOST_ROWS:,} more."] if len(lines) > _MOST_ROWS else []
    return [heading, *lines[:_MOST_ROWS], *more] if lines else []


def row(record: Record) -> str:
    facts = [record.kind, record.category]
    if record.status != "open":
        facts.append(record.status)
    facts.append(record.project if record.scope == "project" else record.scope)
    facts.append(str(record.date or ""))
    return f"{display.line(record)} ({one_line(', '.join(filter(None, facts)))})"


def unlinked_neighbours(memory: Memory, record: Record, deadline: Deadline = NO_DEADLINE) -> list[Record]:
    linked = {other.file for other in memory.snapshot().linked(record)}
    similar = (match.record for match in memory.similar(record, deadline=deadline))
    return [other for other in similar if other.file not in linked]


def whole(catalog: Catalog, record: Record, similar: Sequence[Record]) -> str:
    """Every field, its links both ways, and each text as it was saved."""
    lines = [
        f"{label(record)} {_value(record.title)}",
        f"{record.kind}, {record.scope}, in {_place(catalog.project, record)}",
    ]
    if catalog.is_muted(record):
        lines.append("muted: off for this user in this project")
    for key in KEYS:
        if key not in ("id", "title", "related", "checks") and (value := getattr(record, key)):
            lines.append(f"{key}: {_value(value)}")
    for check in record.checks:
        lines += ["check:", *(f"  {one_line(key)}: {_value(value)}" for key, value in check.items())]
    others = {
        "superseded by": list(islice(catalog.successors(record), 1)),
        "related": catalog.links_from(record),
        "linked from": catalog.links_to(record),
        "similar, not linked": similar,
    }
    for relation, records in others.items():
        lines += (f"{relation}: {display.line(other)}" for other in records[:_MOST_LINKS])
    for heading, text in display.details(record):
        lines.append("")
        if heading:
            lines.append(f"## {heading}")
        lines.append(_as_saved(text))
    return "\n".join(lines)


def _in_full(memory: Memory, record: Record) -> str:
    text = whole(memory.snapshot(), record, unlinked_neighbours(memory, record, tool_deadline()))
    if len(text) <= _MOST_CHARACTERS:
        return text
    place = _place(memory.project, record)
    return f"{text[:_MOST_CHARACTERS]}\n\n(Cut at {_MOST_CHARACTERS:,} characters. The rest is in {place}.)"


def _as_saved(text: str) -> str:
    """Only a line that would pass for another record, or for our own words, is moved off the margin."""
    return re.sub(r"(?m)^(?=\[[^\[\]\n]+\] |Errata\b)", "  ", harmless(text))


def _place(project: Project, record: Record) -> str:
    return one_line(project.shown(record.file) if record.file else record.id.rpartition(":")[0])


def _value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        value = json.dumps(value, ensure_ascii=False)
    items: Sequence[object] = value if isinstance(value, tuple) else [value]
    return "; ".join(harmless(str(item)).replace("\n", "\n    ") for item in items)
