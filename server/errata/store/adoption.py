"""Records that come from elsewhere: which of them are new, and the file that each one gets."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from errata.errors import ErrataError
from errata.records import writing
from errata.records.masking import mask, mask_fields
from errata.records.reading import parse
from errata.records.record import ID_LETTERS, Record, plain
from errata.store.placement import placed
from errata.store.project import Project, same_project
from errata.store.trash import Trashed
from errata.store.writer import FileWrite

_MOST_NAME_PARTS = 9
_NAME_PART = re.compile(r"\w[\w .-]{0,80}(?<![. ])")
# What a scan passes over, and what Windows takes for a device.
_RESERVED_NAME = re.compile(r"(?i)readme|con|prn|aux|nul|com\d|lpt\d")


@dataclass(frozen=True)
class Arrival:
    """A record from elsewhere, and what else is known about it."""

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
    """What became of an arrival."""

    record: Record
    """The new record, or the one that is there already."""
    outcome: Literal["added", "present", "forgotten", "refused"]
    masked: bool = False
    reason: str = ""


class Adoption:
    """Sorts arrivals into new and known, and collects in `changes` the files that the new ones need."""

    def __init__(self, project: Project, records: Iterable[Record], trash: Iterable[Trashed]) -> None:
        self.changes: list[FileWrite] = []
        # Imported globs start at the root.
        self._project = project.at_root()
        self._trash = {trashed.id: trashed for trashed in trash}
        self._by_id: dict[str, list[Record]] = defaultdict(list)
        self._by_title: dict[str, list[Record]] = defaultdict(list)
        # In lower case, since macOS and Windows take `A.md` and `a.md` for one file.
        self._new_files: set[str] = set()
        for record in records:
            self._by_id[record.id].append(record)
            self._by_title[plain(record.title)].append(record)

    def take(self, arrivals: Iterable[Arrival]) -> list[Adopted]:
        sorted_out = []
        # A link to what was not added leads to the record that stands for it.
        stand_ins = {}
        for arrival in arrivals:
            adopted = self._sort_out(arrival)
            sorted_out.append((arrival, adopted))
            if adopted.record.id != arrival.record.id:
                stand_ins[arrival.record.id] = adopted.record.id

        outcomes = []
        for arrival, adopted in sorted_out:
            if adopted.outcome == "added":
                outcomes.append(self._prepare_file(arrival, adopted, stand_ins))
            else:
                outcomes.append(adopted)
        return outcomes

    def _sort_out(self, arrival: Arrival) -> Adopted:
        given = _fields_except(arrival.record, "kind", "id", "status", "scope")
        masked = mask_fields(given)
        record = replace(arrival.record, id=self._id_for(arrival), **masked)
        # A file is named after its title, and so may repeat a secret.
        keeps_its_name = _is_plain_name(arrival.name) and masked["title"] == given["title"]
        name = arrival.name if keeps_its_name and mask(arrival.name) == arrival.name else ""
        record = placed(self._project, record, name, committed=arrival.committed)

        if twin := self._twin_by_id(record, arrival) or self._twin_by_wording(record, arrival):
            return Adopted(twin, "present")
        if self._was_forgotten(record):
            return Adopted(record, "forgotten")
        if not arrival.is_copy and self._is_here_but_unreadable(record):
            return Adopted(record, "present")

        record = replace(record, file=self._claim_file(record.file))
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
        is_taken = {record.scope for record in self._by_id.get(id, ())} == {"project"}
        if is_taken or second in self._by_id or second in self._trash:
            return second
        return id

    def _twin_by_id(self, new: Record, arrival: Arrival) -> Record | None:
        for old in self._by_id.get(new.id, ()):
            # An id that a person chose may well name two things.
            if arrival.is_copy and (old.kind, old.scope) != (new.kind, new.scope):
                continue
            if self._covers(old, new):
                return old
        return None

    def _twin_by_wording(self, new: Record, arrival: Arrival) -> Record | None:
        spellings = [new]
        if arrival.bare_title:
            spellings.append(replace(new, title=mask(arrival.bare_title)))
        for spelling in spellings:
            for old in self._by_title.get(plain(spelling.title), ()):
                # What a source has retired does not stand for what it still holds.
                if old.status != new.status and old.file.lower() in self._new_files:
                    continue
                if _says_all_of(old, spelling) and self._covers(old, new):
                    return old
        return None

    def _was_forgotten(self, record: Record) -> bool:
        trashed = self._trash.get(record.id)
        return trashed is not None and self._covers(trashed.record(), record)

    def _is_here_but_unreadable(self, record: Record) -> bool:
        is_loaded = any(other.file == record.file for other in self._by_id[record.id])
        return not is_loaded and os.path.lexists(record.file)

    def _claim_file(self, wanted: str) -> str:
        """The wanted file, or the first with a number that is free."""
        stem, ending = os.path.splitext(wanted)
        file, number = wanted, 1
        while file.lower() in self._new_files or os.path.lexists(file):
            number += 1
            file = f"{stem}-{number}{ending}"
        self._new_files.add(file.lower())
        return file

    def _covers(self, old: Record, new: Record) -> bool:
        """Whether `old` is in force where `new` is meant to be."""
        old_owner, new_owner = self._owner(old), self._owner(new)
        if old_owner is None:
            return True
        if new_owner is None:
            return False
        return old_owner == new_owner or same_project(old_owner, new_owner)

    def _owner(self, record: Record) -> str | None:
        """Its project, or None if it is global. That goes by its place: one from the trash has no scope."""
        folder = self._project.folder_of(record.file)
        if record.project and not folder.is_cloned:
            return record.project
        return None if folder.tier == "global" else self._project.name

    def _prepare_file(self, arrival: Arrival, adopted: Adopted, stand_ins: Mapping[str, str]) -> Adopted:
        record = replace(
            adopted.record,
            related=tuple(stand_ins.get(id, id) for id in adopted.record.related),
            supersedes=tuple(stand_ins.get(id, id) for id in adopted.record.supersedes),
        )
        was_masked = adopted.masked
        try:
            self._project.require_inside(Path(record.file))
            if arrival.markdown:
                typed = masked_file(arrival.markdown, record)
                was_masked = was_masked or typed != arrival.markdown
                data = writing.edit(typed.encode(), record, _fields_except(record, "scope", "notes"))
            else:
                data = writing.render(record)
        except ErrataError as error:
            return Adopted(record, "refused", reason=str(error).removeprefix("Nothing was saved: "))
        self.changes.append(FileWrite(Path(record.file), None, data))
        return Adopted(record, "added", was_masked)


def _is_plain_name(name: str) -> bool:
    """Whether it names a markdown file below a folder on any system: no way up, and no drive."""
    parts = name.split("/")
    if len(parts) > _MOST_NAME_PARTS or not name.lower().endswith((".md", ".markdown")):
        return False
    for part in parts:
        if not _NAME_PART.fullmatch(part) or _RESERVED_NAME.fullmatch(part.partition(".")[0]):
            return False
    return True


def _says_all_of(old: Record, new: Record) -> bool:
    """Whether `new` would add no word, path or check to `old`."""
    for said, known in zip(new.wording(), old.wording(), strict=False):
        if said and said != known:
            return False
    return old.paths in ((), new.paths) and new.checks in ((), old.checks)


def _fields_except(record: Record, *left_out: str) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(Record) if field.name not in left_out}


def masked_file(markdown: str, record: Record) -> str:
    """The file without its secrets. Comments and unknown keys are masked too, and checks are not."""
    parsed = parse(markdown.encode(errors="replace"), record.kind, record.file)
    lines = parsed.document.raw
    pieces, position = [parsed.document.mark.decode()], 0
    for checks in parsed.entries.get("checks", ()):
        pieces.append(mask("".join(lines[position : checks.span.start])))
        pieces += lines[checks.span.start : checks.span.stop]
        position = checks.span.stop
    pieces.append(mask("".join(lines[position:])))
    return "".join(pieces)
