"""A pattern's file: its cause and its prescription. Its members are the records whose `pattern` names it."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from errata.errors import ErrataError
from errata.records import pitfalls
from errata.records.display import excerpt
from errata.records.document import Unreadable
from errata.records.editing import edit_file
from errata.records.header import Entry
from errata.records.layout import Layout, ParsedFile, day, flag, header_values, parse_file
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
_TO_DECLINE = "to decline the fix, write `declined: true`; to say that it was made, resolve the records"
_TO_JOIN = "a record joins by the `pattern` in its own header"
# Keys that people expect a pattern to have, and what to do instead.
_IDLE_KEYS = {
    **dict.fromkeys(("status", "resolved", "rejected", "wontfix", "enabled", "disabled"), _TO_DECLINE),
    **dict.fromkeys(("ids", "records", "members"), _TO_JOIN),
    "cause": "write it below `## Cause`",
    "fix": "write its kind as `prescription`, and the fix itself below `## Prescription`",
}
# A heading or a label that stands for a section, and is not its heading.
_SECTION_LABELS = {
    "cause": re.compile(r"(?i)[#*\s]*(?:(?:root )?causes?|why|원인)[*\s]*(?::|$)"),
    "remedy": re.compile(r"(?i)[#*\s]*(?:p(?:re|er)scriptions?|fix|remedy|solution|처방)[*\s]*(?::|$)"),
}

_IN_A_KEY = re.compile(r"[^\W_]+(?:\+\+|#(?!\w))?")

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
    """`Flaky tests` and `flaky-tests` are one pattern; `C++ build` and `C# build` are two."""
    return "".join(_IN_A_KEY.findall(plain(name).casefold())) or name


def read(data: bytes, file: str) -> tuple[PatternFile | None, list[Problem]]:
    """The pattern, unless the file is ambiguous, and what its author should put right."""
    try:
        parsed = parse_file(_with_its_header(data), _LAYOUT, file_stem(file))
        pitfalls.refuse_hidden_header(parsed.document, _LAYOUT.keys)
        values, problems = header_values(parsed, _value, file)
    except Unreadable as error:
        return None, [Problem(file, error.line, excerpt(f"not loaded: {error}"))]
    problems += _doubts(parsed, file)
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


def _doubts(parsed: ParsedFile, file: str) -> Iterator[Problem]:
    """What reads, and will not do what it seems to."""
    for key, (entry, *_) in parsed.entries.items():
        if key in _IDLE_KEYS:
            yield Problem(file, entry.line_number, f"`{key}` is ignored; {_IDLE_KEYS[key]}")
    for line, message in pitfalls.keys_in_text(parsed.document, {"declined"} - parsed.entries.keys()):
        yield Problem(file, line, message)
    below_the_title = [index for index in parsed.document.body if index >= parsed.body.title_span.stop]
    for section, label in _SECTION_LABELS.items():
        if section in parsed.body.headings:
            continue
        for index in below_the_title:
            is_read = any(index in parsed.body.spans[each] for each in parsed.body.headings)
            if not is_read and label.match(parsed.document.lines[index][:100]):
                remedy = f"put it below the heading `## {_LAYOUT.sections[section]}`"
                yield Problem(file, index + 1, f"this text is not read; {remedy}")
                break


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
