"""A pattern's file: its cause and its prescription. Its members are the records whose `pattern` names it."""

import datetime as dt
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from errata.errors import ErrataError
from errata.records import pitfalls
from errata.records.display import excerpt
from errata.records.document import Unreadable
from errata.records.editing import edit_file
from errata.records.header import Entry
from errata.records.layout import Layout, day, flag, header_values, parse_file
from errata.records.links import file_stem
from errata.records.record import PRESCRIPTIONS, Problem, canonical, plain
from errata.records.writing import render_file

_LAYOUT = Layout(
    keys=("prescription", "date", "declined"),
    sections={"cause": "Cause", "remedy": "Prescription"},
    synonyms={"prescription_type": "prescription"},
)
# Each field's name in the layout.
_PARTS = {
    "name": "title",
    "prescription_type": "prescription",
    "date": "date",
    "declined": "declined",
    "cause": "cause",
    "prescription": "remedy",
}

# Without its plugin for headers, mdformat takes one for a rule and a heading, and joins the keys.
_FLATTENED_HEADER = re.compile(rb"_{3,}(?P<newline>\r?\n)\s*## (?P<keys>[a-z_]+: [^\r\n]*)")


@dataclass(frozen=True)
class PatternFile:
    file: str
    name: str
    prescription_type: str = ""
    date: dt.date | None = None
    """When it was last regrouped, prescribed or declined."""
    declined: bool = False
    cause: str = ""
    prescription: str = ""


def pattern_key(name: str) -> str:
    """`Flaky tests` and `flaky-tests` are one pattern."""
    return "".join(filter(str.isalnum, plain(name).casefold())) or name


def read(data: bytes, file: str) -> tuple[PatternFile | None, list[Problem]]:
    """The pattern, unless the file is ambiguous, and what its author should put right."""
    try:
        parsed = parse_file(_with_its_header(data), _LAYOUT, file_stem(file))
        pitfalls.refuse_hidden_header(parsed.document, _LAYOUT.keys)
        values, problems = header_values(parsed, _value, file)
    except Unreadable as error:
        return None, [Problem(file, error.line, excerpt(f"not loaded: {error}"))]
    values |= {**parsed.body.texts, "title": " ".join(parsed.body.title.split()) or file_stem(file)}
    fields = {name: values[part] for name, part in _PARTS.items() if part in values}
    return PatternFile(file, **fields), problems


def written(before: bytes | None, present: PatternFile, changes: Mapping[str, Any]) -> bytes:
    """The file with these fields changed, and every other byte as it was; or a new one."""
    wanted = replace(present, **changes)
    if before is None:
        data = render_file(_LAYOUT, {part: getattr(wanted, name) for name, part in _PARTS.items()})
    else:
        edits = {_PARTS[name]: value for name, value in changes.items() if value != getattr(present, name)}
        data = edit_file(parse_file(_with_its_header(before), _LAYOUT, file_stem(present.file)), edits)
    if read(data, present.file)[0] != wanted:
        raise ErrataError(
            f'Nothing was saved: the pattern "{excerpt(present.name, 80)}" would not read back as given.'
            " Reword it, or edit its file by hand."
        )
    return data


def _with_its_header(data: bytes) -> bytes:
    flattened = _FLATTENED_HEADER.match(data)
    if not flattened:
        return data
    lines = re.split(rb" (?=[a-z_]+: )", flattened["keys"].replace(b"\\", b""))
    return flattened["newline"].join([b"---", *lines, b"---"]) + data[flattened.end() :]


def _value(key: str, entry: Entry) -> object:
    if key == "date":
        return day(entry)
    if key == "declined":
        return flag(entry)
    if not entry.word():
        return ""
    if known := canonical(entry.word(), PRESCRIPTIONS):
        return known
    raise ErrataError(
        f"`prescription: {excerpt(entry.word(), 40)}` is ignored; write one of {', '.join(PRESCRIPTIONS)},"
        " and the fix itself below `## Prescription`"
    )
