"""Text in a markdown file: written so that it reads back exactly, also after Prettier or mdformat."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import partial

from errata.records.document import CONFLICT_MARKER

# What git, an editor, a formatter or our own reader would alter or misread, even inside a fence.
_FRAGILE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\x85\u2028\u2029\ufeff]|[^\S\n]$|\A\n|\n\Z", re.MULTILINE)
_VERBATIM = re.compile(r"(`{3,})verbatim( json)?\s*")

# Markup that formatters leave as it is: a code span, a bold phrase, a simple link, a word in brackets.
_SETTLED_MARKUP = re.compile(
    r"(?<![`\\])`[^`\s](?:[^`]*[^`\s])?`(?!`)"
    r"|(?<!\S)\*\*[^\W_][\w ,'-]*?(?<=[^\W_])\*\*(?=[\s.,:;]|$)"
    r"|(?<![^\s(=:\"'])\[[^\W_][^\W_ ]*(?: [^\W_]+)*\](?:\([\w./#:-]+\)|(?![(\[:]))"
)
_UNSETTLED_MARKUP = re.compile(
    r"[`*\\\[\]|]|(?<![^\W_])_|_(?![^\W_])|<(?! )|&#?\w+;|~.*~|\$.*\$|%%|\{[{%]|  |[\u3000\xa0]"
)
_BLOCK_START = re.compile(r"[-+=#>:~<]|\d+[.)](?: |$)")
# As plain text, it would be reported as a line that has strayed from the header.
_LIKE_A_SETTING = re.compile(r"(?i)\W*[a-z]+\W? ?[:=]\W*(?:true|yes|archived|\d{4}-\d\d?-\d\d?)\W*")

# Each branch runs to the end of the text if it is not closed, so that no text is searched twice.
_CODE_OR_COMMENT = re.compile(
    r"^[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|`[^`\n]*`"
    r"|<!--.*?(?:(?P<html>-->)|\Z)"
    r"|(?<!\S)%%.*?(?:(?P<obsidian>%%)(?!\S)|\Z)",
    re.MULTILINE | re.DOTALL,
)
_NOTHING_BUT_A_MARKER = re.compile(r"\s*(?:[-*+>]|\d+[.)])?\s*")
# Files that hold it are refused, so it can mark where a comment was.
_GAP = "\0"


def lines_of(value: str) -> list[str]:
    """The lines that `value_of` reads back as exactly `value`."""
    tag = "verbatim"
    if _FRAGILE.search(value) or CONFLICT_MARKER.search(value):
        tag, value = "verbatim json", json.dumps(value, ensure_ascii=False)
        value = _FRAGILE.sub(lambda found: json.dumps(found[0])[1:-1], value)
    elif all(_is_a_plain_block(block.split("\n")) for block in value.split("\n\n")) and not _joins_lists(
        value
    ):
        return value.split("\n")
    fence = "`" * max(3, _longest_backticks(value) + 1)
    return [fence + tag, *value.split("\n"), fence]


def value_of(lines: Sequence[str]) -> str:
    """The text of a section, without the fence that protected it."""
    text = "\n".join(lines).strip()
    first, _, rest = text.partition("\n")
    inner, _, last = rest.rpartition("\n")
    fence = _VERBATIM.fullmatch(first)
    if not fence or last != fence[1] or fence[1] in inner:
        return text
    if fence[2] and inner.startswith('"'):
        return _from_json(inner)
    return inner


def is_plain(line: str) -> bool:
    """Whether a heading, an item or a paragraph can hold the line as it is."""
    if not line or not line.isprintable() or line != line.strip() or line.endswith("#"):
        return False
    return not (_BLOCK_START.match(line) or _UNSETTLED_MARKUP.search(_SETTLED_MARKUP.sub("'", line)))


def inline(text: str) -> str:
    """Anyone's text as part of a line that is only read by people: as it is, or else as code."""
    line = " ".join(text.split())
    if not line or is_plain(line):
        return line
    return "`" + line.replace("`", "'") + "`"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligned as Prettier aligns it. The first row is the heading."""
    cells = [[inline(cell.replace("|", "¦")) for cell in row] for row in rows]
    widths = [max(3, *map(_width, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = []
    for row in cells:
        padded = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        lines.append(f"| {' | '.join(padded)} |")
    return lines


def without_comments(lines: Sequence[str], *, only_blocks: bool = False) -> list[str | None]:
    """Each line without its `<!-- -->` and `%% %%`; None for a line that was nothing else.

    One in the middle of a sentence stays, as in code: the sentence may be about comments.
    With `only_blocks`, all stay but a `<!-- -->` that starts its line.
    """
    text = "\n".join(lines)
    if "<!--" not in text and "%%" not in text:
        return list(lines)
    kept: list[str | None] = []
    for line in _CODE_OR_COMMENT.sub(partial(_gap_if_comment, only_blocks), text).split("\n"):
        rest = line.replace(_GAP, "")
        if _GAP not in line:
            kept.append(line)
        elif _NOTHING_BUT_A_MARKER.fullmatch(rest):
            kept.append(None)
        else:
            kept.append(line.replace(f"{_GAP} ", "").replace(_GAP, "").rstrip())
    return kept


def _gap_if_comment(only_blocks: bool, found: re.Match[str]) -> str:
    if not (found["html"] or found["obsidian"]):
        return found[0]
    # Only a little of each side is looked at, since a line may be long and hold many comments.
    before = found.string[max(found.start() - 20, 0) : found.start()].rpartition("\n")[2]
    after = found.string[found.end() : found.end() + 20].partition("\n")[0]
    if only_blocks and (before or not found["html"]):
        return found[0]
    if _NOTHING_BUT_A_MARKER.fullmatch(before) or not after.strip():
        return "\n".join([_GAP] * (found[0].count("\n") + 1))
    return found[0]


def _is_a_plain_block(lines: Sequence[str]) -> bool:
    """A paragraph, or a flat list of bullets. Numbered items are not plain: mdformat numbers each 1."""
    if any(_LIKE_A_SETTING.fullmatch(line[:200]) for line in lines):
        return False
    if all(line.startswith("- ") for line in lines):
        return all(is_plain(line[2:]) for line in lines)
    return all(map(is_plain, lines)) and not _UNSETTLED_MARKUP.search(
        _SETTLED_MARKUP.sub("'", " ".join(lines))
    )


def _joins_lists(value: str) -> bool:
    """Two lists with a blank line between them are one list, which a formatter spaces anew."""
    return bool(re.search(r"^- .*\n\n- ", value, re.MULTILINE))


def _from_json(inner: str) -> str:
    try:
        decoded = str(json.loads(inner))
        decoded.encode()
    except ValueError:
        return inner
    return decoded


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.combining(char) > 0 for char in text)
