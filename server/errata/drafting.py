"""From what a caller gives to the change that would store it. Nothing here writes."""

import datetime as dt
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from errata import linking
from errata.checks.examples import failures, require_proven
from errata.checks.rulebook import Rulebook
from errata.errors import ErrataError
from errata.records import writing
from errata.records.display import details, label
from errata.records.document import decode
from errata.records.links import links_in
from errata.records.masking import mask, mask_fields
from errata.records.record import KINDS, Kind, Record, new_id
from errata.records.validation import validated
from errata.store import placement
from errata.store.adoption import masked_file
from errata.store.catalog import Catalog
from errata.store.project import Project
from errata.store.provenance import source_fields
from errata.store.writer import FileWrite

_SCOPES = ("project", "private", "global")


@dataclass(frozen=True)
class Draft:
    record: Record
    values: dict[str, Any]
    """The fields that the caller gave, as they are stored."""
    was_masked: bool


@dataclass(frozen=True)
class Revision:
    record: Record
    """As it was."""
    write: FileWrite
    was_masked: bool
    resolves: bool

    @property
    def is_change(self) -> bool:
        return self.write.after != self.write.before


def of_new(project: Project, record: Record) -> Draft:
    if record.kind not in KINDS:
        raise ErrataError(f"A record's kind is one of {', '.join(KINDS)}.")
    if record.scope not in _SCOPES:
        raise ErrataError(f"A record's scope is one of {', '.join(_SCOPES)}.")
    blank = Record(record.kind, "")
    names = (field.name for field in fields(Record) if field.name not in ("id", "scope", "file", "notes"))
    given = {name: getattr(record, name) for name in names if getattr(record, name) != getattr(blank, name)}
    base = project.folders[0].base if record.scope == "project" else project.folders[-1].base
    values, was_masked = _storable(base, record.kind, given | {"title": record.title})
    draft = placed(project, Record(record.kind, **values, scope=record.scope))
    sourced: dict[str, Any] = source_fields(project, draft, values)
    draft, values = replace(draft, **sourced), values | sourced
    require_proven(draft)
    return Draft(draft, values, was_masked)


def placed(project: Project, record: Record) -> Record:
    """With an id, a date, and the file and project that its scope calls for."""
    # In a project, a record is that project's, whatever name the caller gives.
    owner = "" if project.root else record.project
    dated = replace(record, id=new_id(record.kind), date=record.date or dt.date.today(), project=owner)
    return placement.placed(project, dated)


def of_saving(catalog: Catalog, record: Record) -> FileWrite:
    links = linking.as_typed(catalog, record, {"related": record.related, "supersedes": record.supersedes})
    filed = replace(record, related=links["related"], supersedes=links["supersedes"])
    return FileWrite(Path(record.file), None, writing.render(filed))


def of_forgetting(catalog: Catalog, records: Sequence[Record]) -> list[tuple[Record, FileWrite]]:
    """The writes that keep archived what these records superseded, where a newer one supersedes them."""
    return [
        (heir, _edit(catalog, heir, {"supersedes": names}))
        for heir, names in linking.inheritance(catalog, records)
    ]


def gained_by(earlier: Record, draft: Draft) -> dict[str, Any]:
    """What a record that already says this lacks: a check, a path, the standing of a rule."""
    gains: dict[str, Any] = {}
    for name, value in draft.values.items():
        present = getattr(earlier, name)
        if isinstance(value, tuple):
            new = tuple(item for item in value if item not in present)
            if new:
                gains[name] = (*present, *new)
        elif not present and name not in ("date", "project"):
            gains[name] = value
    # Only the user may weaken a check, and nobody is asked about a repeat.
    if earlier.checks and (narrowing := gains.keys() & {"paths", "expires"}):
        raise ErrataError(
            f"Nothing was saved: {label(earlier)} already says this, and `{min(narrowing)}` would narrow its"
            " checks. Revise or edit it instead."
        )
    return gains


def is_recurrence(earlier: Record, draft: Draft) -> bool:
    """Whether the same correction was made again, and not just given more reach."""
    if earlier.kind == "context":
        return False
    return earlier.kind == "lesson" or gained_by(earlier, draft).keys() <= {"when", "tags", "tech_stack"}


def merged_into(earlier: Record, draft: Draft) -> dict[str, Any]:
    """The changes of an upsert: lists merge, and text replaces."""
    return {
        name: (*getattr(earlier, name), *value) if isinstance(value, tuple) else value
        for name, value in draft.values.items()
        if name not in ("title", "project")
    }


def of_change(catalog: Catalog, record: Record, given: Mapping[str, Any]) -> Revision:
    values, was_masked = _storable(catalog.folder_of(record).base, record.kind, given)
    values |= source_fields(catalog.project, record, values)
    resolves = values.get("status") == "resolved" and (record.status != "resolved" or "resolved" in values)
    if resolves:
        _require_resolvable(record)
        # Without the day, whatever was logged before it would count as a relapse.
        values.setdefault("resolved", dt.date.today())
    if "supersedes" in values:
        values["supersedes"] = _supersedable(catalog, record, values["supersedes"])
    if "checks" in values:
        require_proven(replace(record, **values))
    elif "paths" in values:
        # Checks take their paths from the rule.
        for check in Rulebook([replace(record, **values)]).checks:
            if failure := next(failures(check), None):
                raise ErrataError(f"Nothing was saved. With these paths, {failure}.")
    if values.get("status") == "open":
        _require_able_to_open(catalog, record, values)
    return Revision(record, _edit(catalog, record, values), was_masked, resolves)


def of_sharing(catalog: Catalog, record: Record) -> tuple[Record, list[FileWrite]]:
    """A private record as the project's, and the writes that move it there."""
    if record.scope != "private":
        raise ErrataError(f"{label(record)} is not private, so there is nothing to share.")
    _require_no_private_links(catalog, record)
    owner = catalog.project.owner_of(catalog.folder_of(record)).at_root()
    # What was typed into the file by hand has not been masked, and neither has the file's name.
    name = Path(record.file).name
    is_fit = mask(record.title) == record.title and mask(name) == name
    public = replace(record, title=mask(record.title), scope="project", project="")
    shared = placement.placed(owner, public, name if is_fit else "")
    if os.path.lexists(shared.file):
        raise ErrataError(
            f"{catalog.project.shown(shared.file)} exists already. Rename one of the two files."
        )
    # A link holds the name of another private record, and would lead nowhere for the team.
    values: dict[str, Any] = {"project": shared.project}
    for key in ("related", "supersedes"):
        links = getattr(record, key)
        values[key] = tuple(link for link in links if all(r.scope != "private" for r in catalog.find(link)))
    edit = _edit(catalog, record, values)
    data = edit.after or b""
    text = decode(data).text
    if (masked := masked_file(text, record)) != text:
        data = masked.encode()
    return shared, [FileWrite(Path(shared.file), None, data), replace(edit, after=None)]


def _require_no_private_links(catalog: Catalog, record: Record) -> None:
    """One in the text cannot be dropped without rewording it."""
    for _, text in details(record):
        for link in links_in(text):
            for other in catalog.find(link):
                if other.scope == "private" and other.file != record.file:
                    raise ErrataError(
                        f"Nothing was shared: its text links to {label(other)}, which is private."
                        " Share that first, or take the link out."
                    )


def _require_resolvable(record: Record) -> None:
    if record.kind not in ("lesson", "decision"):
        raise ErrataError(
            f"{label(record)} is a {record.kind}, and only lessons and decisions are resolved."
            " Nothing was changed; leave it out, or archive it."
        )


def _storable(base: Path, kind: Kind, given: Mapping[str, Any]) -> tuple[dict[str, Any], bool]:
    valid = validated(kind, given)
    values = mask_fields(valid)
    was_masked = values != valid
    if "checks" in values:
        values["checks"] = tuple(_portable(base, check) for check in values["checks"])
    return _portable(base, values), was_masked


def _portable(base: Path, values: Mapping[str, Any]) -> dict[str, Any]:
    paths = values.get("paths")
    if not isinstance(paths, tuple):
        return dict(values)
    return {**values, "paths": tuple(_from_base(base, str(glob)) for glob in paths)}


def _from_base(base: Path, glob: str) -> str:
    """A path of this machine means nothing in a teammate's clone."""
    real = Path(os.path.realpath(glob))
    if not (os.path.isabs(glob) and real.is_relative_to(base)):
        return glob
    inside = real.relative_to(base).as_posix()
    return inside if "/" in inside else f"/{inside}"


def _edit(catalog: Catalog, record: Record, values: Mapping[str, Any]) -> FileWrite:
    before = Path(record.file).read_bytes()
    after = writing.edit(before, record, {**values, **linking.as_typed(catalog, record, values)})
    return FileWrite(Path(record.file), before, after)


def _supersedable(catalog: Catalog, record: Record, names: Sequence[str]) -> tuple[str, ...]:
    """Only new names are judged: one that the record has may be of a record that is gone since."""
    new = [name for name in names if name not in record.supersedes]
    ids = dict(zip(new, map(catalog.name_of, linking.superseded(catalog, record, new)), strict=True))
    return tuple(ids.get(name, name) for name in names)


def _require_able_to_open(catalog: Catalog, record: Record, values: Mapping[str, Any]) -> None:
    if newer := catalog.superseded_by.get(record.file):
        raise ErrataError(f"{label(newer)} supersedes {label(record)}. Clear its `supersedes` first.")
    expires = values.get("expires", record.expires)
    if expires and expires < catalog.day and record in catalog.expired:
        raise ErrataError(f"{label(record)} expired on {expires}. Clear its `expires`, or give a later day.")
