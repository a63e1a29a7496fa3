"""A change to one file, as the lines that it adds and removes."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from errata.records.document import decode

MAX_TEXT = 16 * 1024 * 1024

_BLOCK_LINES = 50

Line = tuple[int, str]


class Block(NamedTuple):
    """Some numbered lines, and the same as one text, in which one search can clear them all."""

    text: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class Change:
    path: str
    """From the project root, with forward slashes."""
    before: str | None
    """None if the file is new."""
    after: str | None
    """None if the file is deleted."""
    moved_from: str = ""
    is_written: bool = True
    """If not, its lines are judged and its path is not."""

    @property
    def old_path(self) -> str:
        return self.moved_from or self.path

    @cached_property
    def added(self) -> list[Block]:
        return blocks(_surplus(lines_of(self.after), lines_of(self.before)))

    @cached_property
    def removed(self) -> list[Block]:
        return blocks(_surplus(lines_of(self.before), lines_of(self.after)))


def blocks(lines: Sequence[Line]) -> list[Block]:
    runs = (lines[start : start + _BLOCK_LINES] for start in range(0, len(lines), _BLOCK_LINES))
    return [Block("\n".join(text for _, text in run), run) for run in runs]


def lines_of(text: str | None) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def text_of(data: bytes) -> str:
    """A binary file has no lines."""
    if len(data) > MAX_TEXT:
        return ""
    text = decode(data, "replace").text
    return "" if "\0" in text else text


def text_at(file: str | os.PathLike[str]) -> str | None:
    """None if there is no such file."""
    try:
        # Opening a pipe or a device would wait for ever.
        if not os.path.isfile(file):
            return "" if os.path.exists(file) else None
        with open(file, "rb") as stream:
            return text_of(stream.read(MAX_TEXT + 1))
    except (OSError, ValueError):
        return ""


def _surplus(lines: Sequence[str], others: Sequence[str]) -> list[Line]:
    """The lines that `others` has fewer of. One that only moved or was indented anew is in both."""
    if not (lines and others):
        return list(enumerate(lines, 1))
    ours, theirs = ([line.strip() for line in side] for side in (lines, others))
    extra = Counter(ours) - Counter(theirs)
    above, below = (
        set(zip(["", *theirs], theirs, strict=False)),
        set(zip(theirs, [*theirs[1:], ""], strict=False)),
    )
    padded = ["", *ours, ""]

    # Among equal lines, the new one is the one with new neighbours.
    def familiarity(index: int) -> int:
        return ((padded[index], ours[index]) in above) + ((ours[index], padded[index + 2]) in below)

    chosen = []
    for index in sorted((i for i in reversed(range(len(ours))) if ours[i] in extra), key=familiarity):
        if extra[ours[index]]:
            extra[ours[index]] -= 1
            chosen.append((index + 1, lines[index]))
    return sorted(chosen)
