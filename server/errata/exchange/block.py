"""The one marked block that export owns in a file, and that import skips."""

import re
from collections.abc import Sequence

from errata.records.document import Unreadable, decode

BEGIN = "<!-- errata:begin (written by `errata export`; edit the records, not this block) -->"
END = "<!-- errata:end -->"

_MARKER = re.compile(r" {0,3}<!--\s*errata:(begin|end)\b.*-->\s*")
_LIKE_A_MARKER = re.compile(r"(?i)<!--(?=\s*errata)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


def find(lines: Sequence[str]) -> range | None:
    """The block's lines, markers included."""
    markers = {}
    for index, line in enumerate(lines):
        if found := _MARKER.fullmatch(line):
            markers[index] = found[1]
    if markers:
        for index in code_lines(lines):
            markers.pop(index, None)
    if not markers:
        return None
    if list(markers.values()) != ["begin", "end"]:
        raise Unreadable(
            min(markers) + 1,
            "Errata's markers are not one pair; keep one `errata:begin` and one `errata:end`",
        )
    return range(min(markers), max(markers) + 1)


def put(data: bytes, content: Sequence[str]) -> bytes:
    """The file with this block, or without one if there is no content, and every other byte as it was."""
    mark, encoding, text = decode(data)
    first_end = _LINE_END.search(text)
    newline = first_end[0] if first_end else "\n"
    block = ""
    if content:
        block = newline.join([BEGIN, *(_LIKE_A_MARKER.sub("&lt;!--", line) for line in content), END])

    lines = _LINE.findall(text)
    if span := find([line.rstrip("\r\n") for line in lines]):
        last = lines[span[-1]]
        if block:
            block += last.removeprefix(last.rstrip("\r\n"))
        text = "".join([*lines[: span.start], block, *lines[span.stop :]])
    elif block:
        text += _gap(text, newline) + block + newline
    return mark + text.encode(encoding)


def code_lines(lines: Sequence[str]) -> set[int]:
    """Those of closed fences only: one that a person left open must not hide what follows it."""
    if not any("```" in line or "~~~" in line for line in lines):
        return set()
    from markdown_it import MarkdownIt

    found: set[int] = set()
    for token in MarkdownIt().disable(["inline", "text_join"]).parse("\n".join(lines)):
        if token.type == "fence" and token.map:
            start, stop = token.map
            if stop - start > 1 and lines[stop - 1].strip().startswith(token.markup):
                found.update(range(start, stop))
    return found


def _gap(text: str, newline: str) -> str:
    """What leaves one blank line after the text."""
    if not text or text.endswith(newline * 2):
        return ""
    return newline if text.endswith(("\r", "\n")) else newline * 2
