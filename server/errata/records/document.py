"""A markdown file as lines, with its header found, and with all that it takes to write it back unchanged."""

import codecs
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from errata.errors import ErrataError
from errata.records.header import key_of
from errata.records.values import margin_of

MAX_FILE = 1024 * 1024
MAX_HEADER = 64 * 1024
MAX_LINES = 10_000
MAX_MARKERS = 20_000

CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)

# Longest first. Records that people saved with a byte order mark have always opened, and keep it when edited.
_ENCODING_OF_MARK = {
    codecs.BOM_UTF8 * 2: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_MARKERS = re.compile(r"(?:[ \t]*+(?:>|(?:[-+*]|\d{1,9}[.)])(?![^ \t])))*+")
# Some editors turn the dashes into a long one.
DASHES = r"-{3,}|—-{0,2}"
_FENCE = re.compile(rf"(?:{DASHES})\s*")


class Unreadable(ErrataError):
    """A file whose meaning we would have to guess."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Document:
    mark: bytes
    encoding: str
    raw: tuple[str, ...]
    """The lines as typed, each with its own line end."""
    lines: tuple[str, ...]
    header: range | None
    """The lines between the fences."""

    @property
    def body(self) -> range:
        if self.header is None:
            return range(len(self.lines))
        return range(self.header.stop + 1, len(self.lines))

    @property
    def line_end(self) -> str:
        """That of the first line."""
        if self.raw and self.raw[0] != self.lines[0]:
            return self.raw[0].removeprefix(self.lines[0])
        return "\n"

    def spliced(self, edits: Iterable[tuple[range, list[str]]]) -> bytes:
        """The file with some ranges of lines replaced, and every other byte as it was."""
        pieces: list[str] = []
        position = 0
        for span, lines in sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop)):
            pieces += self.raw[position : span.start]
            if lines and pieces and not pieces[-1].endswith(("\n", "\r")):
                pieces.append(self.line_end)
            pieces += (line + self.line_end for line in lines)
            position = span.stop
        pieces += self.raw[position:]
        return self.mark + "".join(pieces).encode(self.encoding)


class Decoded(NamedTuple):
    mark: bytes
    """The byte order mark, to be written back."""
    encoding: str
    text: str


def decode(data: bytes, errors: Literal["strict", "replace"] = "strict") -> Decoded:
    """The one way from a file's bytes to its text: UTF-8, unless the file's own mark names an encoding.

    Nothing is guessed. `replace` never fails, and is for text that is only looked at, not written back.
    """
    mark = next(filter(data.startswith, _ENCODING_OF_MARK))
    encoding = _ENCODING_OF_MARK[mark]
    remedy = "this is not UTF-8 text; save the file as UTF-8"
    try:
        text = data[len(mark) :].decode(encoding, errors)
    except UnicodeDecodeError as error:
        raise Unreadable(data.count(b"\n", 0, error.start + len(mark)) + 1, remedy) from None
    if errors == "strict" and "\0" in text:
        raise Unreadable(text.count("\n", 0, text.index("\0")) + 1, f"a NUL byte: {remedy}")
    return Decoded(mark, encoding, text)


def split(data: bytes, known: Collection[str]) -> Document:
    """`known` are the header's own keys, which tell a damaged header from prose."""
    document = as_lines(data)
    header = _find_header(document.lines, known)
    if header and sum(len(document.raw[index]) for index in header) > MAX_HEADER:
        raise Unreadable(header.start, "the header is larger than 64 KB; move long text below it")
    return replace(document, header=header)


def as_lines(data: bytes) -> Document:
    """A file that is within the limits and holds no conflict. Its header is not looked for."""
    if len(data) > MAX_FILE:
        raise Unreadable(1, "the file is larger than 1 MB; shorten or split it")
    mark, encoding, text = decode(data)
    raw = tuple(line[0] for line in islice(_LINE.finditer(text), MAX_LINES + 1))
    if len(raw) > MAX_LINES:
        raise Unreadable(1, f"the file has more than {MAX_LINES:,} lines; shorten or split it")
    lines = tuple(line.rstrip("\r\n") for line in raw)
    for number, line in enumerate(lines, 1):
        if CONFLICT_MARKER.match(line):
            raise Unreadable(number, "conflict marker; finish the merge, or indent it if it is an example")
    _refuse_endless_nesting(lines)
    return Document(mark, encoding, raw, lines, None)


def _refuse_endless_nesting(lines: Sequence[str]) -> None:
    """Markdown is parsed at a cost for each list or quotation, and a few KB can hold seconds of them."""
    cost, depth_above, quotations = 0.0, 0, 0
    for number, line in enumerate(lines, 1):
        found = _MARKERS.match(line)
        markers = found[0] if found else ""
        depth, lists = markers.count(">"), len(markers.replace(">", " ").split())
        # Each quotation that opens is followed down to the next blank line, at a fifth of that cost a line.
        if line.strip():
            quotations += max(depth - depth_above, 0)
        else:
            quotations = 0
        cost += lists + quotations / 5
        depth_above = depth
        if cost > MAX_MARKERS:
            raise Unreadable(number, "too many nested lists and quotations; flatten or split the file")


def _find_header(lines: Sequence[str], known: Collection[str]) -> range | None:
    filled = _filled(lines, range(len(lines)))
    if not filled:
        return None
    opening = filled[0]
    if lines[opening].strip() == "+++":
        raise Unreadable(opening + 1, "the header is TOML; write `key: value` lines between two `---` lines")
    if _FENCE.fullmatch(lines[opening].lstrip()) and (closing := _closing_fence(lines, opening)):
        span = range(opening + 1, closing)
        return span if is_header(lines, span, known) else None
    refuse_damaged_header(lines, known)
    return None


def is_header(lines: Sequence[str], span: range, known: Collection[str]) -> bool:
    """Whether the lines between two fences are keys and values, and not prose between two rules."""
    inside = _filled(lines, span)
    is_ours = any(key_of(lines[index].lstrip()) in known for index in inside)
    prose = _first_prose(lines, inside)
    if prose is not None:
        if is_ours:
            remedy = "add a `---` line above it, or indent it under its key"
            raise Unreadable(prose + 1, f"text inside the header; {remedy}")
        return False
    below = first_filled(lines[span.stop + 1 :])
    return is_ours or not inside or _is_another_tools_header([lines[index] for index in inside], below)


def refuse_damaged_header(lines: Sequence[str], known: Collection[str]) -> None:
    """For a file that does not open with two fences, and may still have been meant to."""
    filled = _filled(lines, range(len(lines)))
    if not filled or not _FENCE.fullmatch(lines[filled[0]].lstrip()):
        _refuse_misplaced_header(lines, filled, known)
    elif any(key_of(lines[index].lstrip()) in known for index in filled):
        raise Unreadable(filled[0] + 1, "the header is never closed; add a `---` line after its last key")


def first_filled(lines: Iterable[str]) -> str:
    return next((line for line in lines if line.strip()), "")


def _filled(lines: Sequence[str], span: range) -> list[int]:
    return [index for index in span if lines[index].strip()]


def _closing_fence(lines: Sequence[str], opening: int) -> int | None:
    margin = margin_of(lines[opening])
    for index in range(opening + 1, len(lines)):
        if _closes(lines[index].removeprefix(margin)):
            return index
    return None


def _closes(line: str) -> bool:
    return bool(_FENCE.fullmatch(line)) or line.rstrip() == "..."


def _is_another_tools_header(inside: Sequence[str], below: str) -> bool:
    """Between two `---` lines, with none of our keys, there may as well be the record's own words."""
    if not below:
        return False
    if not any(key_of(line.lstrip()) for line in inside):
        # With a title below them, these are comments and not headings.
        return below.startswith("# ") and all(line.startswith("#") for line in inside)
    names = [line.partition(":")[0] for line in inside if key_of(line)]
    are_sentences = bool(names) and all(len(name.split()) > 2 for name in names)
    return not are_sentences


def _first_prose(lines: Sequence[str], indexes: Sequence[int]) -> int | None:
    """The first line that no header holds: with the closing fence missing, a later `---` takes its place."""
    open_brackets, takes_bullets = 0, False
    for index in indexes:
        line = lines[index]
        if open_brackets > 0 and not key_of(line):
            open_brackets += line.count("[") - line.count("]")
        elif key_of(line) or (key_of(line.lstrip()) and not takes_bullets):
            value = line.partition(":")[2].strip()
            open_brackets = 0
            if value.startswith("["):
                open_brackets = line.count("[") - line.count("]")
            takes_bullets = not value or value.startswith(("#", "- ", "&"))
        elif line.startswith(("-", "* ", "• ")):
            if not takes_bullets:
                return index
        elif not line[0].isspace() and not line.startswith(("#", "]", "}")):
            return index
    return None


def _refuse_misplaced_header(lines: Sequence[str], filled: list[int], known: Collection[str]) -> None:
    """Read as prose, a header would lose its status and its checks without a word."""
    for position, index in enumerate(filled[:4]):
        if lines[index].lstrip().startswith(("```", "~~~")):
            return
        could_open = position == 0 or _FENCE.fullmatch(lines[filled[position - 1]])
        if could_open and key_of(lines[index]) in known and _is_a_header(lines, filled[position:]):
            remedy = "put it first, between two `---` lines"
            raise Unreadable(index + 1, f"the header does not open the file; {remedy}")


def _is_a_header(lines: Sequence[str], indexes: Sequence[int]) -> bool:
    """Whether there are only keys and values, down to a fence or a title."""
    for count, index in enumerate(indexes):
        if _closes(lines[index]) or lines[index].startswith("# "):
            return _first_prose(lines, indexes[:count]) is None
    return False
