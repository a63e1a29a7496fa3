"""From the agent's patterns to the changes that store them: a name on each record, and a file for each."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from errata.errors import ErrataError
from errata.records.display import label
from errata.records.masking import mask
from errata.records.pattern_file import pattern_key
from errata.records.record import Record
from errata.report import findings
from errata.report.patterns import Pattern
from errata.report.report_file import is_shared
from errata.report.revisions import Revisions
from errata.snapshot import Snapshot
from errata.store import pattern_files
from errata.store.journal import Journal
from errata.store.pattern_files import PatternFiles
from errata.store.project import Project
from errata.store.writer import FileWrite


@dataclass(frozen=True)
class Grouping:
    """A pattern as the agent sees it. What it leaves empty stays as it is in the pattern's file."""

    name: str
    ids: Sequence[str]
    prescription_type: str = ""
    prescription: str = ""
    cause: str = ""
    declined: bool | None = None


@dataclass(frozen=True)
class Regrouping:
    changes: dict[str, dict[str, str]]
    """By the file of each record."""
    writes: list[FileWrite]
    names: list[str]


def plan(groupings: Sequence[Grouping], snapshot: Snapshot, journal: Journal) -> Regrouping:
    project = snapshot.project
    files, revisions = pattern_files.load(project), Revisions(project, journal)
    present = {pattern_key(each.name): each for each in findings.gather(snapshot, journal, files).patterns}
    planned = Regrouping({}, [], [])
    for grouping in _one_for_each_name(groupings, files):
        name = grouping.name
        members = [snapshot.get(id) for id in grouping.ids]
        for record in members:
            _require_groupable(record, name, planned)
            planned.changes[record.file] = {"pattern": name}
            if record.kind == "rule":
                # Noted now, before the name renews the file's time.
                revisions.last(record)
        pattern = present.get(pattern_key(name))
        values = _values(grouping, pattern, members)
        if pattern:
            members += (each.record for each in pattern.occurrences)
        if shared := [record for record in members if is_shared(record, snapshot)]:
            _require_discreet(f"{name}\n{grouping.cause}\n{grouping.prescription}", shared, snapshot)
        folder = project.folder if shared else _personal_folder(project, members)
        planned.writes.append(files.change(folder, name, values, planned.writes))
        planned.names.append(name)
    return planned


def note(regrouping: Regrouping, journal: Journal) -> None:
    """Once it is written. Within the day, this tells what came after it."""
    for name in regrouping.names:
        journal.mark("regrouped", pattern_key(name))


def _one_for_each_name(groupings: Sequence[Grouping], files: PatternFiles) -> list[Grouping]:
    """Each with the name as it is stored. Of two with one name the last counts, with the records of both."""
    found: dict[str, Grouping] = {}
    for grouping in groupings:
        name = " ".join(mask(grouping.name).split())
        if file := files.named(name):
            name = file.name
        earlier = found.get(pattern_key(name), Grouping(name, ()))
        found[pattern_key(name)] = replace(grouping, name=name, ids=[*earlier.ids, *grouping.ids])
    return list(found.values())


def _personal_folder(project: Project, members: Sequence[Record]) -> Path:
    if project.private_folder and any(record.scope != "global" for record in members):
        return project.private_folder
    return project.settings.home


def _require_groupable(record: Record, name: str, planned: Regrouping) -> None:
    if record.kind == "context":
        raise ErrataError(
            f"{label(record)} is context, and a pattern holds only lessons, decisions and rules."
            " Nothing was changed; leave it out."
        )
    if record.file in planned.changes and planned.changes[record.file]["pattern"] != name:
        raise ErrataError(f"{label(record)} is in two patterns. Nothing was changed; put it in one.")


def _require_discreet(text: str, shared: Sequence[Record], snapshot: Snapshot) -> None:
    """The team reads the file of a pattern that holds one of its records."""
    public, text = {record.plain_title for record in shared}, text.lower()
    for record in snapshot.here:
        if record.scope != "private" or record.plain_title in public:
            continue
        # A few words, or a hand-written file's name, may well be in the text by chance.
        is_quoted = len(record.plain_title.split()) > 3 and record.plain_title in text
        is_named = not record.id.isalpha() and record.id.lower() in text
        if is_quoted or is_named:
            raise ErrataError(
                f"{label(record)} is private, and this pattern's file is committed."
                " Nothing was changed; word the pattern without it."
            )


def _values(grouping: Grouping, pattern: Pattern | None, members: Sequence[Record]) -> dict[str, Any]:
    """The date moves to today, so whatever has lapsed since the old one is taken out."""
    values: dict[str, Any] = {"date": dt.date.today()}
    if grouping.cause:
        values["cause"] = mask(grouping.cause).strip()

    present_type = pattern.file.prescription_type if pattern and pattern.file else ""
    is_other_type = grouping.prescription_type not in ("", present_type)
    if pattern and (not pattern.is_prescribed or (present_type and is_other_type)):
        values |= {"prescription_type": "", "prescription": ""}
    if grouping.prescription_type:
        values["prescription_type"] = grouping.prescription_type
    if grouping.prescription:
        values["prescription"] = mask(grouping.prescription).strip()

    if grouping.declined is not None:
        values["declined"] = grouping.declined
    elif pattern:
        known = {each.record.file for each in pattern.occurrences} | pattern.corrected_again.keys()
        has_grown = any(record.file not in known for record in members)
        values["declined"] = pattern.stage == "declined" and not has_grown and not is_other_type
    return values
