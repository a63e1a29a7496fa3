"""A pattern: one problem, every time that it happened, what was tried, and what to try next."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from errata.records.pattern_file import PatternFile, pattern_key
from errata.records.record import Record
from errata.report import fixes, ladder
from errata.report.fixes import Fix
from errata.report.moments import Moment, Occurrence, made
from errata.report.relapses import by_problem, is_evidence
from errata.report.revisions import Revisions
from errata.snapshot import Snapshot
from errata.store.journal import Journal
from errata.store.pattern_files import PatternFiles

# "repeated" is known only to this machine's journal. "closed" has no open record.
Stage = Literal["failed", "confirmed", "repeated", "declined", "guessed", "once", "closed"]
STAGES: tuple[Stage, ...] = get_args(Stage)


@dataclass(frozen=True)
class Pattern:
    name: str
    """Empty until somebody gives it one."""
    records: tuple[Record, ...]
    """The open ones that show the problem, newest first."""
    occurrences: tuple[Occurrence, ...]
    """Oldest first, those that were resolved or archived too."""
    stage: Stage = "closed"
    fixes: tuple[Fix, ...] = ()
    corrected_again: Mapping[str, int] = field(default_factory=dict)
    """By the file of each of its open rules: the occurrences since that rule was made."""
    ignored: tuple[Record, ...] = ()
    """Rules that were known, and broken since they last changed."""
    cause: str = ""
    prescription_type: str = ""
    prescription: str = ""
    is_prescribed: bool = False
    """Whether the prescription is that of its file, and not the ladder's next rung."""
    file: PatternFile | None = None
    possibly_failed: tuple[Record, ...] = ()
    possibly_ignored: tuple[Record, ...] = ()

    @property
    def title(self) -> str:
        return self.name or self.occurrences[0].record.title

    @property
    def count(self) -> int:
        return len(self.occurrences)

    @property
    def repeats(self) -> int:
        """How many of its occurrences no file tells of."""
        return sum(each.is_repeat for each in self.occurrences)

    @property
    def since_fix(self) -> int:
        return len(self.fixes[-1].relapses) if self.fixes else 0

    @property
    def failed_fixes(self) -> list[Fix]:
        return [fix for fix in self.fixes if fix.relapses]

    @property
    def since_rule(self) -> int:
        """If it began as a rule, how often that had to be said again."""
        return self.corrected_again.get(self.occurrences[0].record.file, 0)

    @property
    def times(self) -> str:
        """How often it happened, as the report and the dashboard both say it."""
        if self.since_fix:
            return f"{self.count:,} times, {self.since_fix:,} since the fix"
        count = self.since_rule or self.count
        times = "1 time" if count == 1 else f"{count:,} times"
        return f"corrected again {times}" if self.since_rule else times


def ranked(patterns: Sequence[Pattern]) -> list[Pattern]:
    """By stage, then what came back most, then the latest."""

    def rank(pattern: Pattern) -> tuple[object, ...]:
        latest = pattern.occurrences[-1].moment.day or dt.date.min
        return STAGES.index(pattern.stage), -pattern.count, -latest.toordinal(), pattern.title

    return sorted(patterns, key=rank)


class PatternFinder:
    """Goes only by what is certain: a shared `pattern`, or the same text."""

    def __init__(
        self, snapshot: Snapshot, files: PatternFiles, journal: Journal, revisions: Revisions
    ) -> None:
        self._snapshot = snapshot
        self._files = files
        self._revisions = revisions
        self._usage = journal.usage()
        self._regrouped = {event.detail: event.time for event in journal.events("regrouped")}
        self._repeats = defaultdict(list)
        for event in journal.events("repeated"):
            self._repeats[event.record].append(Moment.seen_at(event.time))

    def find(self, records: Sequence[Record]) -> list[Pattern]:
        """Every problem, also one that was seen once or is closed."""
        corrections = [record for record in records if record.kind == "rule" or is_evidence(record)]
        return [self._pattern(group) for group in by_problem(corrections, self._snapshot, self._files)]

    def _pattern(self, members: Sequence[Record]) -> Pattern:
        occurrences = self._occurrences(members)
        name = next((record.pattern for record in members if record.pattern), "")
        file = self._files.named(name)
        rules = [record for record in members if record.kind == "rule" and record.status == "open"]
        since_rules = {rule.file: self._since(rule, occurrences) for rule in rules}
        unanswered = {rule.file: self._since_revised(rule, since_rules[rule.file]) for rule in rules}
        shown = [r for r in members if r.status == "open" and is_evidence(r)]
        pattern = Pattern(
            name=file.name if file else name,
            records=tuple(sorted(shown, key=_newest_last, reverse=True)),
            occurrences=tuple(occurrences),
            fixes=tuple(fixes.of_problem(occurrences, self._usage)),
            corrected_again={file: len(later) for file, later in since_rules.items()},
            ignored=tuple(rule for rule in rules if self._was_known(rule, unanswered[rule.file])),
            cause=file.cause if file else "",
            file=file,
        )
        if file and self._is_pending(file, pattern, rules):
            pattern = replace(
                pattern,
                is_prescribed=True,
                prescription_type=file.prescription_type,
                prescription=file.prescription,
            )
        if not pattern.records and (pattern.is_prescribed or any(unanswered.values())):
            pattern = replace(pattern, records=tuple(rules))
        if not pattern.records:
            return pattern
        return replace(
            pattern,
            stage=self._stage(pattern),
            prescription_type=pattern.prescription_type or _next_fix(pattern),
        )

    def _occurrences(self, members: Sequence[Record]) -> list[Occurrence]:
        written = [Occurrence(record, made(record, self._usage)) for record in members]
        written.sort(key=lambda each: (each.moment.order, each.record.id))
        found = [each for each in written if each.record.kind != "rule"]
        rules = [each for each in written if each.record.kind == "rule"]
        # A rule that follows the lessons is their remedy, and no correction of its own.
        if rules and all(each.came_after(rules[0].moment) for each in found):
            found.insert(0, rules[0])
        found += (each for each in rules[1:] if _restates(each, rules[0]))
        for record in members:
            # A repeated lesson is saved again, so it has been counted already.
            if record.kind != "lesson":
                found += (Occurrence(record, moment, is_repeat=True) for moment in self._repeats[record.id])
        return sorted(found, key=lambda each: each.moment.order)

    def _since(self, rule: Record, occurrences: Sequence[Occurrence]) -> list[Occurrence]:
        start, later = made(rule, self._usage), []
        for each in occurrences:
            if each.record is rule:
                is_later = each.is_repeat
            elif each.record.kind == "rule":
                is_later = bool(each.moment.follows(start))
            else:
                is_later = each.came_after(start)
            if is_later:
                later.append(each)
        return later

    def _since_revised(self, rule: Record, occurrences: Sequence[Occurrence]) -> list[Occurrence]:
        """A rule that gained a check, or now points to a skill, has not failed in that form yet."""
        still_open = [each for each in occurrences if each.record.status == "open"]
        if not still_open or not (revised := self._revisions.last(rule)):
            return still_open
        revision = Moment(dt.date.fromtimestamp(revised), revised)
        return [each for each in still_open if each.moment.follows(revision)]

    def _was_known(self, rule: Record, breaches: Sequence[Occurrence]) -> bool:
        """To say a rule twice in a row is no breach, so a repeat counts once the agent was given the rule."""
        given = [self._usage.of(rule, type).first for type in ("briefed", "delivered")]
        for breach in breaches:
            if not breach.is_repeat or any(0 < time < breach.moment.time for time in given):
                return True
        return False

    def _is_pending(self, file: PatternFile, pattern: Pattern, rules: Sequence[Record]) -> bool:
        """Whether the file has a prescription that was not carried out yet."""
        if not (file.prescription_type or file.prescription):
            return False
        written = self._written(file)
        later_fixes = [fix for fix in pattern.fixes if fix.moment.follows(written) is not False]
        # A rule cannot be resolved, so its making or its revision stands for that.
        answers = [rule for rule in rules if self._answers(rule, file, written)]
        if not pattern.records:
            return not (later_fixes or answers)
        if any(
            rule in pattern.ignored and ladder.type_of(rule) == file.prescription_type for rule in answers
        ):
            return False
        return not any(_is_of_type(fix, file) for fix in later_fixes)

    def _answers(self, rule: Record, file: PatternFile, written: Moment) -> bool:
        """Whether the rule was made or revised after the prescription."""
        if self._revisions.last(rule) > written.timestamp:
            return True
        follows = made(rule, self._usage).follows(written)
        if follows is None:
            # A clone cannot tell within a day. A rule that takes over lessons is their fix, though.
            return bool(rule.supersedes) and ladder.type_of(rule) == file.prescription_type
        return follows

    def _stage(self, pattern: Pattern) -> Stage:
        if pattern.file and pattern.file.declined:
            declined = self._written(pattern.file)
            if not any(each.moment.follows(declined) for each in pattern.occurrences):
                return "declined"
        if pattern.since_fix:
            return "failed"
        if pattern.count - pattern.repeats > 1 or pattern.is_prescribed:
            return "confirmed"
        return "repeated" if pattern.repeats else "once"

    def _written(self, file: PatternFile) -> Moment:
        return Moment.on(
            file.date, self._regrouped.get(pattern_key(file.name), 0.0), self._files.changed_at(file)
        )


def _is_of_type(fix: Fix, file: PatternFile) -> bool:
    """Whether it is the fix that was prescribed. One without a type is taken for it, on a later day."""
    if not fix.record.prescription:
        return not file.prescription_type or fix.moment.day != file.date
    return file.prescription_type in ("", fix.record.prescription)


def _restates(later: Occurrence, first: Occurrence) -> bool:
    """Whether a second rule says the first again, and is no stronger or narrower form of it."""
    rule = later.record
    if rule.checks or rule.supersedes or rule.paths != first.record.paths:
        return False
    return bool(later.moment.follows(first.moment))


def _next_fix(pattern: Pattern) -> str:
    tried = [fix.record.prescription for fix in pattern.failed_fixes]
    tried += map(ladder.type_of, pattern.ignored)
    return ladder.next_fix(tried, pattern.records)


def _newest_last(record: Record) -> tuple[dt.date, str]:
    return record.date or dt.date.min, record.id
