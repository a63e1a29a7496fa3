"""`script`: a shell call as it was written, with its pipes, quotes and wrappers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from errata.budget import Budget
from errata.checks.action import Action, Subject
from errata.checks.check import Check, Finding, Forbidding
from errata.checks.folders import runs_in
from errata.checks.keys import Keys
from errata.checks.surroundings import imagined


@dataclass(frozen=True)
class ScriptTarget(Forbidding):
    name = "script"
    keys = (*Forbidding.keys, "cwd")

    cwd: tuple[str, ...] = ()

    @classmethod
    def read(cls, keys: Keys) -> Self:
        return cls(keys.matcher("forbid"), keys.texts("cwd"))

    def looks_at(self, action: Action) -> bool:
        return bool(action.script)

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        for finding in self.matched(check, [Subject(action.script)], "runs {quote}", budget):
            if not (self.cwd or check.base.below) or self._works_in_cwd(check, action):
                yield finding

    def example(self, text: str, budget: Budget) -> Action:
        return imagined(text, budget)

    def why_not_caught(self, check: Check, example: str, budget: Budget) -> str:
        # An example that does not say where it runs, runs where the check holds.
        if self.cwd and not any(each.command.folder for each in self.example(example, budget).commands):
            return replace(self, cwd=()).why_not_caught(check, example, budget)
        return super().why_not_caught(check, example, budget)

    def _works_in_cwd(self, check: Check, action: Action) -> bool:
        commands = (each.command for each in action.commands)
        working = (command for command in commands if command.words[0] not in ("cd", "pushd", "popd"))
        return any(runs_in(self.cwd, check, action, command) for command in working)
