"""CLAUDE.md, AGENTS.md and GEMINI.md. Their client still loads them, so none of their rules is standing."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from errata.exchange.importer import Found, Importer
from errata.exchange.page import Page
from errata.exchange.splitting import split
from errata.exchange.tool_folders import Origin, ToolFolders

_NAME = r"(?i:claude(?:\.local)?\.md|agents(?:\.override)?\.md)|GEMINI\.md"


def claims(file: Path, opening: str) -> bool:
    # A manual's page about agents is no instruction file.
    is_a_page = file.name.islower() and "docs" in file.parts[-4:]
    return bool(re.fullmatch(_NAME, file.name)) and not is_a_page


def read(data: bytes, origin: Origin) -> Iterator[Found]:
    pattern = origin.blank()
    # A file of another name, such as docs/style.md, is one that they include.
    if re.fullmatch(_NAME, origin.file.name):
        pattern = replace(pattern, paths=origin.within_folder(()))
    return split(Page.of(data, ()), pattern, origin.file.name)


def usual_paths(folders: ToolFolders) -> Iterator[Path]:
    yield from (
        folders.root / name for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
    )
    yield from (file for file in folders.in_project(_NAME) if claims(file, ""))
    yield from (folders.claude / "CLAUDE.md", folders.codex / "AGENTS.md", Path.home() / ".gemini/GEMINI.md")


IMPORTER = Importer(
    "instructions",
    (".md", ".markdown", ".txt"),
    claims,
    read,
    usual_paths,
    loaded_by="Your client",
    sets_source=True,
)
