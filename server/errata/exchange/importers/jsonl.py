"""Errata's own JSON Lines, in and out: a record's fields, and its file if a person has typed in it."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from errata.errors import ErrataError
from errata.exchange.importer import MEGABYTE, Copy, Found, Importer, Item, each
from errata.exchange.json_values import json_object, list_at, text_at, texts_at
from errata.exchange.tool_folders import Origin
from errata.records.dates import parse_date
from errata.records.document import decode
from errata.records.reading import parse
from errata.records.record import FORMAT, KINDS, STATUSES, Record
from errata.records.validation import validated
from errata.records.writing import render
from errata.store.adoption import Arrival

_CHOICES = {"kind": KINDS, "status": STATUSES, "scope": ("project", "global")}
_ONE_DOCUMENT = re.compile(r"\s*(?:\[\s*[{\n]|\{[ \t]*\n\s*\")")
_FIELDS = [field.name for field in fields(Record) if field.name != "file"]


def line_of(record: Record, data: bytes, name: str, place: str) -> str:
    """`name` is the file's, below the folder of its kind."""
    # On the snapshot, a superseded record counts as archived; its file does not say so.
    filed = replace(parse(data, record.kind, record.file).record, scope=record.scope)
    values = {key: value for key, value in asdict(filed).items() if value and key != "file"}
    line = {"format": FORMAT, **values, "place": place, "name": name, "markdown": decode(data).text}
    with contextlib.suppress(ErrataError):
        if render(filed) == data:
            del line["markdown"]
    text = json.dumps(line, ensure_ascii=False, default=str)
    # Some readers end a line at these.
    return text.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})


def read(data: bytes, origin: Origin) -> Iterator[Found]:
    text = decode(data).text.replace("\r\n", "\n").replace("\r", "\n")
    if _ONE_DOCUMENT.match(text):
        raise ErrataError(
            "this is one JSON document, and JSON Lines has one object on each line;"
            " convert it with `jq -c '.[]'`, or with `jq -c .` if it is no array"
        )
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        # Files that were joined each bring their byte order mark.
        if filled := line.lstrip("\ufeff").strip():
            lines.append((number, "", filled))
    return each(origin, lines, partial(_copy, origin))


def _copy(origin: Origin, number: int, line: str) -> Copy | Item:
    values = json_object(line)
    if (version := text_at(values, "format").removesuffix(".0")) not in ("", str(FORMAT)):
        raise ErrataError(f"this Errata reads format {FORMAT}, not `{version[:20]}`; upgrade Errata")
    if unknown := values.keys() - {*_FIELDS, "format", "place", "name", "markdown", "file"}:
        raise ErrataError(f"unknown field `{min(unknown)[:40]}`; correct or remove it")
    given = {name: _value(values, name) for name in _FIELDS if values.get(name) not in (None, "")}
    if not ("kind" in given and given.get("title", "").strip()):
        raise ErrataError("a record needs a `kind` and a `title`; add them")
    record, place = Record(**given), text_at(values, "place")
    if place not in ("central", "committed"):
        record = replace(record, project=origin.folders.other(record.project))
    if not record.id:
        return Item(record, "\n".join(record.wording()), number)
    markdown = text_at(values, "markdown")
    # Any other field that was changed in the line can be changed in the file.
    if markdown and parse(markdown.encode(errors="replace"), record.kind, "").record.notes != record.notes:
        raise ErrataError("`notes` differs from what `markdown` holds; change both, or remove `markdown`")
    name = text_at(values, "name")
    return Copy(Arrival(record, place == "committed", is_copy=True, name=name, markdown=markdown), number)


def _value(values: Mapping[str, Any], name: str) -> Any:
    empty = getattr(Record("rule", ""), name)
    if name == "checks":
        return validated("rule", {name: list_at(values, name)})[name]
    if isinstance(empty, tuple):
        return texts_at(values, name)
    if isinstance(empty, bool):
        if not isinstance(values[name], bool):
            raise ErrataError(f"`{name}` is true or false, without quotes; correct it")
        return values[name]
    text = text_at(values, name)
    if name in _CHOICES and text not in _CHOICES[name]:
        raise ErrataError(f"`{name}` is one of {', '.join(_CHOICES[name])}; correct it")
    return parse_date(text) if empty is None else text


def claims(file: Path, opening: str) -> bool:
    return '"kind"' in opening and '"title"' in opening


IMPORTER = Importer("jsonl", (".jsonl", ".ndjson"), claims, read, largest_file=256 * MEGABYTE)
