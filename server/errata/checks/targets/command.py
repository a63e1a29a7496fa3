"""`command`: each simple command that a shell call runs."""

from collections.abc import Iterable
from dataclasses import dataclass

from errata.budget import Budget
from errata.checks import calls
from errata.checks.action import Action, Subject
from errata.checks.check import Check, Forbidding
from errata.records.display import excerpt


@dataclass(frozen=True)
class CommandTarget(Forbidding):
    name = "command"
    phrase = "runs {quote}"

    def looks_at(self, action: Action) -> bool:
        return bool(action.script)

    def subjects(self, check: Check, action: Action) -> Iterable[Subject]:
        return action.commands

    def example(self, text: str, budget: Budget) -> Action:
        return calls.imagined(text, budget)

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        commands = self.example(example, budget).commands
        seen = ", ".join(f"`{excerpt(command.text, 120)}`" for command in commands[:5]) or "none"
        return f"`forbid` matches none of its simple commands ({seen}); for wrappers and pipes, use `script`"
