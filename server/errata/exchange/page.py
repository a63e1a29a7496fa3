"""Another tool's markdown file: its header, be it YAML, TOML or JSON, and the lines below."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import frontmatter
from frontmatter.default_handlers import BaseHandler, JSONHandler

from errata.records.body import COLOUR_CODE
from errata.records.document import (
    DASHES,
    MAX_HEADER,
    Unreadable,
    as_lines,
    first_filled,
    is_header,
    refuse_damaged_header,
)
from errata.records.handler import HeaderHandler
from errata.records.header import Entry
from errata.records.values import margin_of, truth_of


@dataclass(frozen=True)
class Page:
    entries: Mapping[str, Entry]
    lines: tuple[str, ...]
    first_line: int

    @classmethod
    def of(cls, data: bytes, known: Collection[str]) -> "Page":
        """`known` are the format's keys, which tell a damaged header from prose."""
        lines = tuple(COLOUR_CODE.sub("", line) for line in as_lines(data).lines)
        found = _header(lines, known)
        if found is None:
            return cls({}, lines, 1)
        span, yaml = found
        loaded = HeaderHandler().load(yaml, first_line=span.start)
        return cls({key: same[-1] for key, same in loaded.items()}, lines[span.stop + 1 :], span.stop + 2)

    @property
    def body(self) -> str:
        return "\n".join(self.lines).strip()

    def text(self, key: str) -> str:
        return self.entries[key].text().strip() if key in self.entries else ""

    def word(self, key: str) -> str:
        return self.entries[key].word() if key in self.entries else ""

    def items(self, key: str, *, exact: bool = False) -> tuple[str, ...]:
        return tuple(self.entries[key].items(exact=exact)) if key in self.entries else ()

    def flag(self, key: str, *, default: bool) -> bool:
        word = self.word(key)
        if not word:
            return default
        truth = truth_of(word)
        if truth is None:
            message = f"`{word[:40]}` is neither true nor false; say which"
            raise Unreadable(self.entries[key].line_number, message)
        return truth


class _TomlHandler(BaseHandler):
    """The library's own needs a package that Python has since taken in."""

    FM_BOUNDARY = re.compile(r"^\+{3}[^\S\n]*$", re.MULTILINE)

    def load(self, fm: str) -> dict[str, Any]:
        return tomllib.loads(fm)


def _header(lines: Sequence[str], known: Collection[str]) -> tuple[range, str] | None:
    """The lines between its fences, and its keys as YAML."""
    first = first_filled(lines)
    opening = lines.index(first) if first else 0
    text = "\n".join(lines[opening:])
    fence = re.compile(rf"^(?:{margin_of(first)})?(?:{DASHES}|\.\.\.)[^\S\n]*$", re.MULTILINE)
    braces = re.compile(r"^[{}][^\S\n]*$", re.MULTILINE)
    handler = frontmatter.detect_format(text, [HeaderHandler(fence), _TomlHandler(), JSONHandler(braces)])
    try:
        header = handler.split(text)[0] if handler else None
    except ValueError:
        header = None
    if handler is None or header is None:
        refuse_damaged_header(lines, known)
        return None

    span = range(opening + 1, opening + header.count("\n"))
    if isinstance(handler, HeaderHandler):
        yaml = header[1:-1] if is_header(lines, span, known) else None
    else:
        yaml = _as_yaml(handler, header, span.start)
    if yaml and len(yaml) > MAX_HEADER:
        raise Unreadable(span.start, "the header is larger than 64 KB; move long text below it")
    return None if yaml is None else (span, yaml)


def _as_yaml(handler: BaseHandler, header: str, line: int) -> str | None:
    try:
        values = handler.load(header)
        # By way of JSON, so that TOML's dates and times are text.
        return HeaderHandler().export(json.loads(json.dumps(values, default=str)))
    except tomllib.TOMLDecodeError as error:
        raise Unreadable(line, f"the header is not TOML ({error}); correct it") from None
    except (ValueError, RecursionError):
        # A note may well open with a brace.
        return None
