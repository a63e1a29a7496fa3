"""What every importer is, what it finds, and the ways of reading that they share."""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from errata.errors import ErrataError
from errata.exchange.tool_folders import Origin, ToolFolders
from errata.records.dates import parse_date
from errata.records.document import MAX_FILE
from errata.records.record import Problem, Record
from errata.store.adoption import Arrival

MEGABYTE = 1024 * 1024

_HEADING = re.compile(r"#{1,6}\s+(.*?)[ #]*(?:\n|$)|(.+)\n=+ *(?:\n|$)")
_END_OF_PARAGRAPH = re.compile(r"\n\s*\n|\n(?= {0,8}(?:[-*+] |\d+[.)] |#|```|~~~|\||>|\*\*))")
_END_OF_SENTENCE = re.compile(r"(?<!\b\w)[.!?] (?![a-z])|。")
_SHORTEST_SENTENCE, _LONGEST_TITLE = 20, 200
_SECONDS_SINCE_1970 = re.compile(r"(1\d{9})(?:\d{3})?")


@dataclass(frozen=True)
class Item:
    """What is to become one record."""

    record: Record
    """Its `id` and `related` are the other tool's. Its `project` is empty for this one."""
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
class Importer:
    """Reads one format."""

    name: str
    suffixes: tuple[str, ...]
    claims: Callable[[Path, str], bool]
    """Whether a file with this path and this opening is in the format."""
    read: Callable[[bytes, Origin], Iterable[Found]]
    """Raises ErrataError if the whole file is bad."""
    usual_paths: Callable[[ToolFolders], Iterable[Path]] = lambda folders: ()
    loaded_by: str = ""
    """Who goes on reading the original."""
    sets_source: bool = False
    """Whether people go on editing the original, unlike the store of a tool that they leave."""
    largest_file: int = MAX_FILE


def dated(text: str) -> tuple[dt.date | None, tuple[str, ...]]:
    """The date, or a remark on why there is none."""
    if not text:
        return None, ()
    if stamp := _SECONDS_SINCE_1970.fullmatch(text):
        return dt.datetime.fromtimestamp(int(stamp[1]), dt.UTC).date(), ()
    try:
        return parse_date(text), ()
    except ErrataError as error:
        return None, (f"left undated: {error}",)


def opens_with_heading(text: str) -> bool:
    return bool(_HEADING.match(text))


def titled(text: str) -> tuple[str, str]:
    """A title and the rest: the opening heading, else the first paragraph, or its first sentence if long."""
    if heading := _HEADING.match(text):
        return heading[1] or heading[2] or "", text[heading.end() :].strip()
    paragraph = _END_OF_PARAGRAPH.split(text, maxsplit=1)[0]
    title, rest = " ".join(paragraph.split()), text[len(paragraph) :].strip("\n")
    if len(title) > _LONGEST_TITLE and (stop := _END_OF_SENTENCE.search(title, _SHORTEST_SENTENCE)):
        title, rest = title[: stop.end()], f"{title[stop.end() :]}\n\n{rest}"
    return title.strip(), rest.rstrip()


def each(
    origin: Origin, entries: Iterable[tuple[int, str, Any]], read: Callable[..., Found]
) -> Iterator[Found]:
    """Read entries that have a line and perhaps a name, so that a bad one spoils no other."""
    for line, name, entry in entries:
        try:
            yield read(line, entry)
        except ErrataError as error:
            yield Problem(str(origin.file), line, f"{name}: {error}" if name else str(error))
