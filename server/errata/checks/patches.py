"""The edits of Codex's `apply_patch` tool, whose hunks are placed by their text and not by line numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from errata.checks.changes import lines_of

_HEADER = re.compile(r"\*\*\* (?:(Add|Delete|Update) File|(Move) to): (.+)")
_END_OF_FILE = "*** End of File"


@dataclass
class Hunk:
    anchor: str = ""
    """A line somewhere above it, such as a function's first."""
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    is_last: bool = False


@dataclass
class FilePatch:
    verb: str
    path: str
    moved_to: str = ""
    hunks: list[Hunk] = field(default_factory=lambda: [Hunk()])

    def applied(self, text: str | None) -> tuple[str | None, str | None]:
        """The text before and after. If a hunk cannot be placed, those of the hunks alone."""
        if self.verb == "Delete":
            return text, None
        lines, at = lines_of(text) if self.verb == "Update" else [], 0
        for hunk in self.hunks:
            if hunk.anchor and (anchor := _find(lines, [hunk.anchor], at)) is not None:
                at = anchor + 1
            if not hunk.old:
                lines += hunk.new
                continue
            start = _find(lines, hunk.old, max(len(lines) - len(hunk.old), 0) if hunk.is_last else at)
            if start is None:
                return _text(*(each.old for each in self.hunks)), _text(*(each.new for each in self.hunks))
            lines[start : start + len(hunk.old)] = hunk.new
            at = start + len(hunk.new)
        return text, _text(lines)


def parse(patch: str) -> list[FilePatch]:
    files: list[FilePatch] = []
    for line in lines_of(patch):
        # Within an update, a line that starts with a space is the file's own.
        is_update = bool(files) and files[-1].verb == "Update"
        header = _HEADER.fullmatch(line.rstrip() if is_update else line.strip())
        if header and header[1]:
            files.append(FilePatch(header[1], header[3]))
        elif not files:
            continue
        elif header:
            files[-1].moved_to = header[3]
        elif line.startswith("@@"):
            files[-1].hunks.append(Hunk(line[2:].strip()))
        elif line.rstrip() == _END_OF_FILE:
            files[-1].hunks[-1].is_last = True
        else:
            _add_line(files[-1].hunks[-1], line, is_update=is_update)
    return files


def _add_line(hunk: Hunk, line: str, *, is_update: bool) -> None:
    mark, text = line[:1] or " ", line[1:]
    if is_update and mark in " -":
        hunk.old.append(text)
    if mark == "+" or (is_update and mark == " "):
        hunk.new.append(text)


def _find(lines: Sequence[str], wanted: Sequence[str], start: int) -> int | None:
    """Like Codex, it overlooks white space at the ends of a line."""
    text, part = ("".join(f"\n{line.strip()}" for line in side) + "\n" for side in (lines[start:], wanted))
    at = text.find(part)
    return None if at < 0 else start + text.count("\n", 0, at)


def _text(*parts: Sequence[str]) -> str:
    return "".join(f"{line}\n" for lines in parts for line in lines)
