"""The self-improve plugin for Claude Code: a markdown file for each lesson, with Korean headings."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from errata.errors import ErrataError
from errata.exchange.importer import Importer, Item, dated, titled
from errata.exchange.page import Page
from errata.exchange.tool_folders import Origin
from errata.records.record import LESSON_CATEGORIES, Record, Status, canonical

_KEYS = ("id", "date", "project", "category", "status", "related", "resolution")
_STATUSES: Mapping[str, Status] = {"": "open", "open": "open", "resolved": "resolved", "rejected": "archived"}
_SECTIONS = {
    "what_happened": ("무슨 일이 있었나",),
    "user_wanted": ("사용자가 진짜 원한 것",),
    "lesson": ("교훈",),
    "solution_candidates": ("해결책 후보",),
}


def claims(file: Path, opening: str) -> bool:
    in_store = file.parent.name == "records" and re.fullmatch(r"\d{4}-\d\d-\d\d-\d{3,}", file.stem)
    return bool(in_store or ("## 교훈" in opening and "## 무슨 일이 있었나" in opening))


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    page = Page.of(data, _KEYS)
    sections = _sections(page.lines)
    title, rest = titled(sections["lesson"])
    if not title:
        raise ErrataError("it has no lesson; write one below `## 교훈`")
    if (status := _STATUSES.get(page.word("status").lower())) is None:
        raise ErrataError(f"unknown status `{page.word('status')[:40]}`; write open, resolved or rejected")
    id = page.word("id") or origin.file.stem
    date, remarks = dated(page.word("date"))
    record = Record(
        "lesson",
        title,
        id=id,
        date=date,
        status=status,
        project=origin.folders.project_at(page.text("project")) if page.text("project") else origin.project,
        category=canonical(page.word("category"), LESSON_CATEGORIES) or page.word("category"),
        related=page.items("related"),
        resolution=page.text("resolution"),
        text="\n\n".join(filter(None, (rest.strip(), sections["text"]))),
        what_happened=sections["what_happened"],
        user_wanted=sections["user_wanted"],
        solution_candidates=sections["solution_candidates"],
    )
    # The ids count up from 001 each day, in every store alike.
    yield Item(record, f"{id}\n{unicodedata.normalize('NFC', title)}", remarks=remarks)


def _sections(lines: tuple[str, ...]) -> dict[str, str]:
    """As in the plugin, any other heading is part of the section that it stands in."""
    found: dict[str, list[str]] = {name: [] for name in ("text", *_SECTIONS)}
    current = "text"
    for line in lines:
        if line.lstrip().startswith("#") and (name := canonical(line.strip("#*: \t"), _SECTIONS)):
            current = name
        else:
            found[current].append(line)
    return {name: "\n".join(texts).strip() for name, texts in found.items()}


IMPORTER = Importer(
    "self-improve-plugin",
    (".md",),
    claims,
    read,
    lambda folders: [folders.folder("SELF_IMPROVE_DIR", ".self-improve"), folders.root / ".self-improve"],
)
