"""Tools that list and show records of every status."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated

from errata.memory import Memory
from errata.records import display
from errata.records.display import harmless, label, one_line
from errata.records.reading import KEYS
from errata.records.record import FOLDERS, KINDS, STATUSES, Record
from errata.search.queries import newest_first
from errata.tools.arguments import About, one_of
from errata.tools.recalling import Limit
from errata.wording import phrases

_MOST_ROWS = 100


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
                (phrases.problem_line(memory.project, p) for p in memory.snapshot().problems),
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
        return whole(memory, memory.read(id))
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
    status, scope = record.status if record.status != "open" else "", "global" * (record.scope == "global")
    facts = (record.kind, record.category, status, scope or record.project, str(record.date or ""))
    return f"{display.line(record)} ({one_line(', '.join(filter(None, facts)))})"


def whole(memory: Memory, record: Record) -> str:
    """Every field, and each text as it was saved."""
    snapshot = memory.snapshot()
    lines = [
        f"{label(record)} {_value(record.title)}",
        f"{record.kind}, {record.scope}, in {_place(memory, record)}",
    ]
    for key in KEYS:
        if key not in ("id", "title", "related", "checks") and (value := getattr(record, key)):
            lines.append(f"{key}: {_value(value)}")
    for check in record.checks:
        lines += ["check:", *(f"  {one_line(key)}: {_value(value)}" for key, value in check.items())]
    if newer := snapshot.superseded_by.get(record.file):
        lines.append(f"superseded by: {display.line(newer)}")
    lines += (f"related: {display.line(other)}" for other in snapshot.linked(record)[:20])
    for heading, text in display.details(record):
        lines += ["", *([f"## {heading}"] if heading else []), _as_saved(text)]
    return "\n".join(lines)


def _as_saved(text: str) -> str:
    """Only a line that would pass for another record, or for our own words, is moved off the margin."""
    return re.sub(r"(?m)^(?=\[[^\[\]\n]+\] |Errata\b)", "  ", harmless(text))


def _place(memory: Memory, record: Record) -> str:
    return one_line(memory.project.shown(record.file) if record.file else record.id.rpartition(":")[0])


def _value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    items: Sequence[object] = value if isinstance(value, tuple) else [value]
    return "; ".join(harmless(str(item)).replace("\n", "\n    ") for item in items)
