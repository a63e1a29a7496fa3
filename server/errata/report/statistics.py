"""Counts of the records, and of what the journal saw happen to them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from errata.records.record import KINDS, Record
from errata.report import findings
from errata.report.findings import Findings
from errata.snapshot import Snapshot
from errata.store import pattern_files
from errata.store.journal import Journal, Type, Usage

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
_MOST_BUSY = 10


@dataclass(frozen=True)
class Activity:
    record: Record
    counts: dict[str, int]
    corrected_again: int
    """For an open rule: its exact repeats, and the later records of its pattern."""

    @property
    def weight(self) -> tuple[int, int]:
        # Every conversation is briefed, which says nothing about a record.
        others = sum(self.counts.values()) - self.counts["briefed"]
        return max(self.corrected_again, self.counts["repeated"]), others


@dataclass(frozen=True)
class Statistics:
    total: int
    here: int
    """Without the central records of other projects."""
    by: dict[str, dict[str, int]]
    """By kind, status, decision, category, project and month."""
    activity: dict[str, int]
    """In all, also of the records that are gone."""
    each: list[Activity]
    """The busiest first."""
    findings: Findings

    @property
    def busiest(self) -> list[Activity]:
        return [activity for activity in self.each[:_MOST_BUSY] if any(activity.weight)]


def gather(snapshot: Snapshot, journal: Journal) -> Statistics:
    records, usage = snapshot.all, journal.usage()
    by = {
        "kind": dict.fromkeys(map(str, KINDS), 0) | _counts(record.kind for record in records),
        "status": _counts(record.status for record in records),
        "decision": _counts(record.decision for record in records),
        "category": _counts(record.category for record in records),
        "project": _counts(snapshot.project_of(record) or "(global)" for record in records),
        "month": dict(sorted(_counts(str(record.date or "")[:7] for record in records).items())),
    }
    found = findings.gather(snapshot, journal, pattern_files.load(snapshot.project))
    again = found.corrected_again
    each = [Activity(record, activity_of(record, usage), again.get(record.file, 0)) for record in records]
    each.sort(key=lambda activity: activity.weight, reverse=True)
    totals = {str(type): usage.total(type) for type in ACTIVITY}
    return Statistics(len(records), len(snapshot.here), by, totals, each, found)


def activity_of(record: Record, usage: Usage) -> dict[str, int]:
    return {type: usage.of(record, type).count for type in ACTIVITY}


def _counts(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(filter(None, values)).most_common())
