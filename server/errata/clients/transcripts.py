"""A past conversation, in the terms that are the same for every client."""

import datetime as dt
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

from errata.clients.event import Event

JsonObject = Mapping[str, Any]
Advance = Callable[[int], object]
"""Is told how many more bytes were read."""

_CHUNK = 1 << 18
_LONGEST_LINE = 1 << 21
_ENCODED = re.compile(rb"[A-Za-z0-9+/]{1000,}")


def unwatched(size: int) -> None:
    pass


@dataclass(frozen=True, slots=True)
class Message:
    """Something that a person said about the agent's work."""

    text: str
    time: dt.datetime | None
    context: str
    """What it answers: the agent's last words or action, or the code under review."""
    conversation: str
    folder: str = ""
    transcript: str = ""
    """Where it can be read: a file, or a web address."""

    @property
    def moment(self) -> float:
        return self.time.timestamp() if self.time else 0.0

    @property
    def identity(self) -> str:
        """The same where a resumed or forked conversation repeats it."""
        return f"{self.moment or self.conversation} {self.text}"


@dataclass(frozen=True, slots=True)
class Step:
    """A hook event, as it would have arrived at the time."""

    id: str
    """The same where a resumed or forked conversation repeats it."""
    time: dt.datetime | None
    branch: str
    event: Event


@dataclass(frozen=True, slots=True)
class Beginning:
    folder: str = ""
    branch: str = ""


@dataclass(frozen=True)
class Transcript(ABC):
    """The file in which a client keeps one conversation. It is read as a stream."""

    path: Path

    @staticmethod
    @abstractmethod
    def home(env: Mapping[str, str]) -> Path:
        """The folder in which the client keeps them all."""

    @classmethod
    @abstractmethod
    def below(cls, place: Path) -> list[Self]:
        """The file itself, or the transcripts in a folder at any depth."""

    @classmethod
    def near(cls, home: Path, root: Path) -> list[Self]:
        """At least those that began in `root` or below it, found as cheaply as the client's layout allows."""
        return cls.below(home)

    @abstractmethod
    def start(self) -> Beginning:
        """Where the conversation began."""

    def has_reply_after(self, offset: int) -> bool:
        """Whether the agent has spoken since the file was of this size. If that cannot be told, it has."""
        return True

    @abstractmethod
    def messages(self, advance: Advance = unwatched) -> Iterator[Message]:
        """The user's own words."""

    @abstractmethod
    def steps(self, advance: Advance = unwatched) -> Iterator[Step]:
        """The prompts, the tool calls before and after, and the end of each turn."""


def json_lines(path: Path, advance: Advance = unwatched) -> Iterator[JsonObject]:
    """The objects of a file that has one a line. Torn lines are passed over."""
    with path.open("rb") as file:
        for line in _lines(file, advance):
            try:
                entry = json.loads(line.decode("utf-8-sig", errors="replace"))
            except (ValueError, RecursionError):
                continue
            if isinstance(entry, dict):
                yield entry


def part_of(entry: JsonObject, name: str) -> JsonObject:
    value = entry.get(name)
    return value if isinstance(value, dict) else {}


def text_of(entry: JsonObject, name: str) -> str:
    value = entry.get(name)
    return value if isinstance(value, str) else ""


def time_of(entry: JsonObject, name: str) -> dt.datetime | None:
    try:
        return dt.datetime.fromisoformat(text_of(entry, name)).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def _lines(file: BinaryIO, advance: Advance) -> Iterator[bytes]:
    """A long line loses its encoded images, so that the words beside a screenshot are kept.

    One that is still too long is cut off, and so reads as torn.
    """
    line = b""
    while chunk := file.readline(_CHUNK):
        advance(len(chunk))
        ended = chunk.endswith(b"\n")
        if ended and not line:
            yield chunk
            continue
        if len(line) < _LONGEST_LINE:
            # The start of a run stays, since it may be the end of an escape.
            line += _ENCODED.sub(lambda run: run[0][:8], chunk)
        if ended:
            yield line
            line = b""
    yield line
