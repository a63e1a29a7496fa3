"""Below the header: the title, the free text and the sections, and the lines that each one takes."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from errata.records.document import CONFLICT_MARKER, Document
from errata.records.record import SECTIONS, Kind, canonical

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_KOREAN_HEADINGS = {
    "what_happened": "무슨 일이 있었나",
    "user_wanted": "사용자가 진짜 원한 것",
    "solution_candidates": "해결책 후보",
    "why": "이유",
    "reason": "이유",
}
MAX_NESTING = 128

# The last branch is a list or quotation that may be nested past the limit.
_STRUCTURE = re.compile(r"^(?:[^\S\n]*(?:#|```|~~~|<|[-=]+[^\S\n]*$)|[-+*>\d.) \t]{30})", re.MULTILINE)
# On some keyboards the space after `#` comes out as a no-break space; and people leave it out.
_LOOSE_HEADING = re.compile(r"^(#{1,6})(?:[\xa0\u3000]|(?<=##)(?=[^\W\d]))", re.MULTILINE)
# What git, an editor or our own reader would alter or misread, even inside a fence.
_FRAGILE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_VERBATIM = re.compile(r"(`{3,})verbatim( json)?\s*")


@dataclass(frozen=True)
class Heading:
    span: range
    level: int
    text: str


@dataclass(frozen=True)
class Body:
    title: str
    title_span: range
    spans: Mapping[str, range]
    """For `text` and each section that is present, the lines below its heading."""
    headings: Mapping[str, range]
    notes: str


def outline(document: Document, kind: Kind, header_title: str) -> Body:
    lines, body = document.lines, document.body
    headings, first_line = _scan(lines, body)
    names = {name: (heading, _KOREAN_HEADINGS.get(name, name)) for name, heading in SECTIONS[kind].items()}
    sections: dict[Heading, str] = {}
    for heading in headings:
        name = canonical(heading.text.strip("*_:? "), names)
        if name and name not in sections.values() and not (heading.level == 1 and heading is headings[0]):
            sections[heading] = name

    title, title_span = _title(lines, headings, sections, first_line, header_title)
    start = title_span.stop if title_span else body.start
    others = [heading for heading in headings if heading.span.start >= start]
    # Context has no sections, and under a `title:` the first heading is part of the text.
    dividers = [
        heading
        for heading in others
        if kind != "context" and (heading in sections or heading.span.start != first_line)
    ]

    spans = {"text": range(start, dividers[0].span.start if dividers else body.stop)}
    heading_spans: dict[str, range] = {}
    extras = [_without_comments(lines[body.start : title_span.start])] if title_span else []
    current: Heading | None = None
    stops = [*(heading.span.start for heading in dividers), body.stop][1:]
    for heading, stop in zip(dividers, stops, strict=True):
        if heading in sections:
            current = heading
            spans[sections[heading]] = range(heading.span.stop, stop)
            heading_spans[sections[heading]] = heading.span
        elif current and heading.level > current.level:
            spans[sections[current]] = range(current.span.stop, stop)
        else:
            current = None
            extras.append("\n".join(lines[heading.span.start : stop]).strip())
    return Body(title, title_span, spans, heading_spans, "\n\n".join(filter(None, extras)))


def value_of(lines: Sequence[str]) -> str:
    """The text of a section, without the fence that protected it."""
    text = "\n".join(lines).strip()
    first, _, rest = text.partition("\n")
    inner, _, last = rest.rpartition("\n")
    fence = _VERBATIM.fullmatch(first)
    if not fence or last != fence[1] or fence[1] in inner:
        return text
    if not fence[2]:
        return inner
    try:
        decoded = json.loads(inner) if inner.startswith('"') else None
    except ValueError:
        return inner
    return decoded if isinstance(decoded, str) and not re.search("[\ud800-\udfff]", decoded) else inner


def lines_of(value: str) -> list[str]:
    """The lines that `value_of` reads back as exactly `value`."""
    tag = "verbatim"
    if _FRAGILE.search(value) or CONFLICT_MARKER.search(value):
        tag, value = "verbatim json", json.dumps(value, ensure_ascii=False)
    elif value == value.strip() and not _STRUCTURE.search(value):
        return value.split("\n")
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", value)), default=0))
    return [fence + tag, *value.split("\n"), fence]


def fits_a_heading(title: str) -> bool:
    return title.isprintable() and title == title.strip() and not title.endswith("#")


def _title(
    lines: Sequence[str],
    headings: list[Heading],
    sections: Mapping[Heading, str],
    first_line: int | None,
    header_title: str,
) -> tuple[str, range]:
    for heading in headings:
        if heading in sections:
            break
        # A lower heading that comes after some text is a section, and the text holds the title.
        if heading.text and (heading.level == 1 or heading.span.start == first_line):
            if header_title in ("", heading.text):
                return heading.text, heading.span
            break
    if header_title or first_line is None or any(first_line in heading.span for heading in sections):
        return header_title, range(0)
    return re.sub(r"^(?:[-*>]\s+|#+\s*)", "", lines[first_line].strip()), range(first_line, first_line + 1)


def _scan(lines: Sequence[str], body: range) -> tuple[list[Heading], int | None]:
    """The headings outside code and lists, and the first line that says something."""
    # Between two rules, prose is prose, although markdown takes the second one for an underline.
    ruled = next((lines[index] for index in body if lines[index].strip()), "").strip() == "---"
    headings, first_line = [], None
    source = _LOOSE_HEADING.sub(r"\1 ", "\n".join(lines[body.start :]))
    for token, following in pairwise([*_markdown().parse(source), None]):
        if token is None or token.level or token.map is None or token.type == "hr":
            continue
        span = range(body.start + token.map[0], body.start + token.map[1])
        if token.type == "heading_open" and following and not (ruled and token.markup == "-"):
            headings.append(Heading(span, int(token.tag[1]), " ".join(following.content.split("\n"))))
        if first_line is None and not token.content.lstrip().startswith("<!--"):
            first_line = span.start
    return headings, first_line


def _without_comments(lines: Sequence[str]) -> str:
    return re.sub(r"(?s)<!--.*?(?:-->|$)", "", "\n".join(lines)).strip().strip("-").strip()


@cache
def _markdown() -> "MarkdownIt":
    # Imported late: with a warm cache no file is parsed.
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).disable(["inline", "text_join", "reference"])
