"""Below the header: the title, the free text and the sections, and the lines that each one takes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from errata.records.document import Document, first_filled
from errata.records.links import is_our_id
from errata.records.markdown import value_of, without_comments
from errata.records.record import canonical

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_NESTING = 128

_KOREAN_HEADINGS = {
    "what_happened": "무슨 일이 있었나",
    "user_wanted": "사용자가 진짜 원한 것",
    "solution_candidates": "해결책 후보",
    "why": "이유",
    "reason": "이유",
}
# Headings that say what kind of text follows, and not what it is about.
_LABELS = frozenset(
    ("overview", "summary", "description", "introduction", "background", "context", "details", "status")
) | {"note", "notes", "why", "rule", "problem", "decision", "tl;dr", "개요", "요약"}
# On some keyboards the space after `#` comes out as a no-break space; and people leave it out.
_LOOSE_HEADING = re.compile(r"^(#{1,6})(?:[\xa0\u3000]|(?<=##)(?=[^\W\d]))", re.MULTILINE)
# What comes along when text is copied from a terminal's log.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_MARKER = re.compile(r"[-*>]\s+|#+\s*")
_BLOCK_START = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|[#|<]|```|~~~|[-=]+\s*$)")
# What editors put above a note's first words: its tags, a picture, the mark of a callout.
_ORNAMENT = re.compile(r"\s*(?:(?:#[\w/-]++\s*+)++|!\[[^\]]*+\]\([^)]*+\)|>\s*\[!\w+\])?\s*")
_UNFINISHED = re.compile(
    r"(?i)(?:,|\b(?:e\.g\.|i\.e\.|a|an|the|and|or|of|to|in|on|at|by|for|from|with|is|are|than|if|unless))$"
)
_RESTRICTION = re.compile(
    r"(?i)(?:but|unless|except|until|only (?:after|before|if|when|once|with|on|in|for))\b"
)
# No editor wraps a line that is shorter.
_NARROWEST_WRAP = 50


@dataclass(frozen=True)
class Heading:
    span: range
    level: int
    text: str

    @property
    def name(self) -> str:
        return self.text.strip("*_:? ")


@dataclass(frozen=True)
class Body:
    title: str
    title_span: range
    texts: Mapping[str, str]
    """The value of `text`, and of each section that is present."""
    spans: Mapping[str, range]
    """The lines that hold each of these."""
    headings: Mapping[str, range]
    notes: str
    """The sections that we have no name for."""


def outline(document: Document, sections: Mapping[str, str], header_title: str = "", name: str = "") -> Body:
    """`sections` gives the heading of each. `name` is the file's, for a file that has no better title."""
    body = document.body
    typed = [COLOUR_CODE.sub("", line) for line in document.lines[body.start :]]
    visible = [
        *[None] * body.start,
        *without_comments(typed, only_blocks=_is_an_early_save(document, header_title)),
    ]
    lines = [line or "" for line in visible]

    def shown(span: range) -> list[str]:
        return [line for line in visible[span.start : span.stop] if line is not None]

    headings, first_line = _scan(lines, body)
    named = _named(headings, sections)
    title, title_span = _title(lines, headings, named, first_line, header_title, name)
    start = body.start
    if title_span:
        title, start = title.replace("\xa0", " "), title_span.stop
    dividers = []
    for heading in headings:
        # With no sections, all is text. So is a first heading that is not the title.
        if (
            sections
            and heading.span.start >= start
            and (heading in named or heading.span.start != first_line)
        ):
            dividers.append(heading)

    spans, unnamed = _divided(range(start, body.stop), dividers, named)
    notes = ["\n".join(shown(span)).strip() for span in unnamed]
    above_the_title = "\n".join(shown(range(body.start, title_span.start)))
    notes.insert(0, above_the_title.strip().strip("-").strip())
    return Body(
        title,
        title_span,
        texts={section: value_of(shown(span)) for section, span in spans.items()},
        spans=spans,
        headings={section: heading.span for heading, section in named.items()},
        notes="\n\n".join(filter(None, notes)),
    )


def headings_in(text: str) -> list[str]:
    lines = text.split("\n")
    return [heading.text for heading in _scan(lines, range(len(lines)))[0]]


def _is_an_early_save(document: Document, header_title: str) -> bool:
    """Errata 0.1 fenced a comment only if `<!--` started its line, and the text it saved must stay whole.

    It left no blank line below the header, except where the title is in there.
    """
    if not document.header or not document.body:
        return False
    id = document.lines[document.header.start].removeprefix("id: ")
    return is_our_id(id) and (bool(header_title) or document.lines[document.body.start].startswith("# "))


def _named(headings: Sequence[Heading], sections: Mapping[str, str]) -> dict[Heading, str]:
    """The first heading of each section. `# Why` at the top is a title."""
    spellings = {name: (heading, _KOREAN_HEADINGS.get(name, name)) for name, heading in sections.items()}
    named: dict[Heading, str] = {}
    for heading in headings:
        name = canonical(heading.name, spellings)
        is_a_title = heading.level == 1 and heading is headings[0]
        if name and name not in named.values() and not is_a_title:
            named[heading] = name
    return named


def _divided(
    span: range, dividers: Sequence[Heading], named: Mapping[Heading, str]
) -> tuple[dict[str, range], list[range]]:
    """The lines of the text and of each named section, and those of the other sections."""
    starts = [*(heading.span.start for heading in dividers), span.stop]
    spans = {"text": range(span.start, starts[0])}
    unnamed = []
    current: Heading | None = None
    for heading, stop in zip(dividers, starts[1:], strict=True):
        if heading in named:
            current = heading
        elif current and heading.level <= current.level:
            current = None
        if current:
            spans[named[current]] = range(current.span.stop, stop)
        else:
            unnamed.append(range(heading.span.start, stop))
    return spans, unnamed


def _title(
    lines: Sequence[str],
    headings: Sequence[Heading],
    named: Mapping[Heading, str],
    first_line: int | None,
    header_title: str,
    name: str,
) -> tuple[str, range]:
    heading = _title_heading(headings, named, first_line)
    if header_title:
        if heading and heading.text == header_title:
            return header_title, heading.span
        return header_title, range(0)
    if first_line is None:
        return "", range(0)
    if headings and headings[0].span.start == first_line and _name_says_more(name, headings, named):
        return _in_words(name), range(0)
    if heading:
        return heading.text, heading.span
    if any(first_line in section.span for section in named):
        return "", range(0)
    return _first_sentence(lines, first_line, headings)


def _title_heading(
    headings: Sequence[Heading], named: Mapping[Heading, str], first_line: int | None
) -> Heading | None:
    for heading in headings:
        if heading in named:
            break
        # A lower heading that comes after some text is a section, and the text holds the title.
        if heading.text and (heading.level == 1 or heading.span.start == first_line):
            return heading
    return None


def _name_says_more(name: str, headings: Sequence[Heading], named: Mapping[Heading, str]) -> bool:
    """A note in Obsidian has its title in its name, and opens with the heading of its first section."""
    first = headings[0]
    if " " not in _in_words(name) or any(heading.level == 1 for heading in headings[1:]):
        return False
    if first.level == 1:
        # We write `# Overview` too, but never into a file whose name has spaces.
        return " " in name and first.name.lower() in _LABELS
    if first in named or first.name.lower() in _LABELS:
        return True
    return len(name.split()) > max(len(first.text.split()), 2)


def _in_words(name: str) -> str:
    return name if " " in name else name.replace("-", " ").replace("_", " ").strip()


def _first_sentence(lines: Sequence[str], start: int, headings: Sequence[Heading]) -> tuple[str, range]:
    """The first line, with those that an editor wrapped off it."""
    stop = next((heading.span.start for heading in headings if heading.span.start > start), len(lines))
    worded = (index for index in range(start, stop) if not _ORNAMENT.fullmatch(lines[index]))
    start = next(worded, start)
    parts = [_unmarked(lines[start])]
    for line in lines[start + 1 :]:
        if not _goes_on(parts[-1], line):
            break
        parts.append(_unmarked(line))
    return " ".join(parts), range(start, start + len(parts))


def _unmarked(line: str) -> str:
    marker = _MARKER.match(line.strip())
    return line.strip()[marker.end() :] if marker else line.strip()


def _goes_on(above: str, line: str) -> bool:
    words = _unmarked(line)
    if not words or _BLOCK_START.match(line):
        return False
    if _UNFINISHED.search(above[-20:]) or _RESTRICTION.match(words):
        return True
    if above.endswith((*".!?。！？", "```")):
        return False
    return len(above) >= _NARROWEST_WRAP or not words[0].isupper()


def _scan(lines: Sequence[str], body: range) -> tuple[list[Heading], int | None]:
    """The headings outside code and lists, and the first line that says something."""
    # Between two rules, prose is prose, although markdown takes the second one for an underline.
    opens_with_a_rule = first_filled(lines[body.start :]).strip() == "---"
    headings, first_line = [], None
    source = _LOOSE_HEADING.sub(r"\1 ", "\n".join(lines[body.start :]))
    for token, following in pairwise([*_markdown().parse(source), None]):
        if token is None or token.level or token.map is None or token.type == "hr":
            continue
        span = range(body.start + token.map[0], body.start + token.map[1])
        if token.type == "heading_open" and following and not (opens_with_a_rule and token.markup == "-"):
            headings.append(Heading(span, int(token.tag[1]), following.content.replace("\n", " ")))
        if first_line is None and not token.content.lstrip().startswith("<!--"):
            first_line = span.start
    return headings, first_line


@cache
def _markdown() -> "MarkdownIt":
    # Imported late: with a warm cache no file is parsed.
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).disable(["inline", "text_join", "reference"])
