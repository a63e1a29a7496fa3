"""All that the dashboard shows, gathered from the records and the journal."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from errata.memory import Memory
from errata.records.record import Problem, Record
from errata.report import patterns
from errata.report.dashboard.trend import Trend, trend
from errata.report.patterns import Pattern
from errata.report.reinforcement import ignored_rules
from errata.report.relapses import is_evidence, problem_keys
from errata.report.staleness import stale
from errata.report.statistics import activity_of
from errata.search.queries import newest_first
from errata.store.project import Project


@dataclass(frozen=True)
class Rule:
    record: Record
    activity: dict[str, int]
    corrected_again: int


@dataclass(frozen=True)
class Figures:
    project: Project
    today: dt.date
    trend: Trend
    patterns: list[Pattern]
    """Those that stand out, the failed fixes first."""
    holding: list[Record]
    """The latest fix of each problem that has not come back since."""
    rules: list[Rule]
    """The open ones, the least heeded first."""
    records: list[Record]
    links: dict[str, list[Record]]
    """By file."""
    problems: list[Problem]


def gather(memory: Memory, today: dt.date) -> Figures:
    snapshot, usage = memory.snapshot(), memory.journal.usage()
    ignored = ignored_rules(memory)
    failed, recurring, _ = patterns.by_urgency(patterns.find(memory, ignored))
    again = {each.rule.file: each.count for each in ignored}
    rules = [Rule(r, activity_of(r, usage), again.get(r.file, 0)) for r in snapshot.open if r.kind == "rule"]
    rules.sort(
        key=lambda rule: (rule.corrected_again, rule.activity["blocked"], rule.activity["delivered"]),
        reverse=True,
    )
    records = newest_first(snapshot.here)
    rank = {record.file: index for index, record in enumerate(records)}
    return Figures(
        project=memory.project,
        today=today,
        trend=trend(snapshot.here, memory.journal.events("repeated"), today),
        patterns=failed + recurring,
        holding=_holding(snapshot.here, failed),
        rules=rules,
        records=records,
        links={
            r.file: sorted(filter(snapshot.applies, snapshot.linked(r)), key=lambda o: rank[o.file])
            for r in records
        },
        problems=[*memory.snapshot().problems, *stale(memory)],
    )


def _holding(records: Sequence[Record], failed: Sequence[Pattern]) -> list[Record]:
    seen = {key for pattern in failed for fix in pattern.failed for key in problem_keys(fix)}
    fixes = [record for record in records if record.status == "resolved" and is_evidence(record)]
    holding = []
    for fix in sorted(fixes, key=lambda fix: fix.resolved or dt.date.min, reverse=True):
        if seen.isdisjoint(keys := problem_keys(fix)):
            holding.append(fix)
        seen.update(keys)
    return holding
