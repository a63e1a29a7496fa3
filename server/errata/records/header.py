"""A header as people type it: YAML where it is YAML, and the text as typed where it is not.

One YAML error would lose the whole record, and YAML silently rewrites `007`, `no` and `fix issue #12`.
So the header is cut at its keys, and each value is read in the shape that its key calls for.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import yaml

MAX_NESTING = 20

Value: TypeAlias = "str | list[Value] | dict[str, Value]"

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_KEY = re.compile(r"""["']?(\w[\w ./-]{0,60}?)["']?[^\S\n]{0,40}[:：](?!//)""")
_BULLET = re.compile(r"\s*(?:[-*•](?:\s+|$)|-(?=[^\W\d]))")
_COMMENT = re.compile(r"(?<!\s)\s+#(?:\s.*)?$")
_ANY_COMMENT = re.compile(r"(?:^|(?<!\s)\s+)#.*$")
_QUOTED = re.compile(r"""(?:"(.*)"|'(.*)'|“(.*)”|‘(.*)’)(?:\s+#.*)?""")
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}(?:\s+#.*)?")
_NULL = ("~", "null", "Null", "NULL")
# In double quotes, "C:\new" and "\bnpm\b" are valid YAML that nobody means.
_MISTAKEN_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\[abefv0NLP_]|\b[A-Za-z]:\\[a-z]")


@dataclass(frozen=True)
class Entry:
    """One key and the lines of its value. The first of them is what follows the colon."""

    key: str
    span: range
    lines: tuple[str, ...]

    def text(self) -> str:
        """Free text, in which ` #` starts no comment."""
        return _scalar(self.lines, None)

    def word(self) -> str:
        """An id, a status, a date or the like."""
        return _scalar(self.lines, _ANY_COMMENT).strip()

    def comment(self) -> str:
        """The comment that follows a word on its line."""
        found = _ANY_COMMENT.search(self.lines[0])
        return found[0] if found and "#" not in self.word() else ""

    def exact(self) -> str:
        """A pattern or a path, in which a backslash is a backslash."""
        return _scalar(self.lines, _COMMENT, exact=True)

    def items(self, *, separators: str = ",;", exact: bool = False) -> list[str]:
        """A list in any style: bullets, brackets, or one line with separators."""
        filled = [line for line in self.lines if not _is_blank(line)]
        if not filled:
            return []
        if _BULLET.match(filled[0]):
            parts = [_scalar(block, _COMMENT, exact=exact) for block in _bullets(self.lines)]
        elif _BLOCK_SCALAR.fullmatch(filled[0].strip()):
            parts = self.text().splitlines() if separators else [self.text()]
        else:
            parts = _inline_items(filled, separators, exact)
        return [part for part in parts if part]

    def mappings(self) -> list[list["Entry"] | dict[str, Value]] | None:
        """A list of mappings, or one without its dash; None if the value is something else."""
        filled = [line for line in self.lines if not _is_blank(line)]
        if not filled or self.word() in ("", "[]"):
            return []
        found: list[list[Entry] | dict[str, Value]] = []
        for block in _bullets(self.lines) if _BULLET.match(filled[0]) else [self.lines]:
            if "".join(block).lstrip().startswith(("{", "[")):
                loaded = _load("\n ".join(block))
                for item in loaded if isinstance(loaded, list) else [loaded]:
                    if not isinstance(item, dict):
                        return None
                    found.append(item)
            elif inner := entries(block, range(len(block))):
                found.append(inner)
            else:
                return None
        return found


def key_of(line: str) -> str | None:
    """The key with which the line starts, in our spelling."""
    found = _KEY.match(line)
    return re.sub(r"[ -]", "_", found[1].strip().lower()) if found else None


def entries(lines: Sequence[str], span: range) -> list[Entry]:
    """Cut the lines at each key that is not part of the value above it."""
    starts: list[int] = []
    margin, nested = 0, False
    for index in span:
        line = lines[index]
        found = _KEY.match(line.lstrip())
        # A key after a stray space is still a key, unless the one above it has opened a block.
        if found and (not starts or _indent(line) <= margin or (not nested and _indent(line) == margin + 1)):
            margin = min(margin, _indent(line)) if starts else _indent(line)
            rest = line.lstrip()[found.end() :].strip()
            nested = not rest or rest[0] in "|>[{#&\"'"
            starts.append(index)
    cut = []
    for start, stop in pairwise([*starts, span.stop]):
        end = stop
        while end > start + 1 and _is_blank(lines[end - 1]) and _indent(lines[end - 1]) <= margin:
            end -= 1
        first = lines[start].lstrip()
        value = (_KEY.sub("", first, count=1), *lines[start + 1 : end])
        cut.append(Entry(key_of(first) or "", range(start, end), value))
    return cut


def quoted(text: str, *, in_brackets: bool = False) -> str:
    """The plainest spelling that both this reader and any YAML reader take for `text`."""
    if text.isprintable():
        safe = re.fullmatch(r"[^\W_][^#]*", text) and not re.search(r":(\s|$)|\s$", text)
        typed = re.fullmatch(r"(?i)y|n|yes|no|on|off|true|false|null|\d[\w:.+-]*", text)
        if safe and not typed and not (in_brackets and re.search(r"[,;:?\[\]{}]", text)):
            return text
        return "'" + text.replace("'", "''") + "'"
    readable = "".join(
        char if char.isprintable() else _escaped(char) for char in json.dumps(text, ensure_ascii=False)
    )
    if _scalar((readable,), None, exact=True) == text:
        return readable
    return '"' + "".join(c if c.isprintable() and c not in '"\\' else _escaped(c) for c in text) + '"'


def _escaped(char: str) -> str:
    return f"\\u{ord(char):04X}" if ord(char) < 0x10000 else f"\\U{ord(char):08X}"


def _scalar(lines: Sequence[str], comment: re.Pattern[str] | None, *, exact: bool = False) -> str:
    first = lines[0].strip()
    if _BLOCK_SCALAR.fullmatch(first):
        block = _load("\n".join((first, *(" " + _untabbed(line) for line in lines[1:]))))
        if isinstance(block, str):
            return block.rstrip("\n")
    text = " ".join(filter(None, (first, *(line.strip() for line in lines[1:] if not _is_blank(line)))))
    if found := _QUOTED.fullmatch(text):
        inner = found[found.lastindex or 0]
        if text[0] in "“‘":
            return inner
        as_typed = text[0] == '"' and (
            _MISTAKEN_ESCAPE.search(text) or (exact and re.search(r"(?<!\\)(?:\\\\)*\\[nrt]", text))
        )
        if not as_typed and isinstance(loaded := _load(text), str):
            return loaded
        # `"npm" is not "pnpm"` merely starts and ends with a quote; `'don't'` is quoted.
        if not re.search(rf"\s{text[0]}|{text[0]}\s", inner):
            return inner
    text = comment.sub("", text) if comment else text
    return "" if text in _NULL else text


def _inline_items(lines: Sequence[str], separators: str, exact: bool) -> list[str]:
    text = " ".join(_COMMENT.sub("", line).strip() for line in lines)
    whole = " ".join(line.strip() for line in lines)
    if whole.startswith("[") and not whole.startswith("[["):
        loaded = None if "\\" in whole and '"' in whole else _load("\n ".join(lines))
        if isinstance(loaded, list) and all(isinstance(item, str) for item in loaded):
            return [item for item in loaded if isinstance(item, str) and item not in _NULL]
    if text.startswith("[") and text.endswith("]") and not re.match(r"\[\[[^\[]", text):
        text, separators = text[1:-1], ","
    elif _QUOTED.fullmatch(text) and len(parts := list(_split(text, separators))) == 1:
        # Cursor's rules write a whole list inside one pair of quotes.
        inner = _scalar(parts, None, exact=exact)
        return [part.strip() for part in _split(inner, separators)] if exact and separators else [inner]
    elif len(lines) > 1 and separators:
        text = separators[0].join(_COMMENT.sub("", line).strip() for line in lines)
    elif not separators:
        return [_scalar(lines, _COMMENT, exact=exact)]
    return [_scalar((part,), None, exact=exact) for part in _split(text, separators)]


def _split(text: str, separators: str) -> Iterator[str]:
    """Split outside braces, brackets and quotes, so that `*.{ts,tsx}` stays whole."""
    start, depth, quote, fresh = 0, 0, "", True
    for index, char in enumerate(text):
        if quote:
            quote = "" if char == quote else quote
        elif fresh and char in "\"'“‘":
            quote = {"“": "”", "‘": "’"}.get(char, char)
        elif char in "{[(":
            depth += 1
        elif char in "}])":
            depth = max(depth - 1, 0)
        elif depth == 0 and unicodedata.normalize("NFKC", char) in separators:
            yield text[start:index]
            start, fresh = index + 1, True
            continue
        fresh = fresh and char.isspace()
    yield text[start:]


def _bullets(lines: Sequence[str]) -> list[list[str]]:
    """The lines of each item, its dash replaced by a space so that what follows stays aligned."""
    blocks: list[list[str]] = []
    margin, opened = None, False
    for line in map(_untabbed, lines):
        bullet = _BULLET.match(line)
        if bullet and (margin is None or _indent(line) <= margin or not opened):
            margin = _indent(line)
            blocks.append([" " * bullet.end() + line[bullet.end() :]])
            rest = line[bullet.end() :].strip()
            opened = not rest or bool(key_of(rest) or _BLOCK_SCALAR.fullmatch(rest))
        elif blocks:
            blocks[-1].append(line)
    return blocks


def _untabbed(line: str) -> str:
    return " " * _indent(line) + line.lstrip()


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _is_blank(line: str) -> bool:
    return bool(re.match(r"\s*(?:$|#(?:\s|$))|#", line))


def _load(text: str) -> "Value | None":
    """Real YAML, with every scalar a string. Built from events, so that no tag or alias is followed."""
    stack: list[list[Value]] = [[]]
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            if isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None) or len(stack) > MAX_NESTING:
                return None
            if isinstance(event, yaml.ScalarEvent):
                stack[-1].append(event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                stack.append([])
            elif isinstance(event, yaml.SequenceEndEvent):
                items = stack.pop()
                stack[-1].append(items)
            elif isinstance(event, yaml.MappingEndEvent):
                items = stack.pop()
                stack[-1].append({str(k).lower(): v for k, v in zip(items[::2], items[1::2], strict=True)})
    except (yaml.YAMLError, ValueError):
        return None
    return stack[0][0] if len(stack[0]) == 1 else None
