"""From what a caller gives to the change that would store it. Nothing here writes."""

import datetime as dt
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from errata.checks.check import Rulebook
from errata.checks.examples import failures, require_proven
from errata.errors import ErrataError
from errata.records import writing
from errata.records.display import label
from errata.records.masking import mask_fields
from errata.records.record import FOLDERS, Kind, Record, new_id
from errata.records.validation import validated
from errata.store.catalog import Catalog
from errata.store.project import Project
from errata.store.writer import FileWrite


@dataclass(frozen=True)
class Draft:
    record: Record
    values: dict[str, Any]
    """The fields that the caller gave, as they are stored."""
    was_masked: bool


def of_new(project: Project, record: Record) -> Draft:
    blank = Record(record.kind, "")
    names = (field.name for field in fields(Record) if field.name not in ("id", "scope", "file", "notes"))
    given = {name: getattr(record, name) for name in names if getattr(record, name) != getattr(blank, name)}
    values, was_masked = _storable(project, record.kind, given | {"title": record.title})
    draft = placed(project, Record(record.kind, **values, scope=record.scope))
    require_proven(draft)
    return Draft(draft, values, was_masked)


def placed(project: Project, record: Record) -> Record:
    """With an id, a date, and the file and project that its scope calls for."""
    home, is_global = project.settings.home, record.scope == "global"
    name = "" if is_global else project.name if project.root else record.project or project.name
    folder = home if is_global else project.folder
    record = replace(
        record,
        id=new_id(record.kind),
        date=record.date or dt.date.today(),
        project="" if project.holds_its_records else name,
        scope="project" if name or folder != home else "global",
    )
    return replace(record, file=str(folder / FOLDERS[record.kind] / writing.file_name(record)))


def linked(catalog: Catalog, record: Record, similar: Sequence[Record]) -> Record:
    supersedes = _superseded(catalog, record, record.supersedes)
    # A link to a record in another folder would lead nowhere for whoever else reads this one.
    links = (other.id for other in similar if catalog.same_folder(other, record))
    related = tuple(id for id in dict.fromkeys((*record.related, *links)) if id not in supersedes)
    return replace(record, supersedes=supersedes, related=related)


def merged_into(earlier: Record, draft: Draft) -> dict[str, Any]:
    """The changes of an upsert: lists merge, and text replaces."""
    return {
        name: (*getattr(earlier, name), *value) if isinstance(value, tuple) else value
        for name, value in draft.values.items()
        if name not in ("title", "project")
    }


def of_change(
    project: Project, catalog: Catalog, record: Record, given: Mapping[str, Any]
) -> tuple[FileWrite, bool]:
    """The change to the record's file, and whether a secret was masked."""
    values, was_masked = _storable(project, record.kind, given)
    if "supersedes" in values:
        values["supersedes"] = _superseded(catalog, record, values["supersedes"])
    if "checks" in values:
        require_proven(replace(record, **values))
    elif "paths" in values:
        # Checks take their paths from the rule.
        for check in Rulebook([replace(record, **values)]).checks:
            if failure := next(failures(check), None):
                raise ErrataError(f"Nothing was saved. With these paths, {failure}.")
    if values.get("status") == "open" and (newer := catalog.superseded_by.get(record.file)):
        raise ErrataError(f"{label(newer)} supersedes {label(record)}. Clear its `supersedes` first.")
    before = Path(record.file).read_bytes()
    return FileWrite(Path(record.file), before, writing.edit(before, record, values)), was_masked


def _storable(project: Project, kind: Kind, given: Mapping[str, Any]) -> tuple[dict[str, Any], bool]:
    valid = validated(kind, given)
    values = mask_fields(valid)
    was_masked = values != valid
    if "checks" in values:
        values["checks"] = tuple(_portable(project, check) for check in values["checks"])
    if os.path.isabs(source := values.get("source", "")):
        values["source"] = project.relative(source) or source
    return _portable(project, values), was_masked


def _portable(project: Project, values: Mapping[str, Any]) -> dict[str, Any]:
    paths = values.get("paths")
    if not isinstance(paths, tuple):
        return dict(values)
    return {**values, "paths": tuple(_from_root(project, str(glob)) for glob in paths)}


def _from_root(project: Project, glob: str) -> str:
    """A path of this machine means nothing in a teammate's clone."""
    inside = project.relative(glob) if project.root and os.path.isabs(glob) else None
    return glob if inside is None else inside if "/" in inside else f"/{inside}"


def _superseded(catalog: Catalog, record: Record, names: Sequence[str]) -> tuple[str, ...]:
    """Their ids, once each is known to exist and to be within reach."""
    older = list(map(catalog.get, names))
    for old in older:
        if old.file == record.file or not catalog.same_folder(old, record):
            raise ErrataError(
                f"A record supersedes only others of its own scope, and so not {label(old)}."
                " Save it with that scope, or archive the old one."
            )
    newer, seen = catalog.superseded_by.get(record.file), {record.file}
    while newer and newer.file not in seen:
        if any(old.file == newer.file for old in older):
            raise ErrataError(
                f"{label(newer)} supersedes this record, so both would be lost. Clear its `supersedes` first."
            )
        seen.add(newer.file)
        newer = catalog.superseded_by.get(newer.file)
    return tuple(old.id for old in older)
