"""All the records at one moment, sorted out for the questions that are asked of them."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.records.record import Problem, Record, id_starts
from errata.store.project import Project, same_project


class NoSuchRecord(ErrataError):
    pass


class Catalog:
    def __init__(self, project: Project, records: Iterable[Record], problems: Iterable[Problem]) -> None:
        self._project = project
        self._own_folder = f"{project.folder}{os.sep}"
        self._problems = list(problems)
        self._as_filed = sorted(records, key=lambda record: record.file)
        self.superseded_by = {
            old.file: new
            for new in self._as_filed
            if new.supersedes and self.applies(new)
            for reference in new.supersedes
            for old in self._named(reference)
            if old is not new and self.same_folder(old, new)
        }
        self.all = [self._effective(record) for record in self._as_filed]
        """In both folders, other projects' records included."""

    @cached_property
    def here(self) -> list[Record]:
        """This project's records and the global ones, of every status."""
        return [record for record in self.all if self.applies(record)]

    @cached_property
    def open(self) -> list[Record]:
        return [record for record in self.here if record.status == "open"]

    @cached_property
    def standing(self) -> list[Record]:
        return [record for record in self.open if record.always]

    @cached_property
    def with_paths(self) -> list[Record]:
        return [record for record in self.open if record.paths]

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
                f"its id `{record.id}` is also that of {self._project.shown(first.file)}; change one",
            )
            for first, *others in self._by_id.values()
            for record in others
            if self.applies(first) and self.applies(record)
        ]
        return sorted([*self._problems, *shared], key=lambda problem: (problem.file, problem.line))

    def applies(self, record: Record, also: str = "") -> bool:
        """Whether the record is for this project, for every project, or for the project `also`."""
        if not record.project or self.is_committed(record):
            return True
        return self._project.is_called(record.project) or same_project(also, record.project)

    def is_committed(self, record: Record) -> bool:
        """Whether its file lies in the repository, where the whole team reads it."""
        return self._project.holds_its_records and record.file.startswith(self._own_folder)

    def same_folder(self, one: Record, other: Record) -> bool:
        return one.file.startswith(self._own_folder) == other.file.startswith(self._own_folder)

    def project_of(self, record: Record) -> str:
        if record.scope == "global":
            return ""
        return self._project.name if self.is_committed(record) else record.project or self._project.name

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
            paths = ", ".join(self._project.shown(record.file) for record in found[:8])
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
            remedy = f"For the reason, run {self._project.settings.command} doctor"
            raise NoSuchRecord(f"{self._project.shown(file)} is not a readable record. {remedy}")
        return self.all[index]

    def linked(self, record: Record) -> list[Record]:
        """Links are written on the newer record only, and followed both ways."""
        forward = [other for reference in record.related for other in self.find(reference)]
        both = {other.file: other for other in (*forward, *self._backlinks.get(record.file, ()))}
        return [other for file, other in both.items() if file != record.file]

    def _effective(self, record: Record) -> Record:
        return replace(record, status="archived") if record.file in self.superseded_by else record

    def _named(self, reference: str) -> list[Record]:
        found = self._by_id.get(reference.lower())
        if found:
            return [record for record in found if record.id == reference] or found
        return self._by_stem.get(reference.lower(), [])

    def _with_path(self, path: str) -> list[Record]:
        given = (self._project.root or self._project.settings.start) / os.path.expanduser(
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
