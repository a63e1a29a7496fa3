"""`path`: the name of each file that is written."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from errata.budget import Budget
from errata.checks.action import Action, Subject
from errata.checks.changes import Change
from errata.checks.check import Check, Finding, Forbidding
from errata.checks.keys import Keys


@dataclass(frozen=True)
class PathTarget(Forbidding):
    name = "path"
    keys = (*Forbidding.keys, "only")
    unit = "path"

    only: str = ""

    @classmethod
    def read(cls, keys: Keys) -> Self:
        return cls(keys.matcher("forbid"), keys.word("only", ("new", "existing")))

    def looks_at(self, action: Action) -> bool:
        return bool(action.changes)

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        for finding in self.matched(check, self._subjects(check, action), "writes {path}", budget):
            # By the end of a turn, the file may be the work of the very generator that is meant to write it.
            yield replace(finding, once=action.ends_turn)

    def example(self, text: str, budget: Budget) -> Action:
        return Action(changes=[self.as_change(text.removeprefix("./"), str)])

    def find_in(self, check: Check, example: str, budget: Budget) -> Finding | None:
        return next(self.findings(check, self.example(example, budget), budget), None)

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        if self.find_in(replace(check, paths=()), example, budget):
            return "it lies outside `paths`"
        return super().why_missed(check, example, budget)

    def as_change(self, path: str, read: Callable[[], str]) -> Change:
        return Change(path, None if self.only == "new" else "", "")

    def _subjects(self, check: Check, action: Action) -> Iterator[Subject]:
        for change in action.changes:
            path = self._path_in(change)
            if path and change.is_written and check.covers(path):
                yield Subject(check.base.inner(path) or path, path, 1, change.branch)

    def _path_in(self, change: Change) -> str:
        if self.only == "existing":
            return "" if change.before is None else change.old_path
        is_new = change.before is None or bool(change.moved_from)
        # Deleting a forbidden file is the cure.
        if change.after is None or (self.only == "new" and not is_new):
            return ""
        return change.path
