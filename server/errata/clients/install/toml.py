"""TOML, changed in place by tomlkit."""

import contextlib
import difflib
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


def parse(text: str) -> Any:
    try:
        return tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        raise ValueError(error) from None


def put(text: str, path: Sequence[str | int], value: Any) -> str:
    # tomlkit would put a new table between the next one and the comment above that.
    if isinstance(value, dict):
        appended = _with_table(text, path, value)
        # An inline table cannot be added to in this way.
        with contextlib.suppress(ValueError):
            parse(appended)
            return appended
    document = tomlkit.parse(text)
    _table_at(document, path[:-1])[path[-1]] = value
    lines: list[str] = []
    for kind, _, new in _stretches(text, document.as_string()):
        at = len(lines)
        # Likewise a new key, which goes above that comment.
        while kind == "insert" and at and lines[at - 1].lstrip()[:1] in ("", "#"):
            at -= 1
        lines[at:at] = new
    return "".join(lines)


def drop(text: str, path: Sequence[str | int]) -> str:
    document = tomlkit.parse(text)
    del _table_at(document, path[:-1])[path[-1]]
    lines: list[str] = []
    for kind, old, new in _stretches(text, document.as_string()):
        lines += new
        # tomlkit takes the comments above the next table for a part of the one that goes.
        if kind != "equal":
            lines += (line for line in old if line.lstrip().startswith("#"))
    # The blank line that set the table off goes with it.
    if lines[-1:] == ["\n"] and not text.endswith("\n\n"):
        lines.pop()
    return "".join(lines)


def _with_table(text: str, path: Sequence[str | int], table: dict[str, Any]) -> str:
    """At the end, after a blank line."""
    for key in reversed(path):
        table = {str(key): table}
    if text:
        text = text.removesuffix("\n") + "\n\n"
    return text + tomlkit.dumps(table)


def _stretches(before: str, after: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """How each run of lines differs, with its old and its new lines."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        yield kind, old[start:end], new[new_start:new_end]


def _table_at(document: Any, path: Sequence[str | int]) -> Any:
    return reduce(getitem, path, document)
