"""A folder of plain markdown notes: each file is one piece of context."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from errata.exchange import block
from errata.exchange.page import Page
from errata.exchange.places import Origin
from errata.exchange.source import Item, Source, dated, titled
from errata.records.reading import link_target
from errata.records.record import Record

_LINK = re.compile(r"(\[\[[^\[\]\n]+\]\])|\]\((?!\w+:)([^()#\n]+)\.md[#)]")


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    page = Page.of(data, ("title", "tags", "date", "created"))
    exported = block.find(page.lines) or ()
    page = Page(page.entries, tuple(line for n, line in enumerate(page.lines) if n not in exported), 1)
    if not page.body:
        return
    stem = unicodedata.normalize("NFC", origin.file.stem)
    title, text = title_of(page, page.text("title"), stem)
    date, remarks = dated(page.word("date") or page.word("created"))
    record = Record(
        "context",
        title,
        id=stem,
        scope=origin.scope,
        project=origin.owner,
        date=date,
        status="archived" if page.word("status").lower() == "archived" else "open",
        category=page.word("category"),
        tags=page.items("tags"),
        paths=page.items("paths", exact=True),
        related=(*map(link_target, page.items("related")), *links(page.body)),
        text=text,
    )
    bases = (base for base in (origin.places.root, Path.home()) if origin.file.is_relative_to(base))
    path = origin.file.relative_to(next(bases, origin.file.anchor))
    yield Item(record, unicodedata.normalize("NFC", path.as_posix()), remarks=remarks)


def title_of(page: Page, given: str, stem: str) -> tuple[str, str]:
    """The title and the text. A first paragraph is no title: the file's name says more."""
    if re.match(r"#{1,6}\s+\S|.+\n=+ *(?:\n|$)", page.body):
        heading, rest = titled(page.body)
        if heading and given in ("", heading):
            return heading, rest
    return given or stem, page.body


def links(text: str) -> tuple[str, ...]:
    """The names of the notes that the text links to."""
    return tuple(
        link_target(wiki) if wiki else unquote(path).rpartition("/")[2] for wiki, path in _LINK.findall(text)
    )


SOURCE = Source("notes", (".md", ".markdown"), lambda file, opening: True, read)
