"""`reply`: the prose of the agent's last message in a turn."""

from collections.abc import Iterator
from dataclasses import dataclass

from errata.budget import Budget
from errata.checks.action import Action, Subject
from errata.checks.check import Check, Finding, Forbidding
from errata.checks.prose import prose


@dataclass(frozen=True)
class ReplyTarget(Forbidding):
    name = "reply"

    def looks_at(self, action: Action) -> bool:
        return bool(action.reply)

    def prepare(self, check: Check, action: Action) -> None:
        prose(action.reply)

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        if check.base.includes(action.folder):
            yield from self.matched(check, [Subject(prose(action.reply))], "says {quote}", budget)

    def example(self, text: str, budget: Budget) -> Action:
        return Action(reply=text)
