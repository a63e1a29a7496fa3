"""A header as people type it: YAML where it is YAML, and the text as typed where it is not.

One YAML error would lose the whole record, and YAML silently rewrites `007`, `no` and `fix issue #12`.
So the header is cut at its keys, and each value is read in the shape that its key calls for.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from errata.records.values import (
    ANY_COMMENT,
    BLOCK_SCALAR,
    NULL,
    QUOTED,
    SPACED_COMMENT,
    indent,
    inline_items,
    is_enclosed,
    says_nothing,
    scalar,
    split_items,
    uncommented,
    untabbed,
)

_KEY = re.compile(r"""["']?(\w[\w ./-]{0,60}?)["']?[^\S\n]{0,40}[:：](?!//)""")
_PLAIN_KEY = re.compile(r"\s*[a-z_]+:(?:\s|$)")
_BULLET = re.compile(r"\s*(?:[-*•](?:\s+|$)|-(?=[^\W\d]))")


@dataclass(frozen=True)
class Entry:
    """One key and the lines of its value. The first of them is what follows the colon."""

    key: str
    span: range
    lines: tuple[str, ...]

    @property
    def line_number(self) -> int:
        return self.span.start + 1

    def text(self) -> str:
        """Free text, in which ` #` starts no comment."""
        return scalar(self.lines)

    def word(self) -> str:
        """An id, a status, a date or the like. Obsidian may keep one as a list of one."""
        is_a_list = self.is_bulleted() or self.lines[0].lstrip().startswith("[")
        if is_a_list and len(self.items()) <= 1:
            return "".join(self.items())
        return scalar(self.lines, ANY_COMMENT).strip()

    def exact(self) -> str:
        """A pattern or a path, in which a backslash is a backslash."""
        return scalar(self.lines, SPACED_COMMENT, exact=True)

    def items(self, *, separators: str = ",;", exact: bool = False) -> list[str]:
        """A list in any style: bullets, brackets, or one line with separators."""
        filled = [line for line in self.lines if not says_nothing(line)]
        if not filled:
            return []
        if self.is_bulleted():
            parts = [scalar(block, SPACED_COMMENT, exact=exact) for block in self._bullets()]
        elif not BLOCK_SCALAR.fullmatch(filled[0].strip()):
            parts = inline_items(filled, separators, exact)
        elif separators:
            parts = self.text().splitlines()
        else:
            parts = [self.text()]
        return [part for part in parts if part]

    def mappings(self) -> list[list["Entry"]] | None:
        """A list of mappings, or one without its dash; None if the value is something else."""
        blocks = self._bullets() if self.is_bulleted() else [list(self.lines)]
        found = [mapping for block in blocks for mapping in _mappings_in(block)]
        return found if all(found) else None

    def tree(self) -> dict[str, Any] | None:
        """A nested mapping, which has to be well-formed YAML; None if the value is something else."""
        from errata.records.strict_yaml import load_tree

        first, *rest = self.lines
        loaded = load_tree("\n ".join([f"value:{first}", *map(untabbed, rest)]))
        if isinstance(loaded, dict) and isinstance(loaded.get("value"), dict):
            return dict(loaded["value"])
        return None

    def is_bulleted(self) -> bool:
        # On the key's own line, `*` is a glob and `-rf` a flag.
        if not says_nothing(self.lines[0]):
            return self.lines[0].lstrip().startswith("- ")
        first = next((line for line in self.lines if not says_nothing(line)), "")
        return bool(_BULLET.match(first))

    def bullet_spans(self) -> list[range]:
        """Which of `lines` each item takes."""
        starts: list[int] = []
        margin, is_open = 0, False
        for index, line in enumerate(self.lines):
            bullet = _BULLET.match(line)
            is_nested = is_open and indent(line) > margin
            if bullet and not is_nested:
                starts.append(index)
                margin, rest = indent(line), line[bullet.end() :].strip()
                is_open = not rest or bool(key_of(rest) or BLOCK_SCALAR.fullmatch(rest))
        return [range(start, stop) for start, stop in pairwise([*starts, len(self.lines)])]

    def _bullets(self) -> list[list[str]]:
        """The lines of each item."""
        blocks = []
        for span in self.bullet_spans():
            first, *rest = map(untabbed, self.lines[span.start : span.stop])
            blocks.append([without_bullet(first), *rest])
        return blocks


def key_of(line: str) -> str | None:
    """The key with which the line starts, in our spelling."""
    found = _KEY.match(line)
    if not found:
        return None
    return found[1].strip().lower().replace(" ", "_").replace("-", "_")


def without_bullet(line: str) -> str:
    """Spaces take its place, so that what follows stays aligned."""
    bullet = _BULLET.match(line)
    return " " * bullet.end() + line[bullet.end() :] if bullet else line


def entries(lines: Sequence[str], span: range) -> list[Entry]:
    """Cut the lines at each key that is not part of the value above it."""
    starts = _key_lines(lines, span)
    return [_entry(lines, start, stop) for start, stop in pairwise([*starts, span.stop])]


def _key_lines(lines: Sequence[str], span: range) -> list[int]:
    starts: list[int] = []
    margin, in_a_block = 0, False
    for index in span:
        line = lines[index]
        key = _KEY.match(line.lstrip())
        if not key:
            continue
        # A key that is indented by mistake is still a key, unless the one above it has opened a block.
        is_stray = not in_a_block and (indent(line) == margin + 1 or _PLAIN_KEY.match(line))
        if not starts or indent(line) <= margin or is_stray:
            starts.append(index)
            margin, in_a_block = indent(line), _opens_a_block(line.lstrip()[key.end() :])
    return starts


def _entry(lines: Sequence[str], start: int, stop: int) -> Entry:
    margin = indent(lines[start])
    # Comments at the key's own margin belong to the next key.
    while stop > start + 1 and says_nothing(lines[stop - 1]) and indent(lines[stop - 1]) <= margin:
        stop -= 1
    first = lines[start].lstrip()
    value = (_KEY.sub("", first, count=1), *lines[start + 1 : stop])
    return Entry(key_of(first) or "", range(start, stop), value)


def _opens_a_block(value: str) -> bool:
    text = uncommented(value).strip()
    if text.startswith(("[", "{")):
        return not text.endswith(("]", "}"))
    if text.startswith(('"', "'")):
        return not QUOTED.fullmatch(text)
    return not text or bool(BLOCK_SCALAR.fullmatch(text)) or text.startswith(("&", "- "))


def _mappings_in(block: Sequence[str]) -> list[list[Entry]]:
    """A mapping that does not read has no entries."""
    text = " ".join(uncommented(line).strip() for line in block if not says_nothing(line))
    if not text or text in NULL:
        return []
    if is_enclosed(text, "[]"):
        return [_in_braces(part) for part in split_items(text[1:-1], ",")]
    if text.startswith(("{", "[")):
        return [_in_braces(text)]
    return [entries(block, range(len(block)))]


def _in_braces(text: str) -> list[Entry]:
    """The entries of `{key: value, ...}`, or none if it is anything else."""
    if not is_enclosed(text, "{}"):
        return []
    parts = split_items(text[1:-1], ",")
    found = entries(parts, range(len(parts)))
    return found if len(found) == len(parts) else []
