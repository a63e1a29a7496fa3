"""`tool`: the call of any tool that neither runs a command nor changes a file, as `NAME ARGUMENTS`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from errata.budget import Budget
from errata.checks.action import Action, Subject
from errata.checks.calls import described
from errata.checks.check import Check, Finding, Forbidding
from errata.records.display import excerpt


@dataclass(frozen=True)
class ToolTarget(Forbidding):
    name = "tool"

    def looks_at(self, action: Action) -> bool:
        return bool(action.tool)

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        if check.base.includes(action.folder):
            yield from self.matched(check, [Subject(action.tool)], "calls {quote}", budget)

    def example(self, text: str, budget: Budget) -> Action:
        """Spelled as a real call would be, so that a pattern cannot pass here and fail there."""
        name, _, arguments = text.strip().partition(" ")
        try:
            return Action(tool=described(name, json.loads(arguments or "{}")))
        except (ValueError, RecursionError):
            return Action(tool=text)

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        return f"`forbid` does not match `{excerpt(self.example(example, budget).tool, 200)}`"
