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
from errata.exchange.stubs import is_a_stub
from errata.exchange.tool_folders import Origin, ToolFolders
from errata.records.record import LESSON_CATEGORIES, canonical

_FOLDER = r"\.learnings|post-?mortems"
_NO_LESSON = re.compile(r"(?i)readme|index|feature.requests|[\W\d_]*(?:post-?mortem[-_ ])?template")
_DAY = re.compile(r"(?<!\d)(20\d\d)-?([01]\d)-?([0-3]\d)(?!\d)")
_DATE_LINE = re.compile(
    r"(?im)^\W{0,6}(?:incident )?(?:date|logged)(?:[*_ ]{0,3}[:|][*_ ]*|\W{1,6}(?=\d))([^|\n]{6,40})"
)
_ENTRY = re.compile(r"(?:\[[\w-]*\d[\w-]*\]|20\d\d-\d\d-\d\d)\W*")
_BULLET = re.compile(r"^[-*+] ")
_FIELDS = {
    "what_happened": re.compile(
        r"(?i)[\W\d]*(?:what (?:happened|went wrong)|(?:the )?(?:problem|issue)|incident|symptom|error"
        r"|details|context|timeline|impact|(?:root )?cause)"
    ),
    "solution_candidates": re.compile(
        r"(?i)[\W\d]*(?:(?:the |suggested |corrective )?(?:fix|solution|action)|resolution|remediation"
        r"|prevent|follow.?up)"
    ),
}


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    page = Page.of(data, NOTE_KEYS)
    starts = _entry_starts(page.lines)
    if not starts and is_a_stub(page.lines, origin.file.stem):
        return
    if not starts:
        title, text = title_of(page, page.text("title"), origin.file.stem)
        day = page.word("date") or page.word("created") or _day_in(origin.file.stem, text)
        yield _lesson(page, origin, title, text, day)
        return
    for start, stop in zip(starts, [*starts[1:], len(page.lines)], strict=True):
        heading, text = titled("\n".join(page.lines[start:stop]))
        text = text.removesuffix("\n\n---")
        item = _lesson(page, origin, _entry_title(heading, text), text, _day_in(heading, text))
        yield replace(item, identity=f"{item.identity}\n{heading}", line=page.first_line + start)


def _entry_starts(lines: Sequence[str]) -> list[int]:
    """None in a post-mortem: its timeline may have dates for headings, but it has sections of its own."""
    starts = []
    for section in sections(lines):
        if not section.headings or lines[section.line].startswith("# "):
            continue
        *above, heading = section.headings
        if any(map(_ENTRY.match, above)):
            continue
        if _ENTRY.match(heading):
            starts.append(section.line)
        elif not starts and _field_for([heading]) != "text":
            return []
    return starts


def _entry_title(heading: str, text: str) -> str:
    title = _ENTRY.sub("", heading, count=1)
    if " " not in title and (summary := re.search(r"(?im)^#+ summary\s+(.+)", text)):
        return summary[1]
    # A date alone says nothing.
    return title or _BULLET.sub("", titled(text)[0], count=1) or heading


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
    line = _DATE_LINE.search(text)
    typed = line[1].strip() if line else ""
    found = _DAY.search(name) or _DAY.match(typed)
    return "-".join(found.groups()) if found else typed


def _claims(file: Path, opening: str) -> bool:
    # They may be filed by year and month.
    folder = next((name for name in reversed(file.parent.parts) if not re.fullmatch(r"[\d-]+", name)), "")
    return bool(re.fullmatch(_FOLDER, folder)) and not _NO_LESSON.fullmatch(file.stem)


def _usual_paths(folders: ToolFolders) -> list[Path]:
    return [folders.root / ".learnings", *folders.in_project(_FOLDER)]


IMPORTER = Importer("lessons", (".md", ".markdown"), _claims, read, _usual_paths, sets_source=True)
