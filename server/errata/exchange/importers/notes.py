"""A folder of plain markdown notes: each file is one piece of context."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from errata.exchange import block
from errata.exchange.importer import Importer, Item, dated, opens_with_heading, titled
from errata.exchange.page import Page
from errata.exchange.tool_folders import Origin
from errata.records import adr
from errata.records.links import link_target
from errata.records.record import Status

NOTE_KEYS = ("title", "tags", "date", "created")

_LINK = re.compile(r"(\[\[[^\[\]\n]+\]\])|\]\((?!\w+:)([^()#\n]+)\.md[#)]")


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    page = Page.of(data, NOTE_KEYS)
    if exported := block.find(page.lines):
        page = replace(page, lines=(*page.lines[: exported.start], *page.lines[exported.stop :]))
    if not page.body:
        return
    stem = unicodedata.normalize("NFC", origin.file.stem)
    title, text = title_of(page, page.text("title"), stem)
    date, remarks = dated(page.word("date") or page.word("created"))
    record = replace(
        origin.blank(),
        kind="context",
        title=title,
        id=stem,
        date=date,
        status=_status(page),
        category=page.word("category"),
        tags=page.items("tags"),
        paths=page.items("paths", exact=True),
        related=(*map(link_target, page.items("related")), *links(page.body)),
        text=text,
    )
    yield Item(record, name_of(origin), remarks=remarks)


def name_of(origin: Origin) -> str:
    """The file's path, without what differs between machines."""
    path = origin.file.relative_to(origin.file.anchor)
    for base in (Path.home(), origin.folders.root):
        if origin.file.is_relative_to(base):
            path = origin.file.relative_to(base)
    return unicodedata.normalize("NFC", path.as_posix())


def title_of(page: Page, given: str, fallback: str) -> tuple[str, str]:
    """The title and the text. A first paragraph is no title: the file's name says more."""
    if opens_with_heading(page.body):
        heading, rest = titled(page.body)
        if heading and given in ("", heading):
            return heading, rest
    return given or fallback, page.body


def _status(page: Page) -> Status:
    """A decision record that was superseded must not be recalled. A note that is a draft may be."""
    word = page.word("status").lower()
    if word == "archived":
        return "archived"
    if word == "draft":
        return "open"
    return adr.status_of(word) or adr.stated_status(page.lines) or "open"


def links(text: str) -> tuple[str, ...]:
    """The names of the notes that the text links to."""
    names = []
    for wiki, path in _LINK.findall(text):
        names.append(link_target(wiki) if wiki else unquote(path).rpartition("/")[2])
    return tuple(names)


IMPORTER = Importer("notes", (".md", ".markdown"), lambda file, opening: True, read, sets_source=True)
