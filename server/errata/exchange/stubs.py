"""Whether a file for lessons is still empty: a heading, or a form that nobody has filled in."""

import re
from collections.abc import Sequence

from errata.exchange import phrasing
from errata.exchange.sections import Chunk, Section, sections

# The names of files that get an entry for each lesson, and that open with a word about themselves.
_LOG = re.compile(r"(?i)(?:learnings?|lessons?(?:.learned)?|errors?|mistakes?|corrections?)")
_ABOUT_THE_FORM = re.compile(r"(?i)\b(?:templates?|format|definitions|legend|usage|fields)\b|yyyy|格式|模板")
_BLANK = re.compile(
    r"(?i)[\W\d_]*(?:\w[\w ]{0,30}[*_]*:[*_ ]*)?"
    r"(?:\[[^\[\]]*\]|\{\{[^{}]*\}\}|<[^<>]*>|todo|tbd|yyyy-mm-dd)?[\W_]*"
)
# As in `*No entries yet*`.
_HINT = re.compile(r"([*_])[^*_]+\1")


def is_a_stub(lines: Sequence[str], name: str) -> bool:
    """`name` is the file's, without its ending."""
    found = sections(lines)
    if _LOG.fullmatch(name):
        return not any(map(_holds_an_entry, found))
    return not any(_is_an_order(section) or any(map(_is_filled, section.blocks)) for section in found)


def _holds_an_entry(section: Section) -> bool:
    if any(map(_ABOUT_THE_FORM.search, section.headings)):
        return False
    blocks = [block for block in section.blocks if block.kind != "code" and _is_filled(block)]
    if not section.headings:
        return any(block.items or phrasing.is_firm(block.text) for block in blocks)
    return bool(blocks) or _is_an_order(section)


def _is_an_order(section: Section) -> bool:
    """A heading may be all of a lesson."""
    return phrasing.is_firm(section.headings[-1] if section.headings else section.title)


def _is_filled(block: Chunk) -> bool:
    if _HINT.fullmatch(block.text):
        return False
    lines = (line.replace("[ ]", "").strip() for line in block.text.split("\n"))
    return not all(len(line) < 200 and _BLANK.fullmatch(line) for line in lines)
