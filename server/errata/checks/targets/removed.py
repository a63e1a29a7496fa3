"""`removed`: each line that a change takes away."""

from collections.abc import Callable
from dataclasses import dataclass

from errata.budget import Budget
from errata.checks.action import Action
from errata.checks.changes import Block, Change
from errata.checks.lines import LineByLine


@dataclass(frozen=True)
class RemovedTarget(LineByLine):
    name = "removed"
    phrase = "removes from {path}: {quote}"

    def path_of(self, change: Change) -> str:
        return change.old_path

    def blocks_of(self, change: Change) -> list[Block]:
        return change.removed

    def example(self, text: str, budget: Budget) -> Action:
        return Action(changes=[Change("example", text, "")])

    def as_change(self, path: str, read: Callable[[], str]) -> Change:
        return Change(path, read(), None)
