"""`edit`: each line that a change adds."""

from dataclasses import dataclass

from errata.budget import Budget
from errata.checks.action import Action
from errata.checks.changes import Change
from errata.checks.lines import LineByLine, Side


@dataclass(frozen=True)
class EditTarget(LineByLine):
    name = "edit"
    phrase = "adds to {path}: {quote}"

    def side(self, change: Change) -> Side:
        return Side(change, is_new=True)

    def example(self, text: str, budget: Budget) -> Action:
        return Action(changes=[Change("example", "", text)])
