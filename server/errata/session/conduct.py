"""Checks over a whole conversation: what is lifted, what is owed, and whether a block was heeded."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from errata.checks.budget import Budget, OverBudget
from errata.checks.calls import Call
from errata.checks.check import Check
from errata.checks.judge import Finding, Subject, covers, is_on_branch, matches
from errata.records.project import Project
from errata.records.record import Record
from errata.session.conversation import Conversation

MOST_SEND_BACKS = 2
# The keys that hold whether or not the agent heard the answer.
FACTS = ("lifted:", "owed:")
_SECONDS = 0.1


class Conduct:
    """What is lifted or owed belongs to the session, subagents included. An attempt belongs to its agent."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    def lift(self, rule: Record) -> None:
        self._conversation.set(f"lifted:{_name(rule)}", True)

    def in_force(self, checks: Sequence[Check]) -> list[Check]:
        return [check for check in checks if not self._conversation.get(f"lifted:{_name(check.rule)}")]

    def attempted(
        self, judged: Iterable[Check], findings: Sequence[Finding]
    ) -> Iterator[tuple[Record, bool]]:
        """For each rule that the last attempt broke and this one could have: whether this one complied."""
        key = self._conversation.own("broken")
        broken = dict(self._conversation.get(key, {}))
        now = {_name(finding.check.rule): finding.check.target for finding in findings}
        for check in judged if broken else ():
            if broken.get(_name(check.rule)) == check.target:
                del broken[_name(check.rule)]
                yield check.rule, _name(check.rule) not in now
        self._conversation.set(key, broken | now or None)

    def account_for(self, call: Call, checks: Iterable[Check], project: Project, *, succeeded: bool) -> None:
        """After a tool call: a changed file makes a `finish` check due, and a later command pays it off."""
        steps = [
            (command.text, [file for file, _, _ in call.written_by(command)]) for command in call.commands
        ]
        for check in checks:
            owed = self._conversation.get(_debt(check))
            for text, files in steps or [("", list(call.writes))]:
                paths = (project.relative(file) for file in files if not project.is_record(file))
                owed = next((path for path in paths if path and covers(check, path)), owed)
                with contextlib.suppress(OverBudget):
                    ran = matches(replace(check, branch=None), [Subject(text)], "", Budget(_SECONDS))
                    owed = None if text and succeeded and any(ran) else owed
            self._conversation.set(_debt(check), owed)

    def debts(self, checks: Iterable[Check], branch: str) -> Iterator[Finding]:
        for check in checks:
            with contextlib.suppress(OverBudget):
                if (path := self._conversation.get(_debt(check))) and is_on_branch(
                    check, branch, Budget(_SECONDS)
                ):
                    yield Finding(check, Subject(path, path))

    def write_off(self, findings: Iterable[Finding]) -> None:
        """A debt that the agent would not pay must not come up again at the end of every turn."""
        for finding in findings:
            self._conversation.set(_debt(finding.check), None)

    def may_send_back(self, *, continuing: bool) -> bool:
        """`continuing` is the client's word that this turn has been sent back before."""
        count = self._conversation.get("sent back", 0) if continuing else 0
        self._conversation.set("sent back", count + 1)
        return bool(count < MOST_SEND_BACKS)


def _name(rule: Record) -> str:
    return f"{rule.scope}:{rule.id}"


def _debt(check: Check) -> str:
    return f"owed:{_name(check.rule)}:{check.pattern.pattern}"
