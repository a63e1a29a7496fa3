"""`before`: what must have been done before a command hands work over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from errata.budget import Budget
from errata.checks import runs
from errata.checks.action import Action, Invocation, Result
from errata.checks.check import Check, Evidence, Finding
from errata.checks.folders import is_git_elsewhere, runs_in
from errata.checks.keys import Keys
from errata.checks.patterns import Matcher
from errata.checks.requirements import Requiring
from errata.shell import status


@dataclass(frozen=True)
class BeforeTarget(Requiring):
    name = "before"
    keys = ("command", "require", "require_change", "unless", "cwd")

    command: Matcher
    cwd: tuple[str, ...]

    @classmethod
    def read(cls, keys: Keys) -> Self:
        return cls(*cls.requirements(keys), keys.matcher("command"), keys.texts("cwd"))

    def looks_at(self, action: Action) -> bool:
        return bool(action.script) or action.diff == "branch"

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        if action.diff:
            yield from self.findings_in_diff(check, action)
        for index, invocation in enumerate(action.commands):
            if not self._is_the_command(check, action, invocation, budget):
                continue
            commands = action.commands[: index + 1]
            evidence = self._unmet_run(check, action, commands, budget)
            if not evidence and self.require_change:
                path = self.lacks_companion(check, _handed_over(action, commands))
                evidence = self.companion("runs {quote}, but ", path) if path else None
            if evidence:
                yield Finding(check, invocation.subject, evidence)

    def _is_the_command(self, check: Check, action: Action, invocation: Invocation, budget: Budget) -> bool:
        return (
            self.command.find_in_layers(invocation, budget) is not None
            and not runs.does_no_work(invocation, self.command.pattern.pattern)
            # `git commit` may be both what is guarded and, with another option, what is required.
            and not self.is_required(invocation, budget)
            and runs_in(self.cwd, check, action, invocation.layers[-1].command)
            and not (check.paths and is_git_elsewhere(invocation, action))
        )

    def _unmet_run(
        self, check: Check, action: Action, commands: Sequence[Invocation], budget: Budget
    ) -> Evidence | None:
        """`commands` are those of the call, up to the guarded one."""
        if not (self.require and action.history):
            return None
        *earlier, guarded = commands
        changed = list(filter(check.covers, action.history.changed()))
        result: Result | None = action.history.result(check.key, changed)
        is_unguarded = False
        for invocation in earlier:
            if self.is_required(invocation, budget):
                if status.guards(invocation.command, guarded.command):
                    result = "passed"
                else:
                    is_unguarded = True
            elif written := self.written_by(check, invocation):
                changed, result = [*changed, *written], None
        if result == "passed":
            return None
        if check.paths and not changed:
            # The work may be that of an earlier conversation.
            changed = list(filter(check.covers, _handed_over(action, commands)))
            if not changed:
                return None
        phrase = "runs {quote}, but {wanted} has not succeeded"
        phrase += " since {changed} was changed" if changed else " yet"
        if is_unguarded:
            phrase, result = phrase + ". Run it in a call of its own, or with no pipe before `&&`", None
        return self.unmet(check, phrase, result, "".join(changed[-1:]))


def _handed_over(action: Action, commands: Sequence[Invocation]) -> list[str]:
    """By the last of these commands: a commit takes the uncommitted changes, anything else the branch."""
    around, command = action.surroundings, commands[-1].command
    paths: list[str] = []
    if commands[-1].git_verb != "commit":
        paths += around.committed(command)
    elif "--amend" in command.words:
        paths += around.committed(command, last_only=True)
    if any(invocation.git_verb == "commit" for invocation in commands):
        paths += around.uncommitted(command)
        paths += (path for invocation in commands for path in invocation.writes)
    return paths
