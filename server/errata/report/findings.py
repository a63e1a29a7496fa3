"""What the records and the journal add up to. The report, `stats` and the dashboard all count from this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from errata.records.record import Record
from errata.report import fixes, guesses, ladder
from errata.report.fixes import OUTCOMES, Fix
from errata.report.guesses import LastRegrouping
from errata.report.moments import Occurrence
from errata.report.patterns import Pattern, PatternFinder, Stage, ranked
from errata.report.revisions import Revisions
from errata.snapshot import Snapshot
from errata.store import pattern_files
from errata.store.journal import Journal
from errata.store.pattern_files import PatternFiles


@dataclass(frozen=True)
class Findings:
    patterns: list[Pattern]
    """Ranked, at every stage."""
    fixes: list[Fix]
    """Newest first."""
    last_regrouping: LastRegrouping

    def at(self, *stages: Stage) -> list[Pattern]:
        return [pattern for pattern in self.patterns if pattern.stage in stages]

    @property
    def occurrences(self) -> list[Occurrence]:
        return [occurrence for pattern in self.patterns for occurrence in pattern.occurrences]

    @property
    def pattern_counts(self) -> dict[str, int]:
        counts = Counter(pattern.stage for pattern in self.patterns)
        return {stage: counts[stage] for stage in ("failed", "confirmed", "repeated", "declined")}

    @property
    def fix_counts(self) -> dict[str, int]:
        counts = Counter(fix.outcome for fix in self.fixes)
        return {outcome: counts[outcome] for outcome in OUTCOMES}

    @property
    def corrected_again(self) -> dict[str, int]:
        """By the file of each open rule."""
        return {file: count for pattern in self.patterns for file, count in pattern.corrected_again.items()}


def prescribed_type(records: Sequence[Record], snapshot: Snapshot, journal: Journal) -> str:
    """The type of fix that these records are all waiting for; empty if there is no such one."""
    files = pattern_files.load(snapshot.project)
    if not files.all:
        return ""
    waiting: dict[str, str] = {}
    for pattern in gather(snapshot, journal, files).patterns:
        if not pattern.file:
            continue
        type = pattern.file.prescription_type
        if pattern.is_prescribed:
            waiting |= {record.file: type for record in pattern.records}
        # A lesson gets a check by way of a rule that supersedes it, and is no longer open then.
        for each in pattern.occurrences:
            successor = snapshot.superseded_by.get(each.record.file)
            if successor and successor.kind == "rule" and ladder.type_of(successor) == type:
                waiting[each.record.file] = type
    types = {waiting.get(record.file, "") for record in records}
    return types.pop() if len(types) == 1 else ""


def gather(
    snapshot: Snapshot,
    journal: Journal,
    files: PatternFiles,
    records: Sequence[Record] | None = None,
) -> Findings:
    """From all the records that apply here, unless some are given."""
    finder = PatternFinder(snapshot, files, journal, Revisions(snapshot.project, journal))
    patterns = finder.find(snapshot.here if records is None else records)
    made = fixes.merged(fix for pattern in patterns for fix in pattern.fixes)

    last, usage = LastRegrouping(files.latest_date, journal.last("regrouped")), journal.usage("saved")
    fix_of = {record.file: fix for fix in made for record in fix.records}
    patterns = [guesses.with_suspects(pattern, fix_of, last, snapshot, usage) for pattern in patterns]
    doubted = {fix_of[record.file].key for pattern in patterns for record in pattern.possibly_failed}
    return Findings(ranked(patterns), [replace(fix, is_doubted=fix.key in doubted) for fix in made], last)
