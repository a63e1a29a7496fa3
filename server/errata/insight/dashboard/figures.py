"""All that the dashboard shows, gathered from the records and the journal."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from errata.insight import patterns
from errata.insight.dashboard.trend import Trend, trend
from errata.insight.patterns import Pattern
from errata.insight.reinforcement import ignored_rules
from errata.insight.relapses import is_evidence, problem_keys
from errata.insight.staleness import stale
from errata.insight.statistics import activity_of
from errata.memory import Memory
from errata.records.project import Project
from errata.records.record import Problem, Record
from errata.search.queries import newest_first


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
    shelf, usage = memory.shelf(whole=True), memory.journal.usage()
    ignored = ignored_rules(memory)
    failed, recurring, _ = patterns.by_urgency(patterns.find(memory, ignored))
    again = {each.rule.file: each.count for each in ignored}
    rules = [Rule(r, activity_of(r, usage), again.get(r.file, 0)) for r in shelf.open if r.kind == "rule"]
    rules.sort(
        key=lambda rule: (rule.corrected_again, rule.activity["blocked"], rule.activity["delivered"]),
        reverse=True,
    )
    records = newest_first(shelf.here)
    rank = {record.file: index for index, record in enumerate(records)}
    return Figures(
        project=memory.project,
        today=today,
        trend=trend(shelf.here, memory.journal.events("repeated"), today),
        patterns=failed + recurring,
        holding=_holding(shelf.here, failed),
        rules=rules,
        records=records,
        links={
            r.file: sorted(filter(shelf.applies, shelf.linked(r)), key=lambda o: rank[o.file])
            for r in records
        },
        problems=[*memory.problems(), *stale(memory)],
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
