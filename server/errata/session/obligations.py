"""Checks over a whole conversation: what is lifted, what is owed, and whether a block was heeded."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from errata.budget import Budget, OverBudget
from errata.checks.action import Subject
from errata.checks.calls import Call
from errata.checks.check import Check, Finding
from errata.records.record import Record
from errata.session.conversation import Conversation
from errata.session.state import State
from errata.store.project import Project

MOST_SEND_BACKS = 2
_SECONDS = 0.1


@dataclass
class Standing(State):
    is_fact = True
    lifted: set[str] = field(default_factory=set)
    owed: dict[str, str] = field(default_factory=dict)
    """For each `finish` check that is due, a file that made it so."""


@dataclass
class Attempts(State):
    broken: dict[str, str] = field(default_factory=dict)
    """The rules that the last attempt broke, each with the target of its check."""


@dataclass
class Stops(State):
    sent_back: int = 0
    held_back: str = ""
    """A warning at the end of a turn, which waits for the next prompt."""


class Obligations:
    """What is lifted or owed belongs to the session, subagents included. An attempt belongs to its agent."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    @property
    def _standing(self) -> Standing:
        return self._conversation.shared(Standing)

    def lift(self, rule: Record) -> None:
        self._standing.lifted.add(_name(rule))

    def in_force(self, checks: Sequence[Check]) -> list[Check]:
        return [check for check in checks if _name(check.rule) not in self._standing.lifted]

    def attempted(
        self, judged: Iterable[Check], findings: Sequence[Finding]
    ) -> Iterator[tuple[Record, bool]]:
        """For each rule that the last attempt broke and this one could have: whether this one complied."""
        broken = self._conversation.own(Attempts).broken
        now = {_name(finding.check.rule): finding.check.target.name for finding in findings}
        for check in judged:
            if broken.get(_name(check.rule)) == check.target.name:
                del broken[_name(check.rule)]
                yield check.rule, _name(check.rule) not in now
        broken |= now

    def account_for(self, call: Call, checks: Iterable[Check], project: Project, *, succeeded: bool) -> None:
        """After a tool call: a changed file makes a `finish` check due, and a later command pays it off."""
        steps = [
            (command.text, [file for file, _, _ in call.written_by(command)]) for command in call.commands
        ]
        for check in checks:
            if not (required := check.target.required):
                continue
            owed = self._standing.owed.get(_debt(check))
            for text, files in steps or [("", list(call.writes))]:
                paths = (project.relative(file) for file in files if not project.is_record(file))
                owed = next((path for path in paths if path and check.covers(path)), owed)
                with contextlib.suppress(OverBudget):
                    ran = required.find(Subject(text), Budget(_SECONDS)) is not None
                    owed = None if text and succeeded and ran else owed
            if owed:
                self._standing.owed[_debt(check)] = owed
            else:
                self._standing.owed.pop(_debt(check), None)

    @property
    def debts(self) -> dict[str, str]:
        return self._standing.owed

    def write_off(self, findings: Iterable[Finding]) -> None:
        """A debt that the agent would not pay must not come up again at the end of every turn."""
        for finding in findings:
            self._standing.owed.pop(_debt(finding.check), None)

    def may_send_back(self, *, continuing: bool) -> bool:
        """`continuing` is the client's word that this turn has been sent back before."""
        stops = self._conversation.shared(Stops)
        stops.sent_back = stops.sent_back + 1 if continuing else 1
        return stops.sent_back <= MOST_SEND_BACKS


def _name(rule: Record) -> str:
    return f"{rule.scope}:{rule.id}"


def _debt(check: Check) -> str:
    required = check.target.required
    return f"{_name(check.rule)}:{required and required.pattern.pattern}"
