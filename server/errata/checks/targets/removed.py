"""`removed`: each line that a change takes away."""

from collections.abc import Callable
from dataclasses import dataclass

from errata.budget import Budget
from errata.checks.action import Action
from errata.checks.changes import Change
from errata.checks.lines import LineByLine, Side


@dataclass(frozen=True)
class RemovedTarget(LineByLine):
    name = "removed"
    phrase = "removes from {path}: {quote}"

    def side(self, change: Change) -> Side:
        return Side(change, is_new=False)

    def example(self, text: str, budget: Budget) -> Action:
        return Action(changes=[Change("example", text, "")])

    def as_change(self, path: str, read: Callable[[], str]) -> Change:
        return Change(path, read(), None)
