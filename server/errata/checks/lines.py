"""What the targets that judge a change line by line have in common."""

import contextlib
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from errata.budget import Budget, OverBudget
from errata.checks.action import Action, Subject
from errata.checks.changes import Block, Change
from errata.checks.check import Check, Forbidding
from errata.checks.patterns import search

_GLANCE = 0.002


@dataclass(frozen=True)
class LineByLine(Forbidding):
    unit = "line"

    @abstractmethod
    def path_of(self, change: Change) -> str:
        """The file that has, or had, the lines."""

    @abstractmethod
    def blocks_of(self, change: Change) -> list[Block]: ...

    def looks_at(self, action: Action) -> bool:
        return bool(action.changes)

    def prepare(self, check: Check, action: Action) -> None:
        for change in action.changes:
            if check.covers(self.path_of(change)):
                self.blocks_of(change)

    def subjects(self, check: Check, action: Action) -> Iterator[Subject]:
        for change in action.changes:
            path = self.path_of(change)
            if not check.covers(path):
                continue
            for block in filter(self._may_match, self.blocks_of(change)):
                yield from (Subject(text, path, number) for number, text in block.lines)

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        return "`forbid` does not match any one line of it"

    def _may_match(self, block: Block) -> bool:
        """One search clears most blocks as a whole."""
        if self.forbid.sees_line_ends:
            return True
        with contextlib.suppress(OverBudget):
            return search(self.forbid.pattern, block.text, Budget(_GLANCE)) is not None
        return True
