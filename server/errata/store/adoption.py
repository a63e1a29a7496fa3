"""Records that come from elsewhere: which of them are new, and the file that each one gets."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from errata.errors import ErrataError
from errata.records import writing
from errata.records.masking import mask, mask_fields
from errata.records.reading import parse
from errata.records.record import FOLDERS, ID_LETTERS, Record, plain
from errata.store.project import Project, same_project
from errata.store.trash import Trashed
from errata.store.writer import FileWrite

# No way up, no drive, and nothing that a scan passes over or Windows takes for a device.
_PART = r"(?!(?:readme|con|prn|aux|nul|com\d|lpt\d)(?:[./]|$))\w[\w .-]{0,80}(?<![. ])"
_PLAIN_NAME = re.compile(rf"(?i)(?:{_PART}/){{0,8}}{_PART}(?:(?<=\.md)|(?<=\.markdown))")


@dataclass(frozen=True)
class Arrival:
    record: Record
    """With its id. One that names a `project` is kept centrally, unless it is `committed`."""
    committed: bool = False
    is_copy: bool = False
    """It was a record elsewhere, so its id may be one that a person chose, such as `tone`."""
    name: str = ""
    markdown: str = ""
    """The file of a copy, as its author typed it."""
    bare_title: str = ""
    """The title without the heading that was put before it."""


@dataclass(frozen=True)
class Adopted:
    record: Record
    """The new record, or the one that is there already."""
    outcome: Literal["added", "present", "forgotten", "refused"]
    masked: bool = False
    reason: str = ""


class Intake:
    def __init__(self, project: Project, records: Iterable[Record], trash: Iterable[Trashed]) -> None:
        self.changes: list[FileWrite] = []
        self._project = project
        self._trash = {trashed.id: trashed for trashed in trash}
        self._by_id: dict[str, list[Record]] = defaultdict(list)
        self._by_title: dict[str, list[Record]] = defaultdict(list)
        self._new_files: set[str] = set()
        for record in records:
            self._by_id[record.id].append(record)
            self._by_title[plain(record.title)].append(record)

    def take(self, arrivals: Iterable[Arrival]) -> list[Adopted]:
        sorted_out = [(arrival, self._sort_out(arrival)) for arrival in arrivals]
        # A link to what was not added leads to the record that stands for it.
        ids = {a.record.id: b.record.id for a, b in sorted_out if a.record.id != b.record.id}
        return [
            self._write(arrival, adopted, ids) if adopted.outcome == "added" else adopted
            for arrival, adopted in sorted_out
        ]

    def _sort_out(self, arrival: Arrival) -> Adopted:
        given = _filled(arrival.record)
        masked = mask_fields(given)
        record = self._placed(replace(arrival.record, id=self._id_for(arrival), **masked), arrival)
        if twin := self._with_id(record, arrival) or self._with_wording(record, arrival):
            return Adopted(twin, "present")
        if record.id in self._trash and self._meet(self._trash[record.id].record(), record):
            return Adopted(record, "forgotten")
        is_read = any(other.file == record.file for other in self._by_id[record.id])
        if not (arrival.is_copy or is_read) and os.path.lexists(record.file):
            # An edit has left it unreadable.
            return Adopted(record, "present")
        stem, ending = os.path.splitext(record.file)
        names = (f"{stem}-{number}{ending}" if number > 1 else record.file for number in count(1))
        file = next(n for n in names if n.lower() not in self._new_files and not os.path.lexists(n))
        record = replace(record, file=file)
        self._new_files.add(file.lower())
        # A copy leaves nothing out, and a repeated lesson is evidence.
        if not arrival.is_copy:
            self._by_id[record.id].append(record)
            if record.kind != "lesson":
                self._by_title[plain(record.title)].append(record)
        return Adopted(record, "added", masked != given)

    def _id_for(self, arrival: Arrival) -> str:
        """A global item whose id a project's record has gets a second one, the same each time."""
        id = arrival.record.id
        if arrival.is_copy or arrival.record.scope != "global":
            return id
        digest = hashlib.sha256(id.encode()).digest()[:6]
        second = id[:2] + "".join(ID_LETTERS[byte % len(ID_LETTERS)] for byte in digest)
        scopes = {record.scope for record in self._by_id.get(id, ())}
        return second if scopes == {"project"} or second in self._by_id or second in self._trash else id

    def _placed(self, record: Record, arrival: Arrival) -> Record:
        project, home = self._project, self._project.settings.home
        if record.scope == "global":
            folder, owner = home, ""
        elif arrival.committed and project.holds_its_records:
            folder, owner = project.folder, record.project
        elif record.project and not arrival.committed:
            folder, owner = home, record.project
        else:
            folder, owner = project.folder, "" if project.holds_its_records else project.name
        name = arrival.name if _PLAIN_NAME.fullmatch(arrival.name) else writing.file_name(record)
        file = str(folder / FOLDERS[record.kind] / name)
        return replace(
            record, project=owner, scope="project" if owner or folder != home else "global", file=file
        )

    def _with_id(self, new: Record, arrival: Arrival) -> Record | None:
        for old in self._by_id.get(new.id, ()):
            same_place = (old.kind, old.scope) == (new.kind, new.scope)
            if self._meet(old, new) and (same_place or not arrival.is_copy):
                return old
        return None

    def _with_wording(self, new: Record, arrival: Arrival) -> Record | None:
        for title in (new.title, mask(arrival.bare_title)) if arrival.bare_title else (new.title,):
            for old in self._by_title.get(plain(title), ()):
                pairs = zip(replace(new, title=title).wording(), old.wording(), strict=False)
                if (
                    all(said in ("", known) for said, known in pairs)
                    and old.paths in ((), new.paths)
                    and new.checks in ((), old.checks)
                    # What a source has retired does not stand for what it still holds.
                    and (old.status == new.status or old.file.lower() not in self._new_files)
                    and self._meet(old, new)
                ):
                    return old
        return None

    def _meet(self, old: Record, new: Record) -> bool:
        """Whether `old` is in force where `new` is meant to be."""
        one, other = self._owner(old), self._owner(new)
        return one is None or (other is not None and (one == other or same_project(one, other)))

    def _owner(self, record: Record) -> str | None:
        """None if it is global. That goes by its place, since one from the trash has no scope."""
        project, file = self._project, Path(record.file)
        if project.holds_its_records and file.is_relative_to(project.folder):
            return project.name
        return record.project or (None if file.is_relative_to(project.settings.home) else project.name)

    def _write(self, arrival: Arrival, adopted: Adopted, ids: dict[str, str]) -> Adopted:
        record = adopted.record
        record = replace(
            record,
            related=tuple(ids.get(id, id) for id in record.related),
            supersedes=tuple(ids.get(id, id) for id in record.supersedes),
        )
        try:
            self._project.require_inside(Path(record.file))
            typed = _masked_file(arrival.markdown, record) if arrival.markdown else ""
            data = _with_fields(typed.encode(), record) if typed else writing.render(record)
        except ErrataError as error:
            return Adopted(record, "refused", reason=str(error).removeprefix("Nothing was saved: "))
        self.changes.append(FileWrite(Path(record.file), None, data))
        return Adopted(record, "added", adopted.masked or typed != arrival.markdown)


def _filled(record: Record) -> dict[str, Any]:
    names = (field.name for field in fields(Record) if field.name not in ("kind", "id", "status", "scope"))
    return {name: value for name in names if (value := getattr(record, name))}


def _masked_file(markdown: str, record: Record) -> str:
    """Comments and unknown keys are masked too, and checks are not."""
    parsed = parse(markdown.encode(errors="replace"), record.kind, record.file)
    lines, pieces, position = parsed.document.raw, [parsed.document.mark.decode()], 0
    for span in sorted((entry.span for entry in parsed.entries.get("checks", ())), key=min):
        pieces += [mask("".join(lines[position : span.start])), *lines[span.start : span.stop]]
        position = span.stop
    return "".join([*pieces, mask("".join(lines[position:]))])


def _with_fields(data: bytes, record: Record) -> bytes:
    names = (field.name for field in fields(Record) if field.name not in ("scope", "notes"))
    return writing.edit(data, record, {name: getattr(record, name) for name in names})
