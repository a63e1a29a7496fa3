"""From a record to a file's bytes: a new file, or a change that leaves all other bytes alone."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

from errata.errors import ErrataError
from errata.records.document import Unreadable
from errata.records.editing import edit_file
from errata.records.layout import Layout, header_lines
from errata.records.markdown import is_plain, lines_of
from errata.records.reading import LAYOUTS, parse, read_value
from errata.records.record import Record

_LONGEST_SLUG = 48


def file_name(record: Record) -> str:
    """Words for people and the id's random part for git. A new title never renames the file."""
    unique = re.sub(r"\W", "", record.id.rpartition("-")[2])[:12]
    return f"{slug_of(record.title) or record.kind}-{unique}.md"


def slug_of(title: str) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title[:200]).lower()))
    if len(slug) <= _LONGEST_SLUG:
        return slug
    whole_words = slug[: _LONGEST_SLUG + 1].rpartition("-")[0]
    return whole_words or slug[:_LONGEST_SLUG]


def render_file(layout: Layout, values: Mapping[str, Any]) -> bytes:
    """A new file as Prettier lays it out. `values` may name keys, sections, `title`, `text` and `notes`."""
    filled = {name: value for name, value in values.items() if value}
    blocks = []
    if is_plain(filled.get("title", "")):
        blocks.append([f"# {filled.pop('title')}"])
    if header := {key: filled[key] for key in (*layout.keys, "title") if key in filled}:
        blocks.insert(0, ["---", *header_lines(header), "---"])
    if "text" in filled:
        blocks.append(lines_of(filled["text"]))
    for name, heading in layout.sections.items():
        if name in filled:
            blocks += [[f"## {heading}"], lines_of(filled[name])]
    if "notes" in filled:
        blocks.append([filled["notes"]])
    text = "\n\n".join("\n".join(block) for block in blocks)
    return f"{text}\n".encode()


def render(record: Record) -> bytes:
    values = {field.name: getattr(record, field.name) for field in fields(Record)}
    if record.status == "open":
        del values["status"]
    return _verified(render_file(LAYOUTS[record.kind], values), record)


def edit(data: bytes, record: Record, changes: Mapping[str, Any]) -> bytes:
    """`data` is the file as it is now, which may be newer than `record`."""
    parsed = parse(data, record.kind, record.file)
    changes = {name: value for name, value in changes.items() if getattr(parsed.record, name) != value}
    edited = edit_file(parsed, changes, partial(read_value, record.kind))
    return _verified(edited, replace(parsed.record, **changes))


def _verified(data: bytes, wanted: Record) -> bytes:
    """Nothing is written that would not read back as it was meant."""
    try:
        got = replace(parse(data, wanted.kind, wanted.file).record, scope=wanted.scope)
    except Unreadable as error:
        raise ErrataError(f"Nothing was saved: {error}.") from None
    for field in fields(Record):
        if getattr(got, field.name) != getattr(wanted, field.name):
            raise ErrataError(
                f"Nothing was saved: `{field.name}` would not read back as given. "
                "Reword it, or edit the file by hand."
            )
    return data
