"""What links and wording only suggest. A guess is a question for the next regrouping, and never evidence."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from errata.records.record import Record
from errata.report import ladder
from errata.report.fixes import Fix
from errata.report.moments import Moment, Occurrence, made
from errata.report.patterns import Pattern
from errata.report.relapses import is_evidence
from errata.search.match import SAME_PROBLEM
from errata.snapshot import Snapshot
from errata.store.journal import Usage

if TYPE_CHECKING:
    from errata.search.likeness import Likeness

Compare = Callable[[Sequence[Record]], "Likeness"]

# Each is compared with all the others, and an agent cannot read more than this in one regrouping.
_MOST_COMPARED = 300


@dataclass(frozen=True)
class LastRegrouping:
    """What it left out was judged to stand alone, so nothing is guessed about that again."""

    day: dt.date | None
    seen_at: float

    def is_on_an_earlier_day(self, record: Record) -> bool:
        return self.day is None or (record.date or dt.date.min) > self.day

    def missed(self, occurrence: Occurrence) -> bool:
        if self.is_on_an_earlier_day(occurrence.record):
            return True
        moment = occurrence.moment
        return moment.was_seen and moment.day == self.day and 0 < self.seen_at < moment.time


def with_suspects(
    pattern: Pattern, fixes: dict[str, Fix], last: LastRegrouping, snapshot: Snapshot, usage: Usage
) -> Pattern:
    """With the fixes, by file, and the rules that its newest records resemble, and came after."""
    own = {each.record.file for each in pattern.occurrences} | pattern.corrected_again.keys()
    doubted: dict[object, Record] = {}
    rules: dict[str, Record] = {}
    for each in pattern.occurrences:
        if each.record.status != "open" or not is_evidence(each.record) or not last.missed(each):
            continue
        for other in snapshot.linked(each.record):
            if other.file in own:
                continue
            fix = fixes.get(other.file)
            if fix and not fix.relapses and each.came_after(fix.moment):
                doubted.setdefault(fix.key, other)
            elif _was_in_force(other, each.moment, usage):
                rules[other.file] = other
    stage = "guessed" if doubted and pattern.stage == "once" else pattern.stage
    return replace(
        pattern, stage=stage, possibly_failed=tuple(doubted.values()), possibly_ignored=tuple(rules.values())
    )


def clustered(patterns: Sequence[Pattern], last: LastRegrouping, compare: Compare) -> list[Pattern]:
    """With the records that were seen once joined by their wording. The patterns are ranked."""
    lone = [each for each in patterns if each.stage in ("guessed", "once") and not each.name]
    lone = lone[:_MOST_COMPARED]
    if len(lone) < 2 or not any(last.is_on_an_earlier_day(each.records[0]) for each in lone):
        return list(patterns)
    guesses, joined = [], set()
    for cluster in compare([each.records[0] for each in lone]).clusters(SAME_PROBLEM):
        parts = [lone[index] for index in sorted(cluster)]
        if len(parts) > 1 and any(last.is_on_an_earlier_day(part.records[0]) for part in parts):
            guesses.append(_joined(parts))
            joined |= {id(part) for part in parts}
    return guesses + [pattern for pattern in patterns if id(pattern) not in joined]


def _was_in_force(record: Record, moment: Moment, usage: Usage) -> bool:
    return record.kind == "rule" and record.status == "open" and bool(moment.follows(made(record, usage)))


def _joined(parts: Sequence[Pattern]) -> Pattern:
    records = tuple(part.records[0] for part in parts)
    fixes = {fix.file: fix for part in parts for fix in part.possibly_failed}
    rules = {rule.file: rule for part in parts for rule in part.possibly_ignored}
    return Pattern(
        name="",
        records=records,
        occurrences=tuple(part.occurrences[0] for part in reversed(parts)),
        stage="guessed",
        prescription_type=ladder.next_fix([], records),
        possibly_failed=tuple(fixes.values()),
        possibly_ignored=tuple(rules.values()),
    )
