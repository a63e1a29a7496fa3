"""One value of a header, as people type it: its quotes, brackets, separators and comments."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

NULL = ("~", "null", "Null", "NULL")
BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}(?:\s+#.*)?")
QUOTED = re.compile(r"""(?:"(.*)"|'(.*)'|“(.*)”|‘(.*)’)(?:\s+#.*)?""")
# In a list or a pattern, `#api` is text and only `# api` is a comment. After a single word, both are.
SPACED_COMMENT = re.compile(r"(?<!\s)\s+#(?:\s.*)?$")
ANY_COMMENT = re.compile(r"(?:^|(?<!\s)\s+)#.*$")

_BLANK_OR_COMMENT = re.compile(r"\s*(?:$|#(?:\s|$))|#")
_CLOSING_QUOTE = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_WIKI_LINK = re.compile(r"\[\[[^\[\]]*\]\]")
# In double quotes, "C:\new" and "\bnpm\b" are valid YAML that nobody means.
_MISTAKEN_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\[abefv0NLP_]|\b[A-Za-z]:\\(?!u[0-9A-F]{4})[a-z]")
_WHITE_SPACE_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\[nrt]")


def truth_of(word: str) -> bool | None:
    """None if the word is neither true nor false."""
    word = word.strip().lower()
    if word in ("true", "yes", "y", "on", "1"):
        return True
    return False if word in ("false", "no", "n", "off", "0", "") else None


def scalar(lines: Sequence[str], comment: re.Pattern[str] | None = None, *, exact: bool = False) -> str:
    """The text that the lines spell. `exact` is for patterns and paths, where `\\n` is no line break."""
    first, *rest = lines
    if BLOCK_SCALAR.fullmatch(first.strip()):
        block = _yaml_scalar([first.strip(), *map(untabbed, rest)])
        if block is not None:
            return block.rstrip("\n")
    parts = [first.strip(), *(line.strip() for line in rest if not says_nothing(line))]
    text = " ".join(parts).strip()
    unquoted = _unquoted(text, lines, exact)
    if unquoted is not None:
        return unquoted
    if comment:
        text = comment.sub("", text)
    return "" if text in NULL else text


def inline_items(lines: Sequence[str], separators: str, exact: bool) -> list[str]:
    """The items of a list that has no bullets."""
    bare = [uncommented(line).strip() for line in lines]
    text = " ".join(bare)
    if is_enclosed(text, "[]") and not _WIKI_LINK.fullmatch(text):
        parts = split_items(text[1:-1], ",")
    elif not separators:
        return [scalar(lines, SPACED_COMMENT, exact=exact)]
    elif QUOTED.fullmatch(text) and len(split_items(text, separators)) == 1:
        inner = scalar([text], exact=exact)
        # Cursor's rules write a whole list of globs inside one pair of quotes.
        return split_items(inner, separators) if exact else [inner]
    else:
        parts = split_items(separators[0].join(bare), separators)
    return [scalar([part], exact=exact) for part in parts]


def split_items(text: str, separators: str) -> list[str]:
    """Split outside braces, brackets and quotes, so that `*.{ts,tsx}` stays whole."""
    cuts = [-1]
    for position, char, depth in _outside_quotes(text):
        if depth == 0 and unicodedata.normalize("NFKC", char) in separators:
            cuts.append(position)
    cuts.append(len(text))
    parts = (text[before + 1 : after].strip() for before, after in pairwise(cuts))
    return [part for part in parts if part]


def is_enclosed(text: str, brackets: str) -> bool:
    """Whether the first bracket is closed by the last, unlike in `[lang]/[id]`."""
    if text[:1] + text[-1:] != brackets:
        return False
    ends = (0, len(text) - 1)
    return all(each.depth > 0 or each.position in ends for each in _outside_quotes(text))


def uncommented(line: str) -> str:
    if "#" not in line:
        return line
    for position, char, _ in _outside_quotes(line):
        stands_alone = position > 0 and line[position - 1 : position + 2].strip() == "#"
        if char == "#" and stands_alone:
            return line[:position].rstrip()
    return line


def says_nothing(line: str) -> bool:
    """Whether the line is blank, or only a comment."""
    return bool(_BLANK_OR_COMMENT.match(line))


def margin_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def indent(line: str) -> int:
    return len(margin_of(line).expandtabs(4))


def untabbed(line: str) -> str:
    return " " * indent(line) + line.lstrip()


def _unquoted(text: str, lines: Sequence[str], exact: bool) -> str | None:
    """What stands between the quotes; None if the text is not in quotes."""
    found = QUOTED.fullmatch(text)
    if not found:
        return None
    quote, inner = text[0], found[found.lastindex or 0]
    if quote in "“‘":
        return inner
    if not (quote == '"' and _has_literal_backslashes(text, exact)):
        loaded = _yaml_scalar(lines)
        if loaded is not None:
            return loaded
    # `"npm" is not "pnpm"` merely starts and ends with a quote; `'don't'` is quoted.
    if re.search(rf"\s{quote}|{quote}\s", inner):
        return None
    return inner


def _has_literal_backslashes(text: str, exact: bool) -> bool:
    return bool(_MISTAKEN_ESCAPE.search(text) or (exact and _WHITE_SPACE_ESCAPE.search(text)))


def _yaml_scalar(lines: Sequence[str]) -> str | None:
    # Imported late: with a warm cache no file is parsed.
    from errata.records.strict_yaml import load_scalar

    return load_scalar("\n ".join(lines).lstrip())


class _Character(NamedTuple):
    position: int
    char: str
    depth: int
    """The number of brackets around it."""


def _outside_quotes(text: str) -> Iterator[_Character]:
    opening, closing = "{[", "}]"
    # A lone parenthesis, as in `[print(, x]`, is text.
    if text.count("(") == text.count(")"):
        opening, closing = "{[(", "}])"
    position, depth, starts_an_item = 0, 0, True
    while position < len(text):
        char = text[position]
        # An apostrophe within an item opens no quotes.
        if starts_an_item and char in _CLOSING_QUOTE:
            position = _after_quotes(text, position)
            starts_an_item = False
            continue
        if char in closing and depth > 0:
            depth -= 1
        yield _Character(position, char, depth)
        if char in opening:
            depth += 1
        if not char.isspace():
            starts_an_item = char in "[{,;:，；"
        position += 1


def _after_quotes(text: str, start: int) -> int:
    quote = _CLOSING_QUOTE[text[start]]
    escape = {'"': "\\", "'": "''"}.get(quote)
    position = start + 1
    while position < len(text):
        if escape and text.startswith(escape, position):
            position += 2
        elif text[position] == quote:
            return position + 1
        else:
            position += 1
    return position
