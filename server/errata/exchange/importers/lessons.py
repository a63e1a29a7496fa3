"""Post-mortems and lists of learnings: a lesson for each file, or for each dated or numbered entry of one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from errata.exchange.importer import Importer, Item, dated, titled
from errata.exchange.importers.notes import NOTE_KEYS, name_of, title_of
from errata.exchange.page import Page
from errata.exchange.sections import sections
from errata.exchange.tool_folders import Origin, ToolFolders
from errata.records.record import LESSON_CATEGORIES, canonical

_FOLDER = r"\.learnings|post-?mortems"
_DAY = re.compile(r"(?<!\d)(20\d\d)-?([01]\d)-?([0-3]\d)(?!\d)")
_DATE_LINE = re.compile(r"(?im)^\W{0,6}(?:date|logged)\W{1,6}(20\d\d-\d\d-\d\d)")
_ENTRY = re.compile(r"(?:\[[\w-]*\d[\w-]*\]|20\d\d-\d\d-\d\d)\W*")
_FIELDS = {
    "what_happened": re.compile(
        r"(?i)\W*(?:what (?:happened|went wrong)|(?:the )?(?:problem|issue)|incident|symptom|error|details"
        r"|context|timeline|impact|(?:root )?cause)"
    ),
    "solution_candidates": re.compile(
        r"(?i)\W*(?:(?:the |suggested )?(?:fix|solution|action)|resolution|remediation|prevention|follow.?up)"
    ),
}


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    page = Page.of(data, NOTE_KEYS)
    if not page.body:
        return
    starts = [each.line for each in sections(page.lines) if each.headings and _ENTRY.match(each.headings[-1])]
    # A post-mortem's timeline has dates for headings too, but below a heading of its own.
    is_a_list = bool(starts) and all(page.lines[start].startswith("## ") for start in starts)
    if not is_a_list:
        title, text = title_of(page, page.text("title"), origin.file.stem)
        day = page.word("date") or page.word("created") or _day_in(origin.file.stem, text)
        yield _lesson(page, origin, title, text, day)
        return
    for start, stop in zip(starts, [*starts[1:], len(page.lines)], strict=True):
        heading, text = titled("\n".join(page.lines[start:stop]))
        title = _ENTRY.sub("", heading, count=1)
        if " " not in title and (summary := re.search(r"(?im)^#+ summary\s+(.+)", text)):
            title = summary[1]
        item = _lesson(page, origin, title or heading, text, _day_in(heading, text))
        yield replace(item, identity=f"{item.identity}\n{heading}", line=page.first_line + start)


def _lesson(page: Page, origin: Origin, title: str, text: str, day: str) -> Item:
    date, remarks = dated(day)
    parts = _parts(text.split("\n"))
    record = replace(
        origin.blank(),
        kind="lesson",
        title=title,
        date=date,
        category=canonical(page.word("category"), LESSON_CATEGORIES) or "",
        pattern=page.word("pattern"),
        tags=page.items("tags"),
        text=parts["text"],
        what_happened=parts["what_happened"],
        solution_candidates=parts["solution_candidates"],
    )
    return Item(record, name_of(origin), remarks=remarks)


def _parts(lines: Sequence[str]) -> dict[str, str]:
    """The text of each field. A section that fits none is free text, and its heading becomes a label."""
    pieces = defaultdict(list)
    found = sections(lines)
    for section, stop in zip(found, [*(each.line for each in found[1:]), len(lines)], strict=True):
        text = "\n".join(lines[section.line : stop]).strip()
        if section is not found[0]:
            heading, text = titled(text)
            text = f"**{heading}**\n\n{text}"
        pieces[_field_for(section.headings)].append(text)
    return {name: "\n\n".join(pieces[name]).strip() for name in ("text", *_FIELDS)}


def _field_for(headings: Sequence[str]) -> str:
    for heading in headings:
        for name, names in _FIELDS.items():
            if names.match(heading):
                return name
    return "text"


def _day_in(name: str, text: str) -> str:
    if found := _DAY.search(name):
        return "-".join(found.groups())
    found = _DATE_LINE.search(text)
    return found[1] if found else ""


def _claims(file: Path, opening: str) -> bool:
    return bool(re.fullmatch(_FOLDER, file.parent.name)) and file.stem.lower() != "readme"


def _usual_paths(folders: ToolFolders) -> list[Path]:
    return [folders.root / ".learnings", *folders.in_project(_FOLDER)]


IMPORTER = Importer("lessons", (".md", ".markdown"), _claims, read, _usual_paths, sets_source=True)
