"""`edit`: each line that a change adds."""

from dataclasses import dataclass

from errata.budget import Budget
from errata.checks.action import Action
from errata.checks.changes import Block, Change
from errata.checks.lines import LineByLine


@dataclass(frozen=True)
class EditTarget(LineByLine):
    name = "edit"
    phrase = "adds to {path}: {quote}"

    def path_of(self, change: Change) -> str:
        return change.path

    def blocks_of(self, change: Change) -> list[Block]:
        return change.added

    def example(self, text: str, budget: Budget) -> Action:
        return Action(changes=[Change("example", "", text)])
