"""All the records at one moment, sorted out for the questions that are asked of them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from errata.errors import ErrataError
from errata.lazy import lazy_property
from errata.records import globs
from errata.records.display import details, excerpt, label
from errata.records.links import LINK_KEYS, file_stem, is_our_id, link_target, links_in, random_part
from errata.records.record import Problem, Record, id_starts
from errata.store.folders import Folder
from errata.store.names import Names
from errata.store.project import Project, same_project
from errata.store.succession import succession


class NoSuchRecord(ErrataError):
    pass


class _Version(NamedTuple):
    filed: Record
    """As its file has it, with its links as they were typed."""
    effective: Record
    """With ids for links, and archived if it is superseded or has expired."""

    @property
    def outcome(self) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        return self.effective.status, self.effective.related, self.effective.supersedes


class Catalog:
    def __init__(
        self,
        project: Project,
        records: Iterable[Record],
        problems: Iterable[Problem],
        muted: frozenset[str] = frozenset(),
        earlier: "Catalog | None" = None,
    ) -> None:
        self.project = project
        self.day = dt.date.today()
        self._muted = muted
        self._problems = list(problems)
        self._as_filed = sorted(_own_first(project, records), key=lambda record: record.file)
        self._names = Names(self._as_filed)
        self._succession = succession(self._supersessions())
        self.superseded_by = self._succession.superseded_by
        self._versions: dict[str, _Version] = self._effective_versions(earlier._versions if earlier else {})
        self.all = [version.effective for version in self._versions.values()]
        """In every folder, other projects' and packages' records included."""

    @lazy_property
    def here(self) -> list[Record]:
        """This project's records and the global ones, of every status."""
        return [record for record in self.all if self.applies(record)]

    @lazy_property
    def open(self) -> list[Record]:
        return [record for record in self.here if record.status == "open" and not self.is_muted(record)]

    @lazy_property
    def in_work_tree(self) -> list[Record]:
        """The open records of every package, the muted ones too."""
        return [record for record in self.all if record.status == "open" and self._belongs(record)]

    @lazy_property
    def standing(self) -> list[Record]:
        return [record for record in self.open if record.always]

    @lazy_property
    def with_paths(self) -> list[Record]:
        """Those that come with a file: by their globs, or as the standing rules of its package."""
        found = []
        for record in self.in_work_tree:
            comes_with_a_file = record.paths or (record.always and self._is_of_a_package(record))
            if comes_with_a_file and not self.is_muted(record):
                found.append(record)
        return found

    @lazy_property
    def expired(self) -> list[Record]:
        """Those that count as archived only because their last day has passed."""
        found = []
        for filed in self._as_filed:
            if self._has_expired(filed) and filed.file not in self.superseded_by and self.applies(filed):
                found.append(self.at(filed.file))
        return found

    @lazy_property
    def titles(self) -> set[tuple[str, str, str]]:
        """Of every status: a copy of what was resolved here must not come back from elsewhere."""
        return {record.title_key() for record in self.here}

    @lazy_property
    def file_problems(self) -> list[Problem]:
        problems = [*self._problems, *self._shared_ids(), *self._rings(), *self._perhaps_renamed()]
        return sorted(problems, key=lambda problem: (problem.file, problem.line))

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

    def is_open(self, record: Record, also: str = "") -> bool:
        """Whether it may be recalled here. `also` is as for `applies`."""
        return record.status == "open" and self.applies(record, also) and not self.is_muted(record)

    def is_muted(self, record: Record) -> bool:
        return bool(self._muted) and self.project.full_name(record) in self._muted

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
        """The records that an id, a file's name or a link stands for."""
        return [self.at(record.file) for record in self._names.find(reference)]

    def get(self, reference: str, *, prefix: bool = False) -> Record:
        """The one record with this id or path, or with an id that starts so."""
        wanted = reference.strip().removeprefix("[").removesuffix("]")
        found = self._with_path(wanted) or self.find(reference) or self.find(wanted)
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
        if file not in self._versions:
            remedy = f"For the reason, run {self.project.settings.command} doctor"
            raise NoSuchRecord(f"{self.project.shown(file)} is not a readable record. {remedy}")
        return self._versions[file].effective

    def links_from(self, record: Record) -> list[Record]:
        """Those that its `related` or its text names."""
        filed = self._filed(record)
        found = [other for link in filed.related for other in self._targets(link, filed)]
        for _, text in details(filed):
            found += (other for link in links_in(text) for other in self._names.find(link, filed))
        return [self.at(file) for file in dict.fromkeys(other.file for other in found) if file != record.file]

    def links_to(self, record: Record) -> list[Record]:
        return self._backlinks.get(record.file, [])

    def linked(self, record: Record) -> list[Record]:
        """Links are written on the newer record only, and followed both ways."""
        both = {other.file: other for other in (*self.links_from(record), *self.links_to(record))}
        return list(both.values())

    def dead_links(self, record: Record) -> dict[str, tuple[str, ...]]:
        """By key, the names that lead to no record. A file that is there and does not read is not gone."""
        filed, dead = self._filed(record), {}
        for key in LINK_KEYS:
            names = [link_target(link) for link in getattr(filed, key) if self._is_dead(link, filed)]
            if names:
                dead[key] = tuple(names)
        return dead

    def predecessors(self, record: Record) -> list[Record]:
        """Those that are archived because the record supersedes them."""
        filed = self._filed(record)
        named = (old for link in filed.supersedes for old in self._targets(link, filed))
        return [self.at(old.file) for old in named if self.superseded_by.get(old.file) is filed]

    def successors(self, record: Record) -> Iterator[Record]:
        """The one that supersedes it, the one that supersedes that, and so on."""
        seen = {record.file}
        while (newer := self.superseded_by.get(record.file)) and newer.file not in seen:
            record = self.at(newer.file)
            seen.add(record.file)
            yield record

    def name_of(self, record: Record) -> str:
        """Its id or, if another record has that too, a link that tells them apart."""
        if len(self._names.by_id.get(record.id.lower(), ())) > 1:
            return self._names.link_to(record)
        return record.id

    def argument_for(self, record: Record) -> str:
        """What a command takes for it: its id or, if another record has that too, its path."""
        return self.project.shown(record.file) if len(self.find(record.id)) > 1 else record.id

    def link_to(self, name: str) -> str:
        """As it is written into a file."""
        found = self._names.find(name)
        return self._names.link_to(found[0]) if len(found) == 1 else name

    def spellings(self, record: Record, key: str) -> dict[str, str]:
        """For each name in its `related` or `supersedes`, the link that its file holds."""
        if record.file not in self._versions:
            return {}
        filed = self._filed(record)
        return {self._resolved(link, filed): link for link in getattr(filed, key)}

    def _belongs(self, record: Record) -> bool:
        """Whether it is for this work tree, or for every project."""
        if not record.project or record.scope == "private" or self.is_committed(record):
            return True
        return self.project.is_called(record.project)

    def _is_of_a_package(self, record: Record) -> bool:
        return self.folder_of(record).base not in self._bases_of_the_root

    @lazy_property
    def _bases_of_the_root(self) -> set[Path]:
        return {folder.base for folder in self.project.at_root().folders}

    def _filed(self, record: Record) -> Record:
        """As its file has it. One from the trash or the library has no other version."""
        return self._versions[record.file].filed if record.file in self._versions else record

    def _effective_versions(self, earlier: Mapping[str, _Version]) -> dict[str, _Version]:
        versions = {}
        for filed in self._as_filed:
            is_archived = filed.file in self.superseded_by or self._has_expired(filed)
            if not (is_archived or filed.related or filed.supersedes):
                versions[filed.file] = _Version(filed, filed)
                continue
            status = "archived" if is_archived else filed.status
            related = tuple(self._resolved(link, filed) for link in filed.related)
            supersedes = tuple(self._resolved(link, filed) for link in filed.supersedes)
            # The index takes a new object for a changed record, and would index it again.
            version = earlier.get(filed.file)
            if not (version and version.filed is filed and version.outcome == (status, related, supersedes)):
                version = _Version(
                    filed, replace(filed, status=status, related=related, supersedes=supersedes)
                )
            versions[filed.file] = version
        return versions

    def _has_expired(self, filed: Record) -> bool:
        return filed.status == "open" and filed.expires is not None and filed.expires < self.day

    def _targets(self, link: str, holder: Record) -> list[Record]:
        return self._names.find(link, holder, or_moved=True)

    def _resolved(self, link: str, holder: Record) -> str:
        found = self._targets(link, holder)
        return self.name_of(found[0]) if len(found) == 1 else link_target(link)

    def _is_dead(self, link: str, holder: Record) -> bool:
        if self._targets(link, holder):
            return False
        name = link_target(link).lower()
        return (
            name not in self._names_of_faulty_files and random_part(name) not in self._names_of_faulty_files
        )

    @lazy_property
    def _names_of_faulty_files(self) -> set[str]:
        names = {file_stem(problem.file).lower() for problem in self._problems}
        return (names | set(map(random_part, names))) - {""}

    def _supersessions(self) -> Iterator[tuple[Record, Record]]:
        for new in self._as_filed:
            if not (new.supersedes and self._belongs(new)):
                continue
            for link in new.supersedes:
                for old in self._targets(link, new):
                    if old is not new and self.same_folder(old, new):
                        yield new, old

    def _shared_ids(self) -> Iterator[Problem]:
        for first, *others in self._names.by_id.values():
            for record in others:
                if self.applies(first) and self.applies(record):
                    other = self.project.shown(first.file)
                    yield Problem(record.file, 1, f"its id `{record.id}` is also that of {other}; change one")

    def _rings(self) -> Iterator[Problem]:
        for kept, *others in self._succession.rings:
            ring = f"{label(kept)} and {', '.join(map(label, others[:5]))} supersede each other"
            yield Problem(kept.file, 1, f"{ring}, and this one counts; remove one's `supersedes`")

    def _perhaps_renamed(self) -> Iterator[Problem]:
        """A file without an id is known only by its name, so under another name it applies again."""
        lost: list[tuple[Record, str]] = []
        for record in self._as_filed:
            names = (link_target(link) for link in record.supersedes if self._is_dead(link, record))
            lost += ((record, name) for name in names if not _looks_like_ours(name))
        kinds = (
            {record.kind for record in self.open if record.id == file_stem(record.file)} if lost else set()
        )
        for record, name in lost:
            if record.kind in kinds and self.applies(record):
                gone = f"it supersedes `{excerpt(name, 80)}`, which is gone"
                remedy = (
                    "If that was renamed it applies again, so put its new name here; else remove the link"
                )
                yield Problem(record.file, 1, f"{gone}. {remedy}")

    def _with_path(self, path: str) -> list[Record]:
        if not path.lower().endswith((".md", ".markdown")):
            return []
        files = [file for file in self.project.meanings(path) if file in self._versions]
        return [self.at(file) for file in files[:1]]

    @lazy_property
    def _backlinks(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in self.here:
            for other in self.links_from(record):
                found[other.file].append(record)
        return dict(found)


def _looks_like_ours(name: str) -> bool:
    """Whether it is an id of ours or the name of such a file, and no mere word of six letters."""
    return is_our_id(name) or any(map(str.isdigit, random_part(name)))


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
    names = {(project.full_name(record), record.title) for record in own} if inherited else set()
    return own + [record for record in inherited if (project.full_name(record), record.title) not in names]
