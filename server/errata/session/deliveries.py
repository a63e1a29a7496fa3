"""A record as it is sent to an agent, and which ones an agent has been sent."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from errata.records import display
from errata.records.record import Record
from errata.session.conversation import Conversation
from errata.session.state import State, checksum

# After this many prompts, what the agent was told has sunk far enough to be worth saying again.
MEMORY_SPAN = 20
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Delivery:
    record: Record
    text: str
    in_full: bool

    @classmethod
    def line(cls, record: Record, length: int = display.LINE_LENGTH) -> "Delivery":
        text = f"{display.label(record)} {display.gist(_without_outer_labels(record, length), length)}"
        return cls(record, text, in_full=text == display.full(record))

    @classmethod
    def full(cls, record: Record, length: int = 1500) -> "Delivery":
        return cls(record, display.full(record, length), in_full=True)


def size(deliveries: Iterable[Delivery]) -> int:
    return sum(len(delivery.text) + 1 for delivery in deliveries)


def fitting(deliveries: Iterable[Delivery], room: int) -> list[Delivery]:
    """The first ones, as many as there is room for."""
    chosen = []
    for delivery in deliveries:
        room -= size([delivery])
        if room < 0:
            break
        chosen.append(delivery)
    return chosen


class Sending(NamedTuple):
    turn: int
    in_full: bool
    in_briefing: bool = False


@dataclass
class Sent(State):
    is_briefed: bool = False
    briefed_in_turn: int = 0
    sent: dict[str, Sending] = field(default_factory=dict)
    """By each record's version."""


class Delivered:
    """What one agent has been sent since its context was last reset."""

    def __init__(self, conversation: Conversation) -> None:
        self._state = conversation.own(Sent)
        self._conversation = conversation

    @property
    def is_briefed(self) -> bool:
        return self._state.is_briefed

    def start_afresh(self, briefing: Iterable[Delivery]) -> None:
        self._state.is_briefed, self._state.briefed_in_turn = True, self._conversation.turn
        self._state.sent.clear()
        self.remember(briefing, in_briefing=True)

    def forget_this_turn(self) -> None:
        state, turn = self._state, self._conversation.turn
        state.sent = {version: sending for version, sending in state.sent.items() if sending.turn != turn}
        if state.briefed_in_turn == turn:
            state.is_briefed = False

    def has_seen(self, record: Record) -> bool:
        """Whether the record, as it is now, was sent at any time."""
        return _version(record) in self._state.sent

    def prompts_since(self, record: Record) -> int:
        """Since it was last sent; 0 if it never was."""
        last = self._state.sent.get(_version(record))
        return self._conversation.turn - last.turn if last else 0

    def is_news(self, delivery: Delivery, *, despite_briefing: bool = False) -> bool:
        """Agents skip what they read at the start, so a record that fits well comes `despite_briefing`."""
        last = self._state.sent.get(_version(delivery.record))
        if last is None or self._conversation.turn - last.turn > MEMORY_SPAN:
            return True
        return (despite_briefing and last.in_briefing) or (delivery.in_full and not last.in_full)

    def remember(self, deliveries: Iterable[Delivery], *, in_briefing: bool = False) -> None:
        for delivery in deliveries:
            sending = Sending(self._conversation.turn, delivery.in_full, in_briefing)
            self._state.sent[_version(delivery.record)] = sending


def _without_outer_labels(record: Record, length: int) -> Record:
    """Of a title like "Backend: Database: Indexes: create them concurrently", the end says what to do."""
    title = record.title
    while len(title) > length and title.count(": ") > 1 and title.index(": ") < _LONGEST_LABEL:
        title = title.partition(": ")[2]
    return record if title == record.title else replace(record, title=title)


def _version(record: Record) -> str:
    """Changes when the record says something else, and not when it moves to another worktree."""
    texts = (text for _, text in display.details(record))
    return checksum("\0".join((record.scope, record.id, record.title, record.decision, *texts)))
