"""All that the dashboard shows. What it shares with `stats` and the report is counted by their code."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass

from errata.checks import scores
from errata.checks.scores import KeptScore
from errata.records.record import Problem, Record
from errata.report import statistics
from errata.report.dashboard.trend import Trend, trend
from errata.report.findings import Findings
from errata.report.staleness import stale
from errata.report.statistics import Activity
from errata.search.queries import newest_first
from errata.snapshot import Snapshot
from errata.store import pattern_files
from errata.store.journal import Journal
from errata.store.project import Project


@dataclass(frozen=True)
class Figures:
    project: Project
    today: dt.date
    trend: Trend
    findings: Findings
    activity: dict[str, int]
    rules: list[Activity]
    """The open ones, the least heeded first."""
    ignored: set[str]
    """The files of the rules that were broken since they last changed."""
    unusable: set[str]
    """The files of the rules that have a check which is skipped."""
    history: list[tuple[Record, KeptScore]]
    """What the last `check --history` found, the most broken rule first."""
    records: list[Record]
    links: dict[str, list[Record]]
    """By file."""
    superseded_by: Mapping[str, Record]
    expired: set[str]
    problems: list[Problem]


def gather(snapshot: Snapshot, journal: Journal, today: dt.date) -> Figures:
    counted = statistics.gather(snapshot, journal)
    open_rules = {record.file for record in snapshot.open if record.kind == "rule"}
    rules = [each for each in counted.each if each.record.file in open_rules]
    rules.sort(key=_interest, reverse=True)
    records = newest_first(snapshot.here)
    files = pattern_files.load(snapshot.project)
    return Figures(
        project=snapshot.project,
        today=today,
        trend=trend(counted.findings.patterns, today),
        findings=counted.findings,
        activity=counted.activity,
        rules=rules,
        ignored={rule.file for pattern in counted.findings.patterns for rule in pattern.ignored},
        unusable={problem.file for problem in snapshot.rulebook.problems},
        history=_history(rules, scores.kept(journal)),
        records=records,
        links=_links(snapshot, records),
        superseded_by=snapshot.superseded_by,
        expired={record.file for record in snapshot.expired},
        problems=[*snapshot.problems, *files.problems, *stale(snapshot)],
    )


def _interest(rule: Activity) -> tuple[int, int, int]:
    return rule.corrected_again, rule.counts["blocked"], rule.counts["delivered"]


def _history(rules: list[Activity], kept: Mapping[str, KeptScore]) -> list[tuple[Record, KeptScore]]:
    latest = max((score.tried for score in kept.values()), default=None)
    of_latest = {id: score for id, score in kept.items() if score.tried == latest}
    tried = [(rule.record, of_latest[rule.record.id]) for rule in rules if rule.record.id in of_latest]
    return sorted(tried, key=lambda pair: -pair[1].count)


def _links(snapshot: Snapshot, records: list[Record]) -> dict[str, list[Record]]:
    position = {record.file: index for index, record in enumerate(records)}
    links = {}
    for record in records:
        shown = [other for other in snapshot.linked(record) if other.file in position]
        links[record.file] = sorted(shown, key=lambda other: position[other.file])
    return links
