"""What one agent of one session has been told. It is kept in the journal, so it outlives the server."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from errata.journal import Journal
from errata.records import display
from errata.records.record import Record

# After this many prompts, what the agent was told has sunk far enough to be worth saying again.
MEMORY_SPAN = 20


@dataclass(frozen=True)
class Delivery:
    record: Record
    text: str
    in_full: bool

    @classmethod
    def line(cls, record: Record, length: int = display.LINE_LENGTH) -> "Delivery":
        text = f"{display.label(record)} {display.gist(record, length)}"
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
        if (room := room - size([delivery])) < 0:
            break
        chosen.append(delivery)
    return chosen


class Conversation:
    """Keys are the session's; `own` makes one the agent's. Nothing is stored until `save`."""

    def __init__(self, journal: Journal, session: str, agent: str = "") -> None:
        self._journal = journal
        self._session = session
        self._agent = agent
        self._changes: dict[str, Any] = {}

    @cached_property
    def _stored(self) -> dict[str, Any]:
        return self._journal.session(self._session)

    def own(self, key: str) -> str:
        return f"{key}@{self._agent}"

    def get(self, key: str, default: Any = None) -> Any:
        value = self._changes[key] if key in self._changes else self._stored.get(key)
        return default if value is None else value

    def set(self, key: str, value: Any) -> None:
        if self.get(key) != value:
            self._changes[key] = value

    def save(self, only: tuple[str, ...] = ("",)) -> None:
        """`only` are the beginnings of the keys to store."""
        changes = {key: value for key, value in self._changes.items() if key.startswith(only)}
        self._journal.update_session(self._session, changes)

    def first_time(self, notice: str) -> bool:
        key = f"told:{_digest(notice)}"
        fresh = not self.get(key)
        self.set(key, True)
        return fresh

    @property
    def turn(self) -> int:
        return int(self.get("turn", 0))

    def next_turn(self) -> None:
        self.set("turn", self.turn + 1)

    @property
    def is_briefed(self) -> bool:
        return bool(self.get(self.own("briefed")))

    def start_afresh(self) -> None:
        self.set(self.own("briefed"), True)
        self.set(self.own("sent"), {})

    def has_seen(self, record: Record) -> bool:
        """Whether the record, as it is now, was sent at any time since the context was last reset."""
        return _version(record) in self.get(self.own("sent"), {})

    def is_news(self, delivery: Delivery) -> bool:
        turn, in_full = self.get(self.own("sent"), {}).get(
            _version(delivery.record), (-MEMORY_SPAN - 1, False)
        )
        return bool(self.turn - turn > MEMORY_SPAN or (delivery.in_full and not in_full))

    def remember(self, deliveries: Iterable[Delivery]) -> None:
        if sent := {_version(each.record): [self.turn, each.in_full] for each in deliveries}:
            self.set(self.own("sent"), self.get(self.own("sent"), {}) | sent)


def _version(record: Record) -> str:
    """Changes when the record says something else, and not when it moves to another worktree."""
    texts = (text for _, text in display.details(record))
    return _digest("\0".join((record.scope, record.id, record.title, record.decision, *texts)))


def _digest(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):x}{len(data):x}"
