"""`command`: each simple command that a shell call runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from errata.budget import Budget
from errata.checks.action import Action
from errata.checks.check import Check, Evidence, Finding, Forbidding
from errata.checks.folders import runs_in
from errata.checks.keys import Keys
from errata.checks.operands import is_aimed_at
from errata.checks.surroundings import imagined
from errata.records.display import excerpt


@dataclass(frozen=True)
class CommandTarget(Forbidding):
    name = "command"
    keys = (*Forbidding.keys, "cwd", "runners", "operands")

    cwd: tuple[str, ...] = ()
    runners: bool = False
    operands: tuple[str, ...] = ()

    @classmethod
    def read(cls, keys: Keys) -> Self:
        return cls(keys.matcher("forbid"), keys.texts("cwd"), keys.flag("runners"), keys.texts("operands"))

    def looks_at(self, action: Action) -> bool:
        return bool(action.script)

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        if not self.forbid.may_match_a_line(action.command_lines):
            return
        for invocation in action.commands:
            if self.runners:
                at, running = self.forbid.find_in_layers(invocation, budget), invocation.layers[-1]
            else:
                at, running = self.forbid.find(invocation.subject, budget), invocation
            if at is None or not runs_in(self.cwd, check, action, running.command):
                continue
            if not self.operands or is_aimed_at(self.operands, check, action, invocation.layers[-1].command):
                yield Finding(check, invocation.subject, Evidence("runs {quote}"), at)

    def example(self, text: str, budget: Budget) -> Action:
        return imagined(text, budget)

    def why_not_caught(self, check: Check, example: str, budget: Budget) -> str:
        # An example that does not say where it runs, runs where the check holds.
        if self.cwd and not any(each.command.folder for each in self.example(example, budget).commands):
            return replace(self, cwd=()).why_not_caught(check, example, budget)
        return super().why_not_caught(check, example, budget)

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        if replace(self, cwd=()).find_in(check, example, budget):
            return "it runs outside `cwd`"
        if replace(self, operands=()).find_in(check, example, budget):
            return "none of its arguments is among `operands`"
        if replace(self, runners=True).find_in(check, example, budget):
            return "`forbid` matches only behind its runner; set `runners: true`"
        commands = self.example(example, budget).commands
        seen = ", ".join(f"`{excerpt(each.subject.text, 120)}`" for each in commands[:5]) or "none"
        return f"`forbid` matches none of its simple commands ({seen}); for wrappers and pipes, use `script`"
