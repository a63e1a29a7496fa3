"""A change to one file, as the lines that it adds and removes."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from errata.budget import OverBudget
from errata.lazy import lazy_property
from errata.records.document import decode

MAX_TEXT = 16 * 1024 * 1024
# Of both versions together, from the first difference to the last. That many take about a second.
MAX_LINES = 800_000

_BLOCK_LINES = 50
# Aligning two versions takes time that grows with the square of their length.
_MOST_ALIGNED = 2000

Line = tuple[int, str]


class Block(NamedTuple):
    """Some numbered lines, and the same as one text, in which one search can clear them all."""

    text: str
    lines: Sequence[Line]


class _Difference(NamedTuple):
    """The lines of both versions, less those with which both begin and end."""

    first: int
    old: list[str]
    new: list[str]


@dataclass(frozen=True)
class Change:
    """Whatever compares its two versions raises OverBudget past MAX_LINES."""

    path: str
    """From the project root, with forward slashes."""
    before: str | None
    """None if the file is new."""
    after: str | None
    """None if the file is deleted."""
    moved_from: str = ""
    is_written: bool = True
    """If not, its lines are judged and its path is not."""
    branch: str | None = None
    """If the file is in another work tree of the repository."""

    @property
    def old_path(self) -> str:
        return self.moved_from or self.path

    @lazy_property
    def added(self) -> list[Block]:
        first, old, new = self._compared()
        return _blocks(_surplus(new, old, first))

    @lazy_property
    def removed(self) -> list[Block]:
        first, old, new = self._compared()
        return _blocks(_surplus(old, new, first))

    @lazy_property
    def lines_before(self) -> list[str]:
        return lines_of(self.before)

    @lazy_property
    def lines_after(self) -> list[str]:
        return lines_of(self.after)

    def continues(self, old_line: int, new_line: int) -> bool:
        """Whether the new line stands where the old one stood, be it edited or not."""
        first, old, new = self._compared()
        old_at, new_at = old_line - first, new_line - first
        if old_at < 0 or new_at < 0:
            return old_at == new_at
        if old_at >= len(old) or new_at >= len(new):
            return old_at - len(old) == new_at - len(new)
        for kind, old_start, old_end, new_start, new_end in self._alignment:
            if old_start <= old_at < old_end and new_start <= new_at < new_end:
                return kind == "replace" or old_at - old_start == new_at - new_start
        return False

    @lazy_property
    def _alignment(self) -> Sequence[tuple[str, int, int, int, int]]:
        _, old, new = self._compared()
        if len(old) + len(new) > _MOST_ALIGNED:
            return [("replace", 0, len(old), 0, len(new))]
        return SequenceMatcher(None, _stripped(old), _stripped(new)).get_opcodes()

    def _compared(self) -> _Difference:
        if self._difference is None:
            raise OverBudget
        return self._difference

    @lazy_property
    def _difference(self) -> _Difference | None:
        old, new = _in_whole_lines(self.before), _in_whole_lines(self.after)
        start = old.rfind("\n", 0, _shared_start(old, new)) + 1
        first = old.count("\n", 0, start) + 1
        old, new = f"\n{old[start:]}", f"\n{new[start:]}"
        shared_end = old[len(old) - _shared_start(old[::-1], new[::-1]) :]
        dropped = len(shared_end.partition("\n")[2])
        old, new = old[1 : len(old) - dropped], new[1 : len(new) - dropped]
        if old.count("\n") + new.count("\n") > MAX_LINES:
            return None
        return _Difference(first, lines_of(old), lines_of(new))


def lines_of(text: str | None) -> list[str]:
    return _in_whole_lines(text).split("\n")[:-1]


def text_of(data: bytes) -> str:
    """A binary file has no lines."""
    if len(data) > MAX_TEXT:
        return ""
    text = decode(data, "replace").text
    return "" if "\0" in text else text


def text_at(file: str | os.PathLike[str]) -> str | None:
    """None if there is no such file."""
    data = bytes_at(file)
    return None if data is None else text_of(data)


def bytes_at(file: str | os.PathLike[str]) -> bytes | None:
    """Up to one byte past MAX_TEXT. None if there is no such file."""
    try:
        # Opening a pipe or a device would wait for ever.
        if not os.path.isfile(file):
            return b"" if os.path.exists(file) else None
        with open(file, "rb") as stream:
            return stream.read(min(os.fstat(stream.fileno()).st_size, MAX_TEXT) + 1)
    except (OSError, ValueError):
        return b""


def _in_whole_lines(text: str | None) -> str:
    if not text:
        return ""
    return text.replace("\r\n", "\n").removesuffix("\n") + "\n"


def _shared_start(one: str, other: str) -> int:
    """How many characters agree. Halving leaves the comparing to C."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def _stripped(lines: Sequence[str]) -> list[str]:
    return list(map(str.strip, lines))


def _blocks(lines: Sequence[Line]) -> list[Block]:
    runs = (lines[start : start + _BLOCK_LINES] for start in range(0, len(lines), _BLOCK_LINES))
    return [Block("\n".join([text for _, text in run]), run) for run in runs]


def _surplus(lines: Sequence[str], others: Sequence[str], first: int) -> list[Line]:
    """The lines that `others` has fewer of. One that only moved or was indented anew is in both."""
    if not (lines and others):
        return list(enumerate(lines, first))
    ours, theirs = _stripped(lines), _stripped(others)
    extra = Counter(ours) - Counter(theirs)
    candidates = [index for index, line in enumerate(ours) if line in extra]
    if len(candidates) > extra.total():
        # Among equal lines, the new one is the one with new neighbours, or else the later one.
        neighbours = set(pairwise(["", *theirs, ""]))
        is_familiar = [pair in neighbours for pair in pairwise(["", *ours, ""])]
        candidates.sort(key=lambda index: (is_familiar[index] + is_familiar[index + 1], -index))
    chosen = []
    for index in candidates:
        if extra[ours[index]]:
            extra[ours[index]] -= 1
            chosen.append((first + index, lines[index]))
    return sorted(chosen)
