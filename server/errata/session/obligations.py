"""Checks over a whole conversation: what is lifted or was held, and whether a block was heeded."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from errata.checks.check import Check, Finding
from errata.records.record import Record
from errata.session.conversation import Conversation
from errata.session.state import State, checksum
from errata.store.project import Project

MOST_SEND_BACKS = 2


@dataclass
class Lifted(State):
    is_fact = True
    by_address: dict[str, str] = field(default_factory=dict)
    """The id of each lifted rule."""
    lifted: set[str] = field(default_factory=set)
    """What format 1 stored instead: a scope and an id, which stand for each such rule."""
    scheduled: set[str] = field(default_factory=set)
    """Checksums of the prompts that the agent has scheduled, which will look as if the user typed them."""


@dataclass
class Attempts(State):
    broken: dict[str, str] = field(default_factory=dict)
    """The rules that the last attempt broke, each with the target of its check."""
    held_calls: set[str] = field(default_factory=set)
    """Checksums of the findings for which a call was held."""


@dataclass
class Stops(State):
    sent_back: int = 0
    sent_back_for: set[str] = field(default_factory=set)
    """The keys of the checks that have sent this turn back."""
    held_back: str = ""
    """A warning at the end of a turn, which waits for the next prompt."""


class Obligations:
    """What is lifted belongs to the session, subagents included. An attempt belongs to its agent."""

    def __init__(self, conversation: Conversation, project: Project) -> None:
        self._conversation = conversation
        self._project = project

    def lift(self, rule: Record) -> None:
        self._conversation.shared(Lifted).by_address[self._project.address(rule)] = rule.id

    def in_force(self, checks: Sequence[Check]) -> Sequence[Check]:
        state = self._conversation.shared(Lifted)
        if not (state.by_address or state.lifted):
            return checks
        return [check for check in checks if not self._is_lifted(check.rule, state)]

    def _is_lifted(self, rule: Record, state: Lifted) -> bool:
        # An address takes a look at the disk, so the id comes first.
        if rule.id in state.by_address.values() and self._project.address(rule) in state.by_address:
            return True
        return _name(rule) in state.lifted

    def note_scheduled(self, prompts: Iterable[str]) -> None:
        self._conversation.shared(Lifted).scheduled = {checksum(prompt.strip()) for prompt in prompts}

    def is_scheduled(self, prompt: str) -> bool:
        return checksum(prompt.strip()) in self._conversation.shared(Lifted).scheduled

    def attempted(
        self, judged: Iterable[Check], findings: Sequence[Finding]
    ) -> Iterator[tuple[Record, bool]]:
        """For each rule that the last attempt broke and this one could have: whether this one complied."""
        broken = self._conversation.own(Attempts).broken
        if not (broken or findings):
            return
        # To go on after a hold is the agent's right.
        now = {_name(f.check.rule): f.check.target.name for f in findings if f.check.action != "hold"}
        for check in judged:
            if broken.get(_name(check.rule)) == check.target.name:
                del broken[_name(check.rule)]
                yield check.rule, _name(check.rule) not in now
        broken |= now

    def was_held(self, finding: Finding) -> bool:
        return _hold_key(finding) in self._conversation.own(Attempts).held_calls

    def hold(self, findings: Iterable[Finding]) -> None:
        self._conversation.own(Attempts).held_calls.update(map(_hold_key, findings))

    def to_send_back(self, findings: Sequence[Finding], *, continuing: bool) -> list[Finding]:
        """`continuing` is the client's word that this turn has been sent back before."""
        stops = self._conversation.shared(Stops)
        if not continuing:
            stops.sent_back, stops.sent_back_for = 0, set()
        if stops.sent_back >= MOST_SEND_BACKS:
            return []
        due = []
        for finding in findings:
            action, is_first = finding.check.action, finding.check.key not in stops.sent_back_for
            if (action == "hold" and is_first) or (action == "block" and (is_first or not finding.once)):
                due.append(finding)
        if due:
            stops.sent_back += 1
            stops.sent_back_for.update(finding.check.key for finding in due)
        return due


def _name(rule: Record) -> str:
    return f"{rule.scope}:{rule.id}"


def _hold_key(finding: Finding) -> str:
    return checksum(f"{finding.check.key} {finding.subject.path} {finding.subject.text}")
