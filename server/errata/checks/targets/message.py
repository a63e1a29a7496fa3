"""`message`: the message of a commit, or the title and body of a pull request."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from errata.budget import Budget
from errata.checks import messages
from errata.checks.action import Action, Invocation, Subject
from errata.checks.check import Check, Evidence, Finding, Target
from errata.checks.folders import is_git_elsewhere, runs_in
from errata.checks.keys import Keys
from errata.checks.patterns import Regex, search
from errata.errors import ErrataError
from errata.shell.command import Command

_READERS = {"commit": messages.of_commit, "pr": messages.of_pull_request}
_EXAMPLES = {"commit": ("git", "commit", "--message"), "pr": ("gh", "pr", "create", "--title")}


@dataclass(frozen=True)
class MessageTarget(Target):
    name = "message"
    keys = ("forbid", "require", "unless", "of")

    forbid: "Regex | None"
    require: "Regex | None"
    unless: "Regex | None"
    of: str

    @classmethod
    def read(cls, keys: Keys) -> Self:
        forbid, require = keys.pattern("forbid"), keys.pattern("require")
        if not (forbid or require):
            raise ErrataError("it needs a pattern, as `forbid` or `require`")
        return cls(forbid, require, keys.pattern("unless"), keys.word("of", tuple(_READERS)) or "commit")

    def looks_at(self, action: Action) -> bool:
        return any(self.of in invocation.command.words for invocation in action.commands)

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        for invocation in action.commands:
            message = _READERS[self.of](invocation.layers[-1].command, action.script, action.surroundings)
            if message is None or (self.unless and search(self.unless, message.text, budget) is not None):
                continue
            if not runs_in((), check, action, invocation.command):
                continue
            if check.rule.scope != "global" and is_git_elsewhere(invocation, action):
                continue
            subject = Subject(message.shown, branch=invocation.subject.branch)
            at = search(self.forbid, message.text, budget) if self.forbid else None
            if at is not None and message.is_known_at(at):
                yield Finding(check, subject, Evidence("its message says {quote}"), at)
            elif self.require and message.is_whole and search(self.require, message.text, budget) is None:
                phrase = "its message, {quote}, does not match `{pattern}`"
                yield Finding(check, subject, Evidence(phrase, {"pattern": self.require.pattern}))

    def example(self, text: str, budget: Budget) -> Action:
        return Action(commands=[Invocation(Command((*_EXAMPLES[self.of], text)), Subject(text))])

    def why_not_allowed(self, check: Check, example: str, budget: Budget) -> str:
        reason = super().why_not_allowed(check, example, budget)
        if reason and self.require and search(self.require, example, budget) is None:
            return "`require` does not match it; an example is the bare message"
        return reason

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        if self.unless and search(self.unless, example, budget) is not None:
            return "`unless` excuses it"
        return "`forbid` does not match it" if self.forbid else "`require` matches it; narrow it"
