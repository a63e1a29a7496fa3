"""Records and pattern files that point at what is no longer there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from errata.records import globs
from errata.records.display import label
from errata.records.record import Problem, Record
from errata.snapshot import Snapshot
from errata.store import pattern_files
from errata.store.folders import Folder
from errata.store.provenance import Provenance


@dataclass(frozen=True)
class DeadLinks:
    """A record's links to records that are gone."""

    record: Record
    by_key: Mapping[str, Sequence[str]]

    @property
    def names(self) -> str:
        names = ", ".join(name for names in self.by_key.values() for name in names)
        if "supersedes" in self.by_key:
            return f"{names}; if that superseded an older record, see that the older one is still archived"
        return names


def stale(snapshot: Snapshot) -> list[Problem]:
    return [*outdated(snapshot), *link_problems(dead_links(snapshot), snapshot.project.settings.command)]


def outdated(snapshot: Snapshot) -> list[Problem]:
    """What pruning leaves to a person."""
    expired = [
        Problem(
            record.file, 1, f"{label(record)} expired after {record.expires}; archive it, or move `expires`"
        )
        for record in snapshot.expired
    ]
    sources = Provenance(snapshot.project).outdated(snapshot.open)
    return [*_unmatched_paths(snapshot), *expired, *sources, *_empty_patterns(snapshot)]


def dead_links(snapshot: Snapshot) -> list[DeadLinks]:
    return [DeadLinks(record, dead) for record in snapshot.here if (dead := snapshot.dead_links(record))]


def link_problems(links: Sequence[DeadLinks], command: str) -> Iterator[Problem]:
    remedy = f"`{command} prune --apply` removes that"
    for dead in links:
        yield Problem(
            dead.record.file, 1, f"{label(dead.record)} links to what is gone ({dead.names}); {remedy}"
        )


def _unmatched_paths(snapshot: Snapshot) -> Iterator[Problem]:
    # A global record's paths are meant for other projects too.
    scoped = [record for record in snapshot.with_paths if record.paths and record.scope != "global"]
    if not scoped or (files := snapshot.project.files()) is None:
        return
    indexes: dict[Folder, globs.FileIndex] = {}
    for record in scoped:
        folder = snapshot.folder_of(record)
        if snapshot.project.owner_of(folder) is not snapshot.project:
            continue
        if folder not in indexes:
            inside = (snapshot.project.from_base(folder, file) for file in files)
            indexes[folder] = globs.FileIndex([path for path in inside if path])
        if not indexes[folder].any_match(record.paths):
            paths = ", ".join(record.paths)
            yield Problem(
                record.file, 1, f"{label(record)} its paths match no file ({paths}); update or archive it"
            )


def _empty_patterns(snapshot: Snapshot) -> Iterator[Problem]:
    files = pattern_files.load(snapshot.project)
    used = {files.named(record.pattern) for record in snapshot.all}
    for each in files.all:
        if each not in used:
            remedy = "give its records that `pattern`, or delete it"
            yield Problem(each.file, 1, f'no record belongs to the pattern "{each.name}"; {remedy}')
