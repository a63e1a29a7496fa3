"""What every source is, and the ways of reading that they share."""

import datetime as dt
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from errata.errors import ErrataError
from errata.exchange.places import Origin, Places
from errata.records.dates import parse_date
from errata.records.document import Unreadable, decode
from errata.records.record import Problem, Record
from errata.store.adoption import Arrival


@dataclass(frozen=True)
class Item:
    record: Record
    """Its `id` and `related` are the source's own. Its `project` is empty for this one."""
    identity: str
    """What tells it from all other items, on any machine. Our id is made of it."""
    line: int = 1
    remarks: tuple[str, ...] = ()
    """What could not be kept."""
    bare_title: str = ""


@dataclass(frozen=True)
class Copy:
    """One of our own records, which keeps its id."""

    arrival: Arrival
    line: int


@dataclass(frozen=True)
class Include:
    """An `@path`, by which an instruction file pulls in another."""

    line: int
    path: str


Found = Item | Copy | Include | Problem


@dataclass(frozen=True)
class Source:
    name: str
    suffixes: tuple[str, ...]
    claims: Callable[[Path, str], bool]
    """Whether a file with this path and this opening is in the format."""
    read: Callable[[bytes, Origin], Iterable[Found]]
    """Raises ErrataError if the whole file is bad."""
    usual_places: Callable[[Places], Iterable[Path]] = lambda places: ()
    loaded_by: str = ""
    """Who goes on reading the original."""


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(error.lineno, f"this is not JSON ({error.msg}); correct it") from None
    except (RecursionError, ValueError):
        raise ErrataError("this JSON is nested too deeply, or has too long a number; correct it") from None
    if not isinstance(value, dict):
        raise ErrataError("this is not a JSON object; write it between { and }")
    return value


def json_file(data: bytes) -> dict[str, Any]:
    return json_object(decode(data)[2])


def text_at(values: Mapping[str, Any], key: str) -> str:
    value = values.get(key)
    if isinstance(value, dict | list | bool):
        raise ErrataError(f"`{key}` is not text; put it in quotes")
    return "" if value is None else str(value)


def list_at(values: Mapping[str, Any], key: str) -> list[Any]:
    value = values.get(key)
    return value if isinstance(value, list) else [value] if value else []


def texts_at(values: Mapping[str, Any], key: str) -> tuple[str, ...]:
    return tuple(filter(None, (text_at({key: item}, key) for item in list_at(values, key))))


def as_object(value: Any, name: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise ErrataError(f"{name} is not a JSON object; write it between {{ and }}")
    return value or {}


def dated(text: str) -> tuple[dt.date | None, tuple[str, ...]]:
    """The date, or a remark on why there is none."""
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):
        return dt.datetime.fromtimestamp(int(text[:10]), dt.UTC).date(), ()
    try:
        return parse_date(text) if text else None, ()
    except ErrataError as error:
        return None, (f"left undated: {error}",)


def titled(text: str) -> tuple[str, str]:
    """A title and the rest: the opening heading, else the first paragraph, or its first sentence if long."""
    if heading := re.match(r"#{1,6}\s+(.*?)[ #]*(?:\n|$)|(.+)\n=+ *(?:\n|$)", text):
        return heading[1] or heading[2] or "", text[heading.end() :].strip()
    end = re.search(r"\n\s*\n|\n(?= {0,8}(?:[-*+] |\d+[.)] |#|```|~~~|\||>|\*\*))|$", text)
    assert end
    title, rest = " ".join(text[: end.start()].split()), text[end.start() :].strip("\n")
    if len(title) > 200 and (stop := re.compile(r"(?<!\b\w)[.!?] (?![a-z])|。").search(title, 20)):
        title, rest = title[: stop.end()], f"{title[stop.end() :]}\n\n{rest}"
    return title.strip(), rest.rstrip()


def each(
    origin: Origin, entries: Iterable[tuple[int, str, Any]], read: Callable[..., Found]
) -> Iterator[Found]:
    """Read entries that have a line and a name, so that a bad one spoils no other."""
    for line, name, entry in entries:
        try:
            yield read(line, entry)
        except ErrataError as error:
            yield Problem(str(origin.file), line, f"{name}{name and ': '}{error}")
