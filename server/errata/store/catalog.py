"""All the records at one moment, sorted out for the questions that are asked of them."""

import datetime as dt
import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from errata.errors import ErrataError
from errata.records import globs
from errata.records.display import excerpt
from errata.records.record import Problem, Record, id_starts
from errata.store.folders import Folder
from errata.store.project import Project, same_project


class NoSuchRecord(ErrataError):
    pass


class Catalog:
    def __init__(
        self,
        project: Project,
        records: Iterable[Record],
        problems: Iterable[Problem],
        muted: frozenset[str] = frozenset(),
    ) -> None:
        self.project = project
        self.day = dt.date.today()
        self._muted = muted
        self._problems = list(problems)
        self._as_filed = sorted(_own_first(project, records), key=lambda record: record.file)
        self.superseded_by = {
            old.file: new
            for new in self._as_filed
            if new.supersedes and self._belongs(new)
            for reference in new.supersedes
            for old in self._named(reference)
            if old is not new and self.same_folder(old, new)
        }
        self.all = [self._effective(record) for record in self._as_filed]
        """In every folder, other projects' and packages' records included."""

    @cached_property
    def here(self) -> list[Record]:
        """This project's records and the global ones, of every status."""
        return [record for record in self.all if self.applies(record)]

    @cached_property
    def open(self) -> list[Record]:
        return [record for record in self.here if record.status == "open" and not self.is_muted(record)]

    @cached_property
    def in_work_tree(self) -> list[Record]:
        """The open records of every package, the muted ones too."""
        return [record for record in self.all if record.status == "open" and self._belongs(record)]

    @cached_property
    def standing(self) -> list[Record]:
        return [record for record in self.open if record.always]

    @cached_property
    def with_paths(self) -> list[Record]:
        """Those that come with a file: by their globs, or as the standing rules of its package."""
        found = []
        for record in self.in_work_tree:
            if (record.paths or (record.always and self._is_of_a_package(record))) and not self.is_muted(
                record
            ):
                found.append(record)
        return found

    @cached_property
    def titles(self) -> set[tuple[str, str, str]]:
        """Of every status: a copy of what was resolved here must not come back from elsewhere."""
        return {record.title_key() for record in self.here}

    @cached_property
    def file_problems(self) -> list[Problem]:
        shared = [
            Problem(
                record.file,
                1,
                f"its id `{record.id}` is also that of {self.project.shown(first.file)}; change one",
            )
            for first, *others in self._by_id.values()
            for record in others
            if self.applies(first) and self.applies(record)
        ]
        return sorted([*self._problems, *shared], key=lambda problem: (problem.file, problem.line))

    def applies(self, record: Record, also: str = "") -> bool:
        """Whether the record is for this place, for every project, or for the project `also`."""
        if self._is_of_a_package(record) and self.folder_of(record) not in self.project.folders:
            return False
        return self._belongs(record) or same_project(also, record.project)

    def narrowness(self, record: Record, path: str) -> int | None:
        """How much of a path from the root the record's folder and globs spell out; None if none."""
        inner = self.project.from_base(self.folder_of(record), path)
        if inner is None:
            return None
        spelled = globs.narrowness(record.paths, inner) if record.paths else 0
        return None if spelled is None else spelled + max(len(path) - len(inner), 0)

    def folder_of(self, record: Record) -> Folder:
        return self.project.folder_of(record.file)

    def is_muted(self, record: Record) -> bool:
        return record.id in self._muted

    def is_committed(self, record: Record) -> bool:
        """Whether its file lies in the repository, where the whole team reads it."""
        return self.folder_of(record).is_cloned

    def same_folder(self, one: Record, other: Record) -> bool:
        """Whether whoever reads the one can read the other."""
        return self.folder_of(one).audience == self.folder_of(other).audience

    def project_of(self, record: Record) -> str:
        if record.scope == "global":
            return ""
        return self.project.name if self.is_committed(record) else record.project or self.project.name

    def find(self, reference: str) -> list[Record]:
        """The records that an id or a file's name stands for."""
        return [self._effective(record) for record in self._named(reference)]

    def get(self, reference: str, *, prefix: bool = False) -> Record:
        """The one record with this id or path, or with an id that starts so."""
        wanted = reference.strip().removeprefix("[").removesuffix("]")
        found = self.find(reference) or self.find(wanted) or self._with_path(wanted)
        if not found and prefix and wanted:
            starts = id_starts(wanted)
            found = [record for record in self.all if record.id.lower().startswith(starts)]
        found = [record for record in found if self.applies(record)] or found
        if len(found) > 1:
            paths = ", ".join(self.project.shown(record.file) for record in found[:8])
            raise ErrataError(
                f"`{excerpt(wanted, 80)}` fits {len(found)} records. Give the path instead: {paths}"
            )
        if not found:
            raise NoSuchRecord(
                f"No record has the id `{excerpt(wanted, 80)}`. List or search the records for it."
            )
        return found[0]

    def at(self, file: str) -> Record:
        index = bisect_left(self.all, file, key=lambda record: record.file)
        if index == len(self.all) or self.all[index].file != file:
            remedy = f"For the reason, run {self.project.settings.command} doctor"
            raise NoSuchRecord(f"{self.project.shown(file)} is not a readable record. {remedy}")
        return self.all[index]

    def linked(self, record: Record) -> list[Record]:
        """Links are written on the newer record only, and followed both ways."""
        forward = [other for reference in record.related for other in self.find(reference)]
        both = {other.file: other for other in (*forward, *self._backlinks.get(record.file, ()))}
        return [other for file, other in both.items() if file != record.file]

    def _belongs(self, record: Record) -> bool:
        """Whether it is for this work tree, or for every project."""
        if not record.project or record.scope == "private" or self.is_committed(record):
            return True
        return self.project.is_called(record.project)

    def _is_of_a_package(self, record: Record) -> bool:
        return self.folder_of(record).base not in self._bases_of_the_root

    @cached_property
    def _bases_of_the_root(self) -> set[Path]:
        return {folder.base for folder in self.project.at_root().folders}

    def _effective(self, record: Record) -> Record:
        return replace(record, status="archived") if record.file in self.superseded_by else record

    def _named(self, reference: str) -> list[Record]:
        found = self._by_id.get(reference.lower())
        if found:
            return [record for record in found if record.id == reference] or found
        return self._by_stem.get(reference.lower(), [])

    def _with_path(self, path: str) -> list[Record]:
        given = (self.project.root or self.project.settings.start) / os.path.expanduser(
            path.replace("\0", "")
        )
        spellings = (os.path.normpath(given), os.path.realpath(given))
        return [record for record in self.all if record.file in spellings]

    @cached_property
    def _by_id(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in self._as_filed:
            found[record.id.lower()].append(record)
        return dict(found)

    @cached_property
    def _by_stem(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in self._as_filed:
            found[record.file.rpartition(os.sep)[2].rpartition(".")[0].lower()].append(record)
        return dict(found)

    @cached_property
    def _backlinks(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in self.here:
            for reference in record.related:
                for other in self._named(reference):
                    found[other.file].append(record)
        return dict(found)


def _own_first(project: Project, records: Iterable[Record]) -> list[Record]:
    """Without the main checkout's copy of a record that a linked worktree has under another name."""
    if not project.main_checkout:
        return list(records)
    own, inherited = [], []
    for record in records:
        if project.folder_of(record.file).is_inherited:
            inherited.append(record)
        else:
            own.append(record)
    ids = {(record.id, record.title) for record in own}
    return own + [record for record in inherited if (record.id, record.title) not in ids]
