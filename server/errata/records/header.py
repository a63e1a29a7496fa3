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
from typing import Any

import yaml

MAX_DEPTH = 32

_TYPED = re.compile(r"true|false|0|-?[1-9][0-9]{0,8}")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_KEY = re.compile(r"""["']?(\w[\w ./-]{0,60}?)["']?[^\S\n]{0,40}[:：](?!//)""")
_PLAIN_KEY = re.compile(r"\s*[a-z_]+:(?:\s|$)")
_BULLET = re.compile(r"\s*(?:[-*•](?:\s+|$)|-(?=[^\W\d]))")
_COMMENT = re.compile(r"(?<!\s)\s+#(?:\s.*)?$")
_ANY_COMMENT = re.compile(r"(?:^|(?<!\s)\s+)#.*$")
_QUOTED = re.compile(r"""(?:"(.*)"|'(.*)'|“(.*)”|‘(.*)’)(?:\s+#.*)?""")
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}(?:\s+#.*)?")
_CLOSING_QUOTE = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_NULL = ("~", "null", "Null", "NULL")
# In double quotes, "C:\new" and "\bnpm\b" are valid YAML that nobody means.
_MISTAKEN_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\[abefv0NLP_]|\b[A-Za-z]:\\(?!u[0-9A-F]{4})[a-z]")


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
        """An id, a status, a date or the like. Obsidian may keep one as a list of one."""
        if (self.is_bulleted() or self.lines[0].lstrip().startswith("[")) and len(self.items()) <= 1:
            return "".join(self.items())
        return _scalar(self.lines, _ANY_COMMENT).strip()

    def comment(self, *, after_word: bool) -> str:
        """The comment on the key's line. After a list, `#api` is a tag."""
        first = self.lines[0]
        if after_word and (found := _ANY_COMMENT.search(first)) and "#" not in self.word():
            return found[0]
        return first[len(_uncommented(first)) :]

    def inner_comments(self) -> list[str]:
        """The lines of the value that are only a comment."""
        if any(re.search(r"(?:^|[:-])\s+[|>][-+]?$", line) for line in self.lines):
            return []
        return [line for line in self.lines[1:] if line.strip() and _is_blank(line)]

    def is_bulleted(self) -> bool:
        # On the key's own line, `*` is a glob and `-rf` a flag.
        if not _is_blank(self.lines[0]):
            return self.lines[0].lstrip().startswith("- ")
        return bool(_BULLET.match(next((line for line in self.lines if not _is_blank(line)), "")))

    def exact(self) -> str:
        """A pattern or a path, in which a backslash is a backslash."""
        return _scalar(self.lines, _COMMENT, exact=True)

    def items(self, *, separators: str = ",;", exact: bool = False) -> list[str]:
        """A list in any style: bullets, brackets, or one line with separators."""
        filled = [line for line in self.lines if not _is_blank(line)]
        if not filled:
            return []
        if self.is_bulleted():
            parts = [_scalar(block, _COMMENT, exact=exact) for block in _bullets(self.lines)]
        elif _BLOCK_SCALAR.fullmatch(filled[0].strip()):
            parts = self.text().splitlines() if separators else [self.text()]
        else:
            parts = _inline_items(filled, separators, exact)
        return [part for part in parts if part]

    def mappings(self) -> list[list["Entry"]] | None:
        """A list of mappings, or one without its dash; None if the value is something else."""
        found: list[list[Entry]] = []
        for block in _bullets(self.lines) if self.is_bulleted() else [self.lines]:
            text = " ".join(_uncommented(line).strip() for line in block if not _is_blank(line))
            if text.startswith(("{", "[")):
                found += map(_in_braces, _split(text[1:-1], ",") if _is_enclosed(text, "[]") else [text])
            elif text and text not in _NULL:
                found.append(entries(block, range(len(block))))
        return found if all(found) else None

    def tree(self) -> dict[str, Any] | None:
        """A nested mapping, which has to be well-formed YAML; None if the value is something else."""
        text = "\n".join((f"key:{self.lines[0]}", *(" " + _untabbed(line) for line in self.lines[1:])))
        try:
            if not _is_a_plain_tree(text):
                return None
            value = _from_node(yaml.compose(text, Loader=_LOADER))["key"]
        except (yaml.YAMLError, ValueError):
            return None
        return value if isinstance(value, dict) else None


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
        # A key that is indented by mistake is still a key, unless the one above it has opened a block.
        stray = not nested and (_indent(line) == margin + 1 or _PLAIN_KEY.match(line))
        if found and (not starts or _indent(line) <= margin or stray):
            margin, nested = _indent(line), _opens_a_block(line.lstrip()[found.end() :])
            starts.append(index)
    cut = []
    for start, stop in pairwise([*starts, span.stop]):
        end, margin = stop, _indent(lines[start])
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
        if safe and not typed and not (in_brackets and re.search(r"[^\w ./+-]", text)):
            return text
        return "'" + text.replace("'", "''") + "'"
    readable = "".join(
        char if char.isprintable() else _escaped(char) for char in json.dumps(text, ensure_ascii=False)
    )
    if _scalar((readable,), None, exact=True) == text:
        return readable
    return '"' + "".join(c if c.isprintable() and c not in '"\\' else _escaped(c) for c in text) + '"'


def _opens_a_block(value: str) -> bool:
    text = _uncommented(value).strip()
    if text.startswith(("[", "{")):
        return not text.endswith(("]", "}"))
    if text.startswith(('"', "'")):
        return not _QUOTED.fullmatch(text)
    return not text or bool(_BLOCK_SCALAR.fullmatch(text)) or text.startswith(("&", "- "))


def _escaped(char: str) -> str:
    return f"\\u{ord(char):04X}" if ord(char) < 0x10000 else f"\\U{ord(char):08X}"


def _scalar(lines: Sequence[str], comment: re.Pattern[str] | None, *, exact: bool = False) -> str:
    first = lines[0].strip()
    if _BLOCK_SCALAR.fullmatch(first):
        block = _load("\n".join((first, *(" " + _untabbed(line) for line in lines[1:]))))
        if block is not None:
            return block.rstrip("\n")
    text = " ".join(filter(None, (first, *(line.strip() for line in lines[1:] if not _is_blank(line)))))
    if found := _QUOTED.fullmatch(text):
        inner = found[found.lastindex or 0]
        if text[0] in "“‘":
            return inner
        as_typed = text[0] == '"' and (
            _MISTAKEN_ESCAPE.search(text) or (exact and re.search(r"(?<!\\)(?:\\\\)*\\[nrt]", text))
        )
        if not as_typed and (loaded := _load("\n ".join(lines).strip())) is not None:
            return loaded
        # `"npm" is not "pnpm"` merely starts and ends with a quote; `'don't'` is quoted.
        if not re.search(rf"\s{text[0]}|{text[0]}\s", inner):
            return inner
    text = comment.sub("", text) if comment else text
    return "" if text in _NULL else text


def _inline_items(lines: Sequence[str], separators: str, exact: bool) -> list[str]:
    bare = [_uncommented(line).strip() for line in lines]
    text = " ".join(bare)
    if _is_enclosed(text, "[]") and not re.fullmatch(r"\[\[[^\[\]]*\]\]", text):
        text, separators = text[1:-1], ","
    elif not separators:
        return [_scalar(lines, _COMMENT, exact=exact)]
    elif _QUOTED.fullmatch(text) and len(_split(text, separators)) == 1:
        # Cursor's rules write a whole list inside one pair of quotes.
        inner = _scalar((text,), None, exact=exact)
        return _split(inner, separators) if exact else [inner]
    else:
        text = separators[0].join(bare)
    return [_scalar((part,), None, exact=exact) for part in _split(text, separators)]


def _in_braces(text: str) -> list[Entry]:
    """The entries of `{key: value, ...}`, or none if it is anything else."""
    parts = _split(text[1:-1], ",") if _is_enclosed(text, "{}") else []
    found = entries(parts, range(len(parts)))
    return found if len(found) == len(parts) else []


def _outside_quotes(text: str) -> Iterator[tuple[int, str, int]]:
    """Each character, with its position and the number of brackets around it."""
    depth, quote, may_open, escaped = 0, "", True, False
    # A lone parenthesis, as in `[print(, x]`, is text.
    opening, closing = ("{[(", "}])") if text.count("(") == text.count(")") else ("{[", "}]")
    for index, char in enumerate(text):
        if quote:
            if char == quote and not escaped:
                # `''` closes the quotes and opens them again.
                quote, may_open = "", text.startswith("''", index)
            escaped = quote == '"' and char == "\\" and not escaped
        elif may_open and char in _CLOSING_QUOTE:
            quote = _CLOSING_QUOTE[char]
        else:
            depth = max(depth - (char in closing), 0)
            yield index, char, depth
            depth += char in opening
            may_open = char in "[{,;:，；" or (may_open and char.isspace())


def _split(text: str, separators: str) -> list[str]:
    """Split outside braces, brackets and quotes, so that `*.{ts,tsx}` stays whole."""
    cuts = [
        index
        for index, char, depth in _outside_quotes(text)
        if depth == 0 and unicodedata.normalize("NFKC", char) in separators
    ]
    return [part for a, b in pairwise([-1, *cuts, len(text)]) if (part := text[a + 1 : b].strip())]


def _is_enclosed(text: str, pair: str) -> bool:
    """Whether the first bracket is closed by the last, unlike in `[lang]/[id]`."""
    if text[:1] + text[-1:] != pair:
        return False
    return all(depth or index in (0, len(text) - 1) for index, _, depth in _outside_quotes(text))


def _uncommented(line: str) -> str:
    for index, char, _ in _outside_quotes(line) if "#" in line else ():
        if char == "#" and line[index - 1 : index + 2].strip() == "#" and index:
            return line[:index].rstrip()
    return line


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


def _is_a_plain_tree(text: str) -> bool:
    """Aliases and deep nesting let a few lines take all the memory, or the whole stack."""
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            return False
    return True


def _from_node(node: Any) -> Any:
    """Only `true`, `false` and whole numbers are anything but text."""
    if isinstance(node, yaml.MappingNode):
        return {str(_from_node(key)): _from_node(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_from_node(item) for item in node.value]
    if isinstance(node, yaml.ScalarNode) and not node.style and _TYPED.fullmatch(node.value):
        return json.loads(node.value)
    return node.value


def _load(text: str) -> str | None:
    """One YAML scalar. Anything else ends the parse, so no alias, tag or nesting is ever followed."""
    values = []
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            if isinstance(event, yaml.ScalarEvent):
                values.append(str(event.value))
            elif isinstance(event, yaml.NodeEvent):
                return None
    except (yaml.YAMLError, ValueError):
        return None
    return values[0] if len(values) == 1 else None
