"""CLAUDE.md and AGENTS.md. Their client still loads them, so none of their rules becomes a standing one."""

import re
from collections.abc import Iterator
from pathlib import Path

from errata.exchange.page import Page
from errata.exchange.places import Origin, Places
from errata.exchange.source import Found, Source
from errata.exchange.splitting import split
from errata.records.record import Record

_NAME = r"(?i:claude(?:\.local)?\.md|agents(?:\.override)?\.md)"


def read(data: bytes, origin: Origin) -> Iterator[Found]:
    name = origin.file.name
    pattern = Record(
        "rule",
        "",
        scope=origin.scope,
        project=origin.owner,
        # A file of another name, such as docs/style.md, is one that they include.
        paths=origin.within_folder(()) if re.fullmatch(_NAME, name) else (),
    )
    return split(Page.of(data, ()), pattern, name)


def usual_places(places: Places) -> Iterator[Path]:
    yield from (
        places.root / name for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
    )
    yield from places.in_project(_NAME)
    yield from (places.claude / "CLAUDE.md", places.codex / "AGENTS.md")


SOURCE = Source(
    "instructions",
    (".md", ".markdown", ".txt"),
    lambda file, opening: bool(re.fullmatch(_NAME, file.name)),
    read,
    usual_places,
    loaded_by="Your client",
)
