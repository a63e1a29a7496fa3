"""An instruction file as its separate rules, each with the headings above it."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from errata.exchange import block
from errata.exchange.source import Item, Page, Remark, titled
from errata.records.body import MAX_NESTING
from errata.records.record import Record, plain

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:\s+\[[ xX]\](?= ))?[ \t]*")
_LOOSE = re.compile(r"^(?:(#{2,6})(?=[^\W\d])|(#{1,6})[\xa0\u3000]|(\s*)[•–·][ \t]+|(\s*)[-*+]\xa0)")
_INCLUDE = re.compile(r"@[\w~./-]*[./][\w./-]+")
_BOILERPLATE = re.compile(r"This file provides guidance to [^\n]*repository\.?")
_SEQUEL = re.compile(r"(?i)\W*(?:why|reason|because|(?:for )?example|e\.g|good|bad|instead|how to apply)\b")
_STEPS = re.compile(
    r"(?i)\b(?:steps?|workflow|process|procedure|set ?up|releas\w+|deploy\w*|order|how to)\b|^to "
)
_SAYS_NOTHING = re.compile(
    r"(?i)(?:\W*\b(?:project|general|important|key|core|my|our|rules?|guidelines?|instructions?|conventions?"
    r"|notes?|preferences|claude|agents|md)\b)*\W*"
)
# As a file's title, only these change what the rules below it mean.
_GOVERNS = re.compile(r"(?i)\b(?:never|not|don.?ts?|avoid|forbidden|banned|when|if|before|after)\b|금지")


@dataclass(frozen=True)
class _Piece:
    line: int
    trail: tuple[str, ...]
    label: str
    """What must be said with it: below `Never`, the words `use var` mean their opposite."""
    text: str
    is_prose: bool = True


def rules(page: Page, pattern: Record) -> Iterator[Item | Remark]:
    """Each is a copy of `pattern` with its own words."""
    lines = list(page.lines)
    for index in block.find(lines) or ():
        lines[index] = ""
    for piece in _pieces(lines):
        line = page.first_line + piece.line
        if all(map(_INCLUDE.fullmatch, piece.text.split())):
            yield Remark(line, f"`{piece.text}` is not followed; import that file with --from instructions")
            continue
        bare, text = titled(piece.text) if piece.is_prose else ("", piece.text)
        title = f"{piece.label}: {bare}" if piece.label and bare else bare or piece.label
        record = replace(
            pattern,
            kind="rule" if piece.is_prose or pattern.always else "context",
            title=title or next(iter(piece.trail[-1:]), "") or titled(text.strip("`~| \n"))[0][:80],
            text=textwrap.dedent(text).strip(),
            when=(*pattern.when, *([" > ".join(piece.trail)] if piece.trail else [])),
        )
        identity = "\n".join((*record.paths, plain(record.title), plain(record.text)))
        yield Item(record, identity, line, bare_title="" if _GOVERNS.search(piece.label) else bare)


def _pieces(typed: list[str]) -> list[_Piece]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable("reference")
    parser.disable(["inline", "text_join"])
    fences = (token.map for token in parser.parse("\n".join(typed)) if token.type == "fence" and token.map)
    code = {index for span in fences for index in range(*span)}
    lines = [line if index in code else _tightened(line) for index, line in enumerate(typed)]
    nodes = SyntaxTreeNode(parser.parse("\n".join(lines))).children
    splitter = _Splitter(lines, [node.tag for node in nodes if node.type == "heading"])
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        splitter.take(node, following.type if following else "")
    return splitter.pieces


def _tightened(line: str) -> str:
    """Headings and bullets that people mean, and that markdown takes for prose."""
    if not (found := _LOOSE.match(line)):
        return line
    start = found[1] or found[2] or f"{found[3] or found[4] or ''}-"
    return f"{start} {line[found.end() :]}"


class _Splitter:
    def __init__(self, lines: list[str], heading_tags: list[str]) -> None:
        self.pieces: list[_Piece] = []
        self._lines = lines
        self._is_plain = not heading_tags
        self._has_title = heading_tags[:1] == ["h1"] and heading_tags.count("h1") == 1
        self._headings: dict[int, str] = {}
        self._lead = ""
        self._can_continue = False

    def take(self, node: "SyntaxTreeNode", following: str) -> None:
        line, text = self._span(node)
        if node.type == "heading":
            level = int(node.tag[1])
            self._headings = {above: words for above, words in self._headings.items() if above < level}
            self._headings[level] = _bare(node.children[0].content)
            self._lead, self._can_continue = "", False
        elif node.type.endswith("_list"):
            self._list(node)
            self._lead = ""
        elif node.type == "paragraph":
            self._paragraph(line, text, following)
        elif node.type == "blockquote":
            self._add(line, re.sub(r"(?m)^ *> ?", "", text))
        elif node.type == "html_block":
            self._add(line, re.sub(r"(?sm)<!--.*?(?:-->|\Z)|^\s*</?[\w-]+>\s*$", "", text))
        elif node.type != "hr":
            self._continue(line, text, is_prose=False)

    def _paragraph(self, line: int, text: str, following: str) -> None:
        is_label = text.rstrip("*_ ").endswith((":", "：")) or re.fullmatch(r"\*\*[^*.]+\*\*", text)
        rows = [row.strip() for row in text.split("\n")]
        if following.endswith("_list") and is_label:
            self._lead = _bare(text)
        elif _SEQUEL.match(text):
            self._continue(line, text, is_prose=True)
        elif self._is_plain and _one_rule_a_line(rows):
            for offset, row in enumerate(rows):
                self._add(line + offset, row)
        elif not _BOILERPLATE.fullmatch(text):
            self._add(line, text)

    def _list(self, node: "SyntaxTreeNode") -> None:
        if node.type == "ordered_list" and _STEPS.search(self._label()):
            self._add(*self._span(node), is_prose=False)
            return
        for item in node.children:
            line, text = self._span(item)
            first, _, rest = text.partition("\n")
            self._add(line, f"{_BULLET.sub('', first, count=1)}\n{textwrap.dedent(rest)}")

    def _continue(self, line: int, text: str, *, is_prose: bool) -> None:
        if self._can_continue:
            self.pieces[-1] = replace(self.pieces[-1], text=f"{self.pieces[-1].text}\n\n{text}")
        else:
            self._add(line, text, is_prose=is_prose)

    def _add(self, line: int, text: str, *, is_prose: bool = True) -> None:
        if text := text.strip():
            trail = tuple(words for words in self._headings.values() if not _SAYS_NOTHING.fullmatch(words))
            is_prose &= not text.startswith(("```", "~~~"))
            self.pieces.append(_Piece(line, trail, self._label(), text, is_prose))
            self._can_continue = True

    def _label(self) -> str:
        headings = (
            words
            for level, words in self._headings.items()
            if level > 1 or not self._has_title or _GOVERNS.search(words)
        )
        return ": ".join(words for words in (*headings, self._lead) if not _SAYS_NOTHING.fullmatch(words))

    def _span(self, node: "SyntaxTreeNode") -> tuple[int, str]:
        start, stop = node.map or (0, 0)
        return start, "\n".join(self._lines[start:stop]).rstrip()


def _bare(label: str) -> str:
    return " ".join(label.replace("**", "").split()).rstrip(":： ")


def _one_rule_a_line(rows: list[str]) -> bool:
    """Unlike in a wrapped paragraph, no line goes on in the next."""
    stops = {row.endswith((".", "!", "。")) for row in rows}
    return len(stops) == 1 and not any(row[:1].islower() or row.endswith(",") for row in rows)
