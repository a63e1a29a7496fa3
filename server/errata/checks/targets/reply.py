"""`reply`: the prose of the agent's last message in a turn."""

from collections.abc import Iterable
from dataclasses import dataclass

from errata.budget import Budget
from errata.checks.action import Action, Subject
from errata.checks.check import Check, Forbidding
from errata.checks.prose import prose


@dataclass(frozen=True)
class ReplyTarget(Forbidding):
    name = "reply"
    phrase = "says {quote}"

    def looks_at(self, action: Action) -> bool:
        return bool(action.reply)

    def prepare(self, check: Check, action: Action) -> None:
        prose(action.reply)

    def subjects(self, check: Check, action: Action) -> Iterable[Subject]:
        return [Subject(prose(action.reply))]

    def example(self, text: str, budget: Budget) -> Action:
        return Action(reply=text)
