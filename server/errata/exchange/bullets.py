"""Records as markdown for a client's own files, in which nothing but text takes effect."""

import re
from collections.abc import Iterator, Sequence

from errata.exchange.block import code_lines
from errata.records.display import details, harmless, one_line
from errata.records.masking import mask
from errata.records.record import FOLDERS, Record

_VERDICTS = {"approve": " (approved)", "edit": " (edited)", "reject": " (rejected)"}
_INLINE = re.compile(
    r"(?P<escaped>\\[^\s\w])"
    r"|(?P<code>(?P<ticks>`++)[^`](?:.*?[^`])?(?P=ticks)(?!`))"
    r"|`++|(?<![A-Za-z0-9])@(?=\S)|<(?=!--)"
)


def bullets(records: Sequence[Record]) -> list[str]:
    """The lines of a list for each kind, with a blank line before and after."""
    lines = []
    for kind, name in FOLDERS.items():
        if same := [record for record in records if record.kind == kind]:
            lines += ["", f"## {name.capitalize()}", ""]
        for record in same:
            lines += _as_text(list(_item(record)))
    return [*lines, ""] if lines else []


def _item(record: Record) -> Iterator[str]:
    """All of it is inside one list item, which ends any fence or comment that its text opens."""
    title = record.title + _VERDICTS.get(record.decision, "")
    if record.paths:
        title += f" (for {', '.join(f'`{glob}`' for glob in record.paths)})"
    yield f"- {one_line(mask(title))}"
    for heading, text in details(record):
        lines = harmless(mask(text)).strip("\n").split("\n")
        if heading and len(lines) == 1:
            lines = [f"{heading}: {lines[0]}"]
        elif heading:
            lines.insert(0, f"{heading}:")
        yield from (f"  {line}".rstrip() for line in lines)


def _as_text(lines: list[str]) -> Iterator[str]:
    """Claude Code sends the file that an `@path` names to the model, and leaves comments out."""
    code = code_lines(lines)
    for index, line in enumerate(lines):
        yield line if index in code else _INLINE.sub(_escaped, line)


def _escaped(found: re.Match[str]) -> str:
    if found["escaped"]:
        return found[0]
    if found["code"]:
        # In a list, the client follows even a path inside backticks, if a space comes before it.
        return re.sub(r"(?<=\s)@", r"\\@", found[0])
    # A lone backtick too, since it could pair with one of the next line and undo its code.
    return "".join(f"\\{char}" for char in found[0])
