"""A markdown file as lines, with its header found, and with all that it takes to write it back unchanged."""

import codecs
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from errata.errors import ErrataError
from errata.records.header import key_of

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
_FENCE = re.compile(r"(?:-{3,}|—-{0,2})\s*")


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
        return range(0 if self.header is None else self.header.stop + 1, len(self.lines))

    def spliced(self, edits: Iterable[tuple[range, list[str]]]) -> bytes:
        """The file with some ranges of lines replaced, and every other byte as it was."""
        newline = self.raw[0][len(self.lines[0]) :] or "\n" if self.raw else "\n"
        out: list[str] = []
        position = 0
        for span, lines in sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop)):
            out += self.raw[position : span.start]
            if lines and out and not out[-1].endswith(("\n", "\r")):
                out.append(newline)
            out += (line + newline for line in lines)
            position = span.stop
        return self.mark + "".join((*out, *self.raw[position:])).encode(self.encoding)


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
    header = _find_header(lines, known)
    if header and sum(len(raw[index]) for index in header) > MAX_HEADER:
        raise Unreadable(header.start, "the header is larger than 64 KB; move long text below it")
    return Document(mark, encoding, raw, lines, header)


def _refuse_endless_nesting(lines: tuple[str, ...]) -> None:
    """Markdown is parsed at a cost for each list or quotation, and a few KB can hold seconds of them."""
    cost, depth, quotations = 0.0, 0, 0
    for number, line in enumerate(lines, 1):
        markers = found[0] if (found := _MARKERS.match(line)) else ""
        above, depth = depth, markers.count(">")
        # Each quotation that opens is followed down to the next blank line, at a fifth of that cost a line.
        quotations = quotations + max(depth - above, 0) if line.strip() else 0
        cost += len(markers.replace(">", " ").split()) + quotations / 5
        if cost > MAX_MARKERS:
            raise Unreadable(number, "too many nested lists and quotations; flatten or split the file")


def _find_header(lines: tuple[str, ...], known: Collection[str]) -> range | None:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled:
        return None
    first = filled[0]
    if lines[first].strip() == "+++":
        raise Unreadable(first + 1, "the header is TOML; write `key: value` lines between two `---` lines")
    if not _FENCE.fullmatch(lines[first].lstrip()):
        _refuse_misplaced_header(lines, filled, known)
        return None

    margin = lines[first][: -len(lines[first].lstrip())]
    last = next((index for index in filled[1:] if _closes(lines[index].removeprefix(margin))), None)
    inside = [index for index in filled[1:] if last is None or index < last]
    keys = [key for index in inside if (key := key_of(lines[index].lstrip()))]
    ours = any(key in known for key in keys)
    if last is None:
        if ours:
            raise Unreadable(first + 1, "the header is never closed; add a `---` line after its last key")
        return None
    prose = _first_prose(lines, inside)
    if ours and prose is not None:
        raise Unreadable(
            prose + 1, "text inside the header; add a `---` line above it, or indent it under its key"
        )
    if inside and not ours:
        names = [lines[index].partition(":")[0] for index in inside if key_of(lines[index])]
        sentences = bool(names) and all(len(name.split()) > 2 for name in names)
        below = next((lines[index] for index in filled if index > last), "")
        only_comments = below.startswith("# ") and all(lines[index].startswith("#") for index in inside)
        if prose is not None or sentences or not below or not (keys or only_comments):
            return None
    return range(first + 1, last)


def _closes(line: str) -> bool:
    return bool(_FENCE.fullmatch(line)) or line.rstrip() == "..."


def _first_prose(lines: tuple[str, ...], indexes: list[int]) -> int | None:
    """The first line that no header holds: with the closing fence missing, a later `---` takes its place."""
    brackets, takes_bullets = 0, False
    for index in indexes:
        line = lines[index]
        value = line.partition(":")[2].strip()
        if brackets > 0 and not key_of(line):
            brackets += line.count("[") - line.count("]")
        elif key_of(line) or (key_of(line.lstrip()) and not takes_bullets):
            brackets = value.startswith("[") * (line.count("[") - line.count("]"))
            takes_bullets = not value or value.startswith(("#", "- ", "&"))
        elif line.startswith(("-", "* ", "• ")):
            if not takes_bullets:
                return index
        elif not line[0].isspace() and not line.startswith(("#", "]", "}")):
            return index
    return None


def _refuse_misplaced_header(lines: tuple[str, ...], filled: list[int], known: Collection[str]) -> None:
    """Read as prose, a header would lose its status and its checks without a word."""
    for position, index in enumerate(filled[:4]):
        if lines[index].lstrip().startswith(("```", "~~~")):
            return
        opened = position == 0 or _FENCE.fullmatch(lines[filled[position - 1]])
        if opened and key_of(lines[index]) in known:
            rest = filled[position:]
            end = next((at for at, later in enumerate(rest) if _ends_a_header(lines[later])), None)
            if end is not None and _first_prose(lines, rest[:end]) is None:
                raise Unreadable(
                    index + 1, "the header does not open the file; put it first, between two `---` lines"
                )


def _ends_a_header(line: str) -> bool:
    return _closes(line) or line.startswith("# ")
