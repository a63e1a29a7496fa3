"""What the targets that judge a change line by line have in common."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from errata.budget import Budget
from errata.checks import waivers
from errata.checks.action import Action, Subject
from errata.checks.changes import Block, Change
from errata.checks.check import Check, Evidence, Finding, Forbidding
from errata.checks.patterns import matches

_TOKEN = re.compile(r"\w+|\S")


class Side(NamedTuple):
    """One version of a changed file."""

    change: Change
    is_new: bool

    @property
    def other(self) -> "Side":
        return Side(self.change, not self.is_new)

    @property
    def path(self) -> str:
        return self.change.path if self.is_new else self.change.old_path

    @property
    def blocks(self) -> list[Block]:
        """The lines that only this version has."""
        return self.change.added if self.is_new else self.change.removed

    @property
    def lines(self) -> list[str]:
        return self.change.lines_after if self.is_new else self.change.lines_before

    def stands_for(self, line: int, other_line: int) -> bool:
        if self.is_new:
            return self.change.continues(other_line, line)
        return self.change.continues(line, other_line)


@dataclass(frozen=True)
class LineByLine(Forbidding):
    """Only a new breach counts: not a line that moved to another file, nor a match on an edited line."""

    unit = "line"
    phrase: ClassVar[str]
    """For its evidence."""

    @abstractmethod
    def side(self, change: Change) -> Side:
        """The version whose lines are judged."""

    def looks_at(self, action: Action) -> bool:
        return bool(action.changes)

    def prepare(self, check: Check, action: Action) -> None:
        for side in self._sides(check, action.changes):
            _ = side.blocks

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        moved: Counter[str] | None = None
        for side in self._sides(check, action.changes):
            counterparts: list[Subject] | None = None
            for subject, at in self._matching(side, budget):
                if moved is None:
                    moved = self._moved(check, action)
                if moved[subject.text.strip()]:
                    moved[subject.text.strip()] -= 1
                    continue
                if counterparts is None:
                    counterparts = [other for other, _ in self._matching(side.other, budget)]
                if earlier := self._edited_from(subject, side, counterparts, budget):
                    counterparts.remove(earlier)
                    continue
                waiver = waivers.reason_at(check.rule, side.lines, subject.line)
                yield Finding(check, subject, Evidence(self.phrase), at, waiver)

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        return "`forbid` does not match any one line of it"

    def _sides(self, check: Check, changes: Iterable[Change]) -> list[Side]:
        return [side for side in map(self.side, changes) if check.covers(side.path)]

    def _matching(self, side: Side, budget: Budget) -> Iterator[tuple[Subject, int]]:
        for block in side.blocks:
            budget.spend()
            if not self.forbid.may_match_a_line(block.text):
                continue
            for number, text in block.lines:
                subject = Subject(text, side.path, number, side.change.branch)
                if (at := self.forbid.find(subject, budget)) is not None:
                    yield subject, at

    def _moved(self, check: Check, action: Action) -> Counter[str]:
        """The lines that went the other way, now or earlier in the turn, and have not come back."""
        lines: Counter[str] = Counter()
        earlier = action.surroundings.earlier_changes()
        for side in map(self.side, (*action.changes, *earlier)):
            if check.covers(side.other.path):
                lines.update(_texts(side.other))
        for side in self._sides(check, earlier):
            lines.subtract(_texts(side))
        return +lines

    def _edited_from(
        self, subject: Subject, side: Side, counterparts: Iterable[Subject], budget: Budget
    ) -> Subject | None:
        """The line in the same place that has all of the subject's matches."""
        for other in counterparts:
            budget.spend()
            if not side.stands_for(subject.line, other.line):
                continue
            if self._outlines(subject.text, budget) <= self._outlines(other.text, budget):
                return other
        return None

    def _outlines(self, line: str, budget: Budget) -> Counter[tuple[str, ...]]:
        """Each match by its first and last word: an edit within a match does not make it a new one."""
        tokens = map(_TOKEN.findall, matches(self.forbid.pattern, line, budget))
        return Counter((*each[:1], *each[-1:]) for each in tokens)


def _texts(side: Side) -> Iterator[str]:
    for block in side.blocks:
        yield from (text.strip() for _, text in block.lines)
