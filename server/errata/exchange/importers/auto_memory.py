"""Claude Code's auto memory: a markdown file for each topic, and `MEMORY.md`, their index."""

import contextlib
import os
import re
import string
import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from errata.errors import ErrataError
from errata.exchange.importer import Found, Importer, Item, titled
from errata.exchange.importers.notes import links, title_of
from errata.exchange.json_values import json_file, text_at
from errata.exchange.page import Page
from errata.exchange.splitting import split
from errata.exchange.tool_folders import Origin, ToolFolders
from errata.records.record import Record

_INDEX_ENTRY = re.compile(r"\s*(?:[-*+]\s+)?\W{0,2}\[[^\]]*\]\([^)]*\.md\)")
_LABEL = re.compile(r"(?im)^\*\*(why|how to apply)(?::\*\*|\*\*:)\s*")
_SLUG = re.compile(r"[a-z0-9]+(?:[-_.][a-z0-9]+)*")
_LONGEST_NAME = 200
_BASE_36 = string.digits + string.ascii_lowercase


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
        record = _feedback(page, stem)
        identity = record.title
    else:
        name = page.text("name")
        identity, text = title_of(page, name, stem)
        record = Record("context", identity, category=kind, text=text)
        if _SLUG.fullmatch(name or stem) and identity in (name, stem):
            title, text = title_of(page, "", page.text("description") or identity)
            record = replace(record, title=title, text=text)
    record = replace(
        record, id=stem, project=project, when=(page.text("description"),), related=links(page.body)
    )
    if kind == "user":
        record = origin.personal(record)
    yield Item(record, f"{stem}\n{identity}")


def _feedback(page: Page, stem: str) -> Record:
    opening, *labelled = _LABEL.split(page.body)
    parts = {"why": "", "how to apply": ""}
    for label, text in zip(labelled[::2], labelled[1::2], strict=True):
        parts[label.lower()] += text
    title, rest = titled(opening.strip())
    return Record(
        "rule",
        title or page.text("description") or stem,
        text=rest.strip(),
        why=parts["why"].strip(),
        what_is_right=parts["how to apply"].strip(),
    )


def usual_paths(folders: ToolFolders) -> Iterator[Path]:
    for root in (folders.main_root, folders.root):
        yield folders.claude / "projects" / _folder_name(root) / "memory"
    with contextlib.suppress(OSError, ErrataError):
        if moved := text_at(
            json_file((folders.claude / "settings.json").read_bytes()), "autoMemoryDirectory"
        ):
            yield Path(os.path.expanduser(moved))


def _type(page: Page) -> str:
    if page.word("type") or "metadata" not in page.entries:
        return page.word("type").lower()
    for mapping in page.entries["metadata"].mappings() or ():
        for entry in mapping:
            if entry.key == "type":
                return entry.word().lower()
    return ""


def _in_projects(file: Path) -> bool:
    return file.parts[-2:-1] == ("memory",) and file.parts[-4:-3] == ("projects",)


def _project(origin: Origin) -> str:
    if not _in_projects(origin.file):
        return origin.project
    name, folders = origin.file.parts[-3], origin.folders
    if name in (_folder_name(folders.root), _folder_name(folders.main_root)):
        return ""
    if folder := next(_folders_named(name, Path(origin.file.anchor)), None):
        return folders.project_at(str(folder))
    return folders.other(name.rpartition("-")[2])


def _dashed(path: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def _folder_name(root: Path) -> str:
    """What Claude Code calls a project's folder. It cuts a long name, and adds Java's hash of the path."""
    name = _dashed(root)
    if len(name) <= _LONGEST_NAME:
        return name
    number = 0
    for (unit,) in struct.iter_unpack("<H", str(root).encode("utf-16-le", "surrogatepass")):
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, len(_BASE_36))
        digits = _BASE_36[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"


def _folders_named(name: str, below: Path) -> Iterator[Path]:
    """The folders of this machine that Claude Code would give this name."""
    with contextlib.suppress(OSError):
        for folder in below.iterdir():
            if _folder_name(folder) == name:
                yield folder
            elif name.startswith(f"{_dashed(folder)}-"[:_LONGEST_NAME]) and not folder.is_symlink():
                yield from _folders_named(name, folder)


IMPORTER = Importer(
    "auto-memory", (".md",), claims, read, usual_paths, loaded_by="Claude Code", sets_source=True
)
