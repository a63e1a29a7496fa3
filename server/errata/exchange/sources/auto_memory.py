"""Claude Code's auto memory: a markdown file for each topic, and `MEMORY.md`, their index."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from errata.errors import ErrataError
from errata.exchange.page import Page
from errata.exchange.places import Origin, Places
from errata.exchange.source import Found, Item, Source, json_file, text_at, titled
from errata.exchange.sources.notes import links, title_of
from errata.exchange.splitting import split
from errata.records import header
from errata.records.record import Record

_INDEX_ENTRY = re.compile(r"\s*(?:[-*+]\s+)?\W{0,2}\[[^\]]*\]\([^)]*\.md\)")
_LABEL = re.compile(r"(?im)^\*\*(why|how to apply)(?::\*\*|\*\*:)\s*")


def claims(file: Path, opening: str) -> bool:
    return _in_projects(file) or os.path.isfile(file.with_name("MEMORY.md"))


def read(data: bytes, origin: Origin) -> Iterator[Found]:
    page = Page.of(data, ("name", "description", "type", "metadata"))
    project = _project(origin)
    if origin.file.name == "MEMORY.md":
        # Older versions wrote the memories themselves into it.
        lines = tuple("" if _INDEX_ENTRY.match(line) else line for line in page.lines)
        yield from split(replace(page, lines=lines), Record("rule", "", project=project), origin.file.name)
        return
    if not (page.body or page.text("description")):
        return
    kind, stem = _type(page), origin.file.stem
    if kind == "feedback":
        opening, *labelled = _LABEL.split(page.body)
        parts = dict.fromkeys(("why", "how to apply"), "")
        for label, text in zip(labelled[::2], labelled[1::2], strict=True):
            parts[label.lower()] += text
        title, rest = titled(opening.strip())
        record = Record(
            "rule",
            title or page.text("description") or stem,
            text=rest.strip(),
            why=parts["why"].strip(),
            what_is_right=parts["how to apply"].strip(),
        )
    else:
        title, rest = title_of(page, page.text("name"), stem)
        record = Record("context", title, category=kind, text=rest)
    record = replace(
        record,
        id=stem,
        project=project or (origin.privately if kind == "user" else ""),
        when=(page.text("description"),),
        related=links(page.body),
    )
    yield Item(record, f"{stem}\n{record.title}")


def usual_places(places: Places) -> Iterator[Path]:
    for root in (places.main_root, places.root):
        yield places.claude / "projects" / _dashed(str(root)) / "memory"
    with contextlib.suppress(OSError, ErrataError):
        if moved := text_at(json_file((places.claude / "settings.json").read_bytes()), "autoMemoryDirectory"):
            yield Path(os.path.expanduser(moved))


def _type(page: Page) -> str:
    nested = page.entries["metadata"].mappings() if "metadata" in page.entries else None
    entries: list[header.Entry] = [entry for mapping in nested or () for entry in mapping]
    return (page.word("type") or next((e.word() for e in entries if e.key == "type"), "")).lower()


def _in_projects(file: Path) -> bool:
    return file.parts[-2:-1] == ("memory",) and file.parts[-4:-3] == ("projects",)


def _project(origin: Origin) -> str:
    if not _in_projects(origin.file):
        return origin.project
    dashed, places = origin.file.parts[-3], origin.places
    if dashed in (_dashed(str(places.root)), _dashed(str(places.main_root))):
        return ""
    folder = next(_undashed(dashed, Path(origin.file.anchor)), None)
    return places.project_at(str(folder)) if folder else places.other(dashed.rpartition("-")[2])


def _dashed(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _undashed(dashed: str, below: Path) -> Iterator[Path]:
    """The folders of this machine that Claude Code would give this name."""
    with contextlib.suppress(OSError):
        for folder in below.iterdir():
            if (name := _dashed(str(folder))) == dashed:
                yield folder
            elif dashed.startswith(f"{name}-"):
                yield from _undashed(dashed, folder)


SOURCE = Source("auto-memory", (".md",), claims, read, usual_places, loaded_by="Claude Code")
