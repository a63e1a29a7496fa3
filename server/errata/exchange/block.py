"""The one marked block that export owns in a file, and that import skips."""

import re
from collections.abc import Sequence

from errata.records.document import Unreadable, decode

BEGIN = "<!-- errata:begin (written by `errata export`; edit the records, not this block) -->"
END = "<!-- errata:end -->"

_MARKER = re.compile(r" {0,3}<!--\s*errata:(begin|end)\b.*-->\s*")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def find(lines: Sequence[str]) -> range | None:
    """The block's lines, markers included."""
    markers = {index: found[1] for index, line in enumerate(lines) if (found := _MARKER.fullmatch(line))}
    for example in _code_blocks(lines) if markers else ():
        markers = {index: word for index, word in markers.items() if index not in example}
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
    lines = _LINE.findall(text)
    newline = found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"
    inside = (re.sub(r"(?i)<!--(?=\s*errata)", "&lt;!--", line) for line in content)
    block = newline.join([BEGIN, *inside, END]) if content else ""
    if span := find([line.rstrip("\r\n") for line in lines]):
        last = lines[span[-1]]
        ending = last.removeprefix(last.rstrip("\r\n")) if block else ""
        text = "".join([*lines[: span.start], block, ending, *lines[span.stop :]])
    elif block:
        gap = 0 if not text or text.endswith(newline * 2) else 1 if text.endswith(("\r", "\n")) else 2
        text += newline * gap + block + newline
    return mark + text.encode(encoding)


def _code_blocks(lines: Sequence[str]) -> list[range]:
    """Only closed ones: a fence that a person left open must not hide the block that follows it."""
    from markdown_it import MarkdownIt

    fences = (token for token in MarkdownIt().parse("\n".join(lines)) if token.type == "fence")
    return [
        range(*fence.map)
        for fence in fences
        if fence.map and lines[fence.map[1] - 1].strip().startswith(fence.markup)
    ]
