"""Errata's own JSON Lines, in and out: a record's fields, and its file if a person has typed in it."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from errata.errors import ErrataError
from errata.exchange.places import Origin
from errata.exchange.source import Copy, Found, Item, Source, each, json_object, list_at, text_at, texts_at
from errata.records.dates import parse_date
from errata.records.document import decode
from errata.records.reading import CHECK_LISTS, parse
from errata.records.record import FORMAT, KINDS, STATUSES, CheckData, Record
from errata.records.writing import render
from errata.store.adoption import Arrival

_CHOICES = {"kind": KINDS, "status": STATUSES, "scope": ("project", "global")}
_FIELDS = [field.name for field in fields(Record) if field.name != "file"]


def line_of(record: Record, data: bytes, name: str, place: str) -> str:
    """`name` is the file's, below the folder of its kind."""
    # On the snapshot, a superseded record counts as archived; its file does not say so.
    filed = replace(parse(data, record.kind, record.file).record, scope=record.scope)
    values = {key: value for key, value in asdict(filed).items() if value and key != "file"}
    line = {"format": FORMAT, **values, "place": place, "name": name, "markdown": decode(data)[2]}
    with contextlib.suppress(ErrataError):
        if render(filed) == data:
            del line["markdown"]
    text = json.dumps(line, ensure_ascii=False, default=str)
    # Some readers end a line at these.
    return text.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})


def read(data: bytes, origin: Origin) -> Iterator[Found]:
    text = decode(data)[2].replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined each bring their byte order mark.
    lines = ((number, "", line.lstrip("\ufeff")) for number, line in enumerate(text.split("\n"), 1))
    return each(origin, (entry for entry in lines if entry[2].strip()), partial(_copy, origin))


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
        record = replace(record, project=origin.places.other(record.project))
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
        return tuple(map(_check, list_at(values, name)))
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


def _check(check: Any) -> CheckData:
    if not isinstance(check, dict):
        raise ErrataError("each of the `checks` is a JSON object; correct it")
    return {
        key: texts_at(check, key) if isinstance(value, list) or key in CHECK_LISTS else text_at(check, key)
        for key, value in check.items()
        if value
    }


def claims(file: Path, opening: str) -> bool:
    return '"kind"' in opening and '"title"' in opening


SOURCE = Source("jsonl", (".jsonl", ".ndjson"), claims, read)
