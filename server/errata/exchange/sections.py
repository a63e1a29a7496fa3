"""A markdown file as sections, each with the headings above it and its blocks."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from errata.exchange import phrasing
from errata.records.body import MAX_NESTING
from errata.store.passages import negates

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:\s+\[[ xX]\](?= ))?(?:[ \t]+|$)")
_TIGHT_HEADING = re.compile(r"^(#{2,6}(?=[^\W\d])|#{1,6}(?=[\xa0\u3000]))\s?")
_ODD_BULLET = re.compile(r"^(\s*)(?:[•–·][ \t]+|[-*+]\xa0)")
_ODD_NUMBER = re.compile(r"^(\s*\d+[.)])\xa0")
_COMMENT_OR_TAG = re.compile(r"(?sm)<!--.*?(?:-->|\Z)|^\s*</?[\w-]+>\s*$")
_SUMMARY = re.compile(r"(?:<details(?: open)?>\s*)?<summary>(.{0,300}?)</summary>")
_OPENING_TAG = re.compile(r"<([a-z][\w-]{2,})>\s*")
_LONGEST_INTERRUPTION = 8
_HTML_TAGS = ("details", "summary", "div", "table", "thead", "tbody", "center", "pre", "code", "span")


@dataclass(frozen=True)
class Chunk:
    kind: Literal["paragraph", "bullets", "numbers", "code"]
    """A table counts as code."""
    line: int
    text: str
    """As typed. That of a list's item is without its bullet."""
    items: tuple["Chunk", ...] = ()


@dataclass
class Section:
    line: int
    headings: tuple[str, ...]
    """From the outermost to its own, without the file's title."""
    title: str
    """The file's, if it has one."""
    blocks: list[Chunk] = field(default_factory=list)


def sections(typed: Sequence[str]) -> list[Section]:
    lines = _as_meant([line.rstrip() for line in typed])
    nodes = _parse(lines).children
    levels = [node.tag for node in nodes if node.type == "heading"]
    has_title = levels[:1] == ["h1"] and levels.count("h1") == 1

    found, title = [Section(0, (), "")], ""
    headings: dict[float, str] = {}
    for node in nodes:
        if node.type != "heading":
            for block in _blocks(node, lines):
                _append(found[-1].blocks, block)
            continue
        level, words = int(node.tag[1]), bare(node.children[0].content)
        open_levels = list(headings)
        headings = {above: text for above, text in headings.items() if above < level}
        if all(above <= level - 1 for above in open_levels) and (ban := _closing_ban(found[-1])):
            headings[level - 0.5] = ban
        if level == 1 and has_title and not phrasing.governs(words):
            title = words
        else:
            headings[level] = words
        found.append(Section(_span(node).start, tuple(headings.values()), title))
    return found


def bare(label: str) -> str:
    """A heading or a label as it stands before a rule."""
    return " ".join(label.replace("**", "").split()).rstrip(".:： ")


def _append(blocks: list[Chunk], block: Chunk) -> None:
    """Code or a remark between two steps ends the list for markdown, but not for its author."""
    between: list[Chunk] = []
    for earlier in reversed(blocks[-_LONGEST_INTERRUPTION:] if block.kind == "numbers" else []):
        if earlier.kind != "numbers":
            between.insert(0, earlier)
            continue
        starts_again = re.match(r"\s*[01][.)]", block.text) and any(each.kind != "code" for each in between)
        if not starts_again:
            *items, last = earlier.items
            last = replace(last, text="\n\n".join(each.text for each in (last, *between)))
            text = "\n\n".join(each.text for each in (earlier, *between, block))
            del blocks[-len(between) - 1 :]
            block = replace(earlier, text=text, items=(*items, last, *block.items))
        break
    blocks.append(block)


def _closing_ban(section: Section) -> str:
    """Last words such as `Never do the following:` speak for the subsections."""
    if section.blocks and section.blocks[-1].kind == "paragraph":
        text = section.blocks[-1].text
        if phrasing.forbids_what_follows(text) or (phrasing.is_label(text) and negates(text)):
            return bare(text)
    return ""


def _blocks(node: "SyntaxTreeNode", lines: Sequence[str]) -> list[Chunk]:
    span = _span(node)
    text = "\n".join(lines[span.start : span.stop]).rstrip()
    match node.type:
        case "bullet_list":
            return [Chunk("bullets", span.start, text, tuple(_item(item, lines) for item in node.children))]
        case "ordered_list":
            return [Chunk("numbers", span.start, text, tuple(_item(item, lines) for item in node.children))]
        case "fence" | "code_block" | "table":
            return [Chunk("code", span.start, text)]
        case "blockquote":
            text = re.sub(r"(?m)^ *> ?", "", text)
        case "html_block":
            text = _COMMENT_OR_TAG.sub("", _SUMMARY.sub(_as_label, text))
        case "hr":
            text = ""
    if not text.strip():
        return []
    return [Chunk("paragraph", span.start, text.strip())]


def _as_label(summary: re.Match[str]) -> str:
    """The line that a folded part shows speaks for what is inside."""
    return bare(re.sub(r"</?(?:b|strong|i|em|h\d)>", "", summary[1])) + ":"


def _item(node: "SyntaxTreeNode", lines: Sequence[str]) -> Chunk:
    span = _span(node)
    first = _BULLET.sub("", lines[span.start], count=1)
    rest = textwrap.dedent("\n".join(lines[span.start + 1 : span.stop]))
    return Chunk("paragraph", span.start, f"{first}\n{rest}".strip())


def _as_meant(typed: Sequence[str]) -> list[str]:
    """The lines with the headings, bullets and labels that people mean, and that markdown takes for prose."""
    code = {index for node in _parse(typed).walk() if node.type == "fence" for index in _span(node)}
    lines = list(typed)
    in_list = False
    for index, as_typed in enumerate(typed):
        if index in code:
            continue
        line = _ODD_BULLET.sub(r"\1- ", _TIGHT_HEADING.sub(r"\1 ", as_typed))
        line = _ODD_NUMBER.sub(r"\1 ", line)
        tag = _OPENING_TAG.fullmatch(line)
        if tag and tag[1] not in _HTML_TAGS:
            # Prompts are often divided by tags, such as <never_do>.
            line = f"###### {re.sub('[_-]', ' ', tag[1])}"
        elif in_list and _is_label_between_items(line, typed[index + 1 : index + 2]):
            line = f"- {bare(line)}:"
        in_list = bool(_BULLET.match(line)) or (in_list and bool(line.strip()))
        lines[index] = line
    return lines


def _is_label_between_items(line: str, following: Sequence[str]) -> bool:
    """With no blank line above it, markdown would add it to the item before."""
    if not line.strip() or line[0].isspace() or line[0].islower() or line[0] in "#<" or _BULLET.match(line):
        return False
    if not following or not _BULLET.match(_ODD_BULLET.sub(r"\1- ", following[0])):
        return phrasing.is_label(line) and phrasing.governs(line)
    return phrasing.introduces(line)


def _parse(lines: Sequence[str]) -> "SyntaxTreeNode":
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table")
    parser.disable(["reference", "inline", "text_join"])
    return SyntaxTreeNode(parser.parse("\n".join(lines)))


def _span(node: "SyntaxTreeNode") -> range:
    if node.is_root or not node.map:
        return range(0)
    return range(*node.map)
