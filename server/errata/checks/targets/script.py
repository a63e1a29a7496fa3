"""`script`: a shell call as it was written, with its pipes, quotes and wrappers."""

from collections.abc import Iterable
from dataclasses import dataclass

from errata.budget import Budget
from errata.checks.action import Action, Subject
from errata.checks.check import Check, Forbidding


@dataclass(frozen=True)
class ScriptTarget(Forbidding):
    name = "script"
    phrase = "runs {quote}"

    def looks_at(self, action: Action) -> bool:
        return bool(action.script)

    def subjects(self, check: Check, action: Action) -> Iterable[Subject]:
        return [Subject(action.script)]

    def example(self, text: str, budget: Budget) -> Action:
        return Action(script=text)
