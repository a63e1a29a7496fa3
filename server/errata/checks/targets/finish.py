"""`finish`: what must have been done, after a change, before the agent ends its turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from errata.budget import Budget
from errata.checks import calls
from errata.checks.action import Action, Subject
from errata.checks.check import Check, Evidence, Finding, Target
from errata.checks.keys import Keys
from errata.checks.patterns import Matcher


@dataclass(frozen=True)
class FinishTarget(Target):
    name = "finish"
    keys = ("require", "unless")

    require: Matcher

    @classmethod
    def read(cls, keys: Keys) -> Self:
        return cls(keys.matcher("require"))

    @property
    def required(self) -> Matcher:
        return self.require

    def looks_at(self, action: Action) -> bool:
        return action.ends_turn

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        pattern = self.require.pattern.pattern
        if path := action.debts.get(f"{check.rule.scope}:{check.rule.id}:{pattern}"):
            wanted = f"`{check.allows[0]}`" if check.allows else "the required command"
            phrase = "{path} was changed, and {wanted} (`{pattern}`) has not succeeded since"
            yield Finding(
                check, Subject(path, path), Evidence(phrase, {"wanted": wanted, "pattern": pattern})
            )

    def example(self, text: str, budget: Budget) -> Action:
        return calls.imagined(text, budget)

    def missing_examples(self, check: Check) -> str:
        return "" if check.allows else "`allows`: a command that satisfies it"

    def why_not_caught(self, check: Check, example: str, budget: Budget) -> str:
        return "`require` matches it; narrow it" if self._is_satisfied_by(example, budget) else ""

    def why_not_allowed(self, check: Check, example: str, budget: Budget) -> str:
        return (
            "" if self._is_satisfied_by(example, budget) else "`require` matches none of its simple commands"
        )

    def fine_example(self, check: Check) -> str:
        return ""

    def _is_satisfied_by(self, example: str, budget: Budget) -> bool:
        commands = self.example(example, budget).commands
        return any(self.require.find(command, budget) is not None for command in commands)
