"""A markdown file that people edit, such as a record or a pattern, and the place of each part."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from errata.errors import ErrataError
from errata.records.body import Body, outline
from errata.records.dates import parse_date
from errata.records.display import excerpt
from errata.records.document import Document, Unreadable, split
from errata.records.header import Entry
from errata.records.pitfalls import misspelt_key
from errata.records.record import Problem
from errata.records.values import truth_of

if TYPE_CHECKING:
    from errata.records.handler import HeaderHandler


@dataclass(frozen=True)
class Layout:
    keys: Sequence[str]
    """Those of the header, in the order in which they are written."""
    sections: Mapping[str, str]
    """Each section's name, which is not that of a key, and its heading."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Other spellings of keys."""


@dataclass(frozen=True)
class ParsedFile:
    """What a file says and where, for the edit that changes nothing else."""

    layout: Layout
    document: Document
    entries: Mapping[str, Sequence[Entry]]
    """Unknown keys too. Of a key that is given twice, the last counts."""
    body: Body


def parse_file(data: bytes, layout: Layout, name: str = "") -> ParsedFile:
    """Raises Unreadable if the file is ambiguous. `name` is the file's, without its ending."""
    document = split(data, {*layout.keys, *layout.synonyms})
    span = document.header or range(0)
    loaded = handler().load("\n".join(document.lines[span.start : span.stop]), first_line=span.start)
    entries: dict[str, list[Entry]] = {}
    for spelling, same in loaded.items():
        key = layout.synonyms.get(spelling, spelling)
        entries[key] = sorted([*entries.get(key, ()), *same], key=lambda entry: entry.line_number)
    title = entries["title"][-1].text() if "title" in entries else ""
    return ParsedFile(layout, document, entries, outline(document, layout.sections, title, name))


def header_values(
    parsed: ParsedFile, read: Callable[[str, Entry], Any], file: str
) -> tuple[dict[str, Any], list[Problem]]:
    """What `read` makes of each known key. A value that it refuses with an ErrataError is left out."""
    values: dict[str, Any] = {}
    problems = []
    absent = [key for key in parsed.layout.keys if key not in parsed.entries]
    for key, same in parsed.entries.items():
        if key not in parsed.layout.keys:
            if meant := misspelt_key(key, absent):
                problems.append(Problem(file, same[0].line_number, meant))
            continue
        for entry in same:
            try:
                value = read(key, entry)
            except Unreadable:
                raise
            except ErrataError as error:
                problems.append(Problem(file, entry.line_number, excerpt(str(error))))
                continue
            if values.get(key, value) != value:
                twice = f"`{key}` is given twice, and this one counts; keep one"
                problems.append(Problem(file, entry.line_number, twice))
            values[key] = value
    return values, problems


def flag(entry: Entry) -> bool:
    truth = truth_of(entry.word())
    if truth is None:
        raise ErrataError(f"`{entry.key}: {excerpt(entry.word(), 40)}` is ignored; write true or false")
    return truth


def day(entry: Entry) -> dt.date | None:
    word = entry.word()
    return parse_date(word) if word else None


def header_lines(values: Mapping[str, object]) -> list[str]:
    return handler().export(values).split("\n")


@cache
def handler() -> "HeaderHandler":
    # Imported late: with a warm cache no file is parsed.
    from errata.records.handler import HeaderHandler

    return HeaderHandler()
