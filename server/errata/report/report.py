"""The report: what keeps coming back, and the lightest fix for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from errata.records.record import Problem, Record
from errata.report import findings, guesses, news, signals
from errata.report.findings import Findings
from errata.report.guesses import Compare
from errata.report.news import News
from errata.report.patterns import Pattern, ranked
from errata.report.revisions import Revisions
from errata.snapshot import Snapshot
from errata.store import pattern_files
from errata.store.journal import Happening, Journal
from errata.store.pattern_files import PatternFiles


@dataclass(frozen=True)
class Report:
    findings: Findings
    news: News | None
    """None in the first report."""
    lifted: list[tuple[Record, int]]
    """Rules whose checks the user keeps lifting, and how often."""
    expired: list[Record]
    unrecorded: list[Happening]
    problems: list[Problem]
    """In the pattern files."""

    @property
    def patterns(self) -> list[Pattern]:
        return [pattern for pattern in self.findings.patterns if pattern.stage != "closed"]

    @property
    def is_empty(self) -> bool:
        return not (self.patterns or self.findings.fixes or self.lifted or self.expired or self.unrecorded)


def make(snapshot: Snapshot, journal: Journal, compare: Compare) -> Report:
    """From all that applies to this user, their private and global records too."""
    return make_of(snapshot.here, pattern_files.load(snapshot.project), snapshot, journal, compare)


def make_of(
    records: Sequence[Record],
    files: PatternFiles,
    snapshot: Snapshot,
    journal: Journal,
    compare: Compare,
) -> Report:
    found = findings.gather(snapshot, journal, files, records)
    found = replace(found, patterns=ranked(guesses.clustered(found.patterns, found.last_regrouping, compare)))
    reports = news.past_reports(snapshot.project, journal)
    checked = [record for record in records if record.checks and record.status == "open"]
    included = {record.file for record in records}
    return Report(
        findings=found,
        news=news.since(reports[-1], found) if reports else None,
        lifted=signals.often_lifted(checked, journal, Revisions(snapshot.project, journal)),
        expired=[record for record in snapshot.expired if record.file in included],
        unrecorded=signals.unrecorded(journal),
        problems=files.problems,
    )
