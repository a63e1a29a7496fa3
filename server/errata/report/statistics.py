"""Counts of the records, and of what the journal saw happen to them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from errata.memory import Memory
from errata.records.record import KINDS, Record
from errata.store.journal import Type, Usage

ACTIVITY: tuple[Type, ...] = (
    "briefed",
    "delivered",
    "repeated",
    "blocked",
    "warned",
    "complied",
    "persisted",
    "lifted",
)


@dataclass(frozen=True)
class Statistics:
    total: int
    by: dict[str, dict[str, int]]
    """By kind, status, decision, category, project and month."""
    activity: dict[str, int]
    busiest: list[tuple[Record, dict[str, int]]]


def gather(memory: Memory) -> Statistics:
    snapshot, usage = memory.snapshot(), memory.journal.usage()
    records = snapshot.all
    by = {
        "kind": dict.fromkeys(map(str, KINDS), 0) | _counts(record.kind for record in records),
        "status": _counts(record.status for record in records),
        "decision": _counts(record.decision for record in records),
        "category": _counts(record.category for record in records),
        "project": _counts(snapshot.project_of(record) or "(global)" for record in records),
        "month": dict(sorted(_counts(str(record.date or "")[:7] for record in records).items())),
    }
    each = [(record, activity_of(record, usage)) for record in records]
    totals = {str(type): sum(counts[type] for _, counts in each) for type in ACTIVITY}
    busy = [pair for pair in each if sum(pair[1].values()) > pair[1]["briefed"]]
    busy.sort(
        key=lambda pair: (pair[1]["repeated"], sum(pair[1].values()) - pair[1]["briefed"]), reverse=True
    )
    return Statistics(len(records), by, totals, busy[:10])


def activity_of(record: Record, usage: Usage) -> dict[str, int]:
    return {type: usage.of(record, type).count for type in ACTIVITY}


def _counts(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(filter(None, values)).most_common())
