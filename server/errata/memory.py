"""Memory: the Python API, and the only path by which a record's file is written."""

import contextlib
import datetime as dt
import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from errata import drafting, telemetry
from errata.budget import NO_DEADLINE, Deadline
from errata.errors import ErrataError
from errata.records import writing
from errata.records.display import label
from errata.records.record import KINDS, PRESCRIPTIONS, Kind, Record, canonical
from errata.search import queries
from errata.search.match import FAINT, LIKELY, RELATED, Match
from errata.search.ranker import Ranker, Ranking
from errata.search.texts import statement
from errata.settings import Settings
from errata.snapshot import Snapshot
from errata.store.adoption import Adopted, Adoption, Arrival
from errata.store.backlog import Background, Progress, unseen
from errata.store.cache import vector_cache
from errata.store.catalog import NoSuchRecord
from errata.store.journal import Journal
from errata.store.loader import Loader
from errata.store.project import Project, same_project
from errata.store.trash import Trash
from errata.store.writer import FileWrite, Writer

if TYPE_CHECKING:
    from errata.library.library import Library
    from errata.search.likeness import Likeness
    from errata.search.models import Models

MAX_LINKS = 5
# How long a prompt, and a command, wait for the library.
_LIBRARY_SECONDS, _PATIENT_SECONDS = 0.5, 5.0


@dataclass(frozen=True)
class Saved:
    record: Record
    repeat: bool = False
    """Nothing was written: `record` already said this."""
    replaced: bool = False
    """An earlier version went to the trash."""
    masked: bool = False
    similar: tuple[Record, ...] = ()
    """Records that may say the same, or the opposite."""


class Memory:
    """The records of one project, and the central ones. Safe to share between threads."""

    def __init__(self, settings: Settings | None = None, *, download: bool = True) -> None:
        self.settings = settings or Settings.from_env()
        self.project = Project.find(self.settings)
        self.warnings: list[str] = []
        """What went wrong without stopping anything. A front end takes them and tells the user."""
        self.journal = Journal(self.project, self.warnings.append)
        self.trash = Trash(self.project)
        self.loader = Loader(self.project, Snapshot, self.warnings.append)
        self.ranker = Ranker(
            vector_cache(self.project, self.warnings.append), self.models, self.warnings.append
        )
        self.library = _library(self.project, self.warnings.append)
        self._background = Background(self.warnings.append)
        self._writer = Writer(self.settings.state)
        self._download = download
        self._models: list[Models] = []
        self._worktrees = {self.project.root: self}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for memory in self._worktrees.values():
            memory._background.close()
            memory.loader.close()
            memory.ranker.cache.close()
            memory.journal.close()
            if memory.library:
                memory.library.close()

    def models(self) -> "Models":
        from errata.search.models import Models

        # A list that worktrees share. If two threads race, both go on with its first item.
        if not self._models:
            self._models.append(
                Models(self.settings.models, download=self._download, warn=self.warnings.append)
            )
        return self._models[0]

    def at(self, path: Path) -> "Memory | None":
        """The memory of the worktree that holds `path`, if that is one of this repository."""
        project = Project.find(self.settings, path)
        if (
            project.root not in self._worktrees
            and project.git_dir
            and project.repository == self.project.repository
        ):
            other = Memory(replace(self.settings, start=project.root or path), download=self._download)
            other._models, other._worktrees = self._models, self._worktrees
            self._worktrees[project.root] = other
        return self._worktrees.get(project.root)

    def snapshot(self, deadline: Deadline = NO_DEADLINE, *, only_binding: bool = False) -> Snapshot:
        """The records as they are on disk now. What is unread at the deadline is left to the background."""
        self._writer.recover()
        snapshot = self.loader.load(deadline, only_binding=only_binding)
        if self.loader.is_behind:
            self.catch_up_in_background()
        return snapshot

    def catch_up(self, progress: Progress = unseen, *, index: bool = True) -> None:
        """Read every file that is new or changed, and index it."""

        def is_closed() -> bool:
            return self._background.is_closed

        self.loader.rescan()
        snapshot = self.loader.load(NO_DEADLINE, progress=progress, is_closed=is_closed)
        # Sorted out now, so that the first prompt does not pay for it.
        _ = snapshot.standing, snapshot.problems
        if index and not is_closed():
            self.ranker.catch_up(snapshot.all, progress, is_closed)

    def catch_up_in_background(self) -> None:
        self._background.start(self.catch_up)

    def forget_caches(self) -> None:
        self.loader.cache.clear()
        self.ranker.cache.clear()

    def take_warnings(self) -> list[str]:
        taken = self.warnings[:]
        del self.warnings[: len(taken)]
        return list(dict.fromkeys(taken))

    def get(self, id: str) -> Record:
        return self.snapshot().get(id)

    def read(self, id: str, *, prefix: bool = False) -> Record:
        """As `get`, and also a record of the library, which can be read but not changed."""
        try:
            return self.snapshot().get(id, prefix=prefix)
        except NoSuchRecord:
            if self.library and (record := self.library.get(id, _PATIENT_SECONDS)):
                return record
            raise

    def recall(
        self,
        query: str,
        limit: int = 5,
        *,
        kinds: Collection[Kind] = KINDS,
        project: str = "",
        file: str = "",
        tech_stack: Sequence[str] = (),
        floor: float = FAINT,
        advice: bool = True,
        snapshot: Snapshot | None = None,
        deadline: Deadline = NO_DEADLINE,
    ) -> list[Match]:
        """The open records closest to `query`, best first.

        `project` adds those of another project, and `advice` those of the team library, if there is one.
        A caller that has a `snapshot` saves a look at the files.
        """
        snapshot, limit = snapshot or self.snapshot(deadline), max(limit, 0)
        path = self.project.relative((self.project.root or self.settings.start) / file) if file else None
        ranking = self._rank(snapshot, query, floor, deadline)
        matches: Iterable[Match] = ranking.matches
        if path or tech_stack:
            matches = queries.lifted(matches, queries.lifts(snapshot.all, path, tech_stack), floor)
        wanted = (
            match
            for match in matches
            if match.record.status == "open"
            and match.record.kind in kinds
            and snapshot.applies(match.record, project)
        )
        local = list(islice(wanted, min(limit, len(snapshot.all))))
        if not (self.library and advice and ranking.is_encoded):
            return local
        seconds = _LIBRARY_SECONDS if deadline.is_set else _PATIENT_SECONDS
        others = self.library.recall(self.ranker.embeddings(), query, snapshot, seconds)
        fitting = [match for match in others if match.score > floor and match.record.kind in kinds]
        return list(heapq.merge(local, fitting, key=lambda match: -match.score))[:limit]

    def search(
        self, keyword: str = "", *, kind: str = "", category: str = "", project: str = "", status: str = ""
    ) -> list[Record]:
        """The records, of any status, that pass every filter; newest first."""
        snapshot = self.snapshot()
        if project:
            records = [
                record for record in snapshot.all if same_project(project, snapshot.project_of(record))
            ]
        else:
            records = snapshot.here if self.project.root else snapshot.all
        return queries.filtered(records, keyword, kind, category, status)

    def similar(
        self, record: Record, limit: int = MAX_LINKS, deadline: Deadline = NO_DEADLINE
    ) -> list[Match]:
        """Open and resolved records that may be about the same thing, and may or may not agree."""
        snapshot, found = self.snapshot(deadline), []
        for match in self._rank(snapshot, statement(record), RELATED, deadline).matches:
            other = match.record
            if other.file == record.file or not snapshot.applies(other, record.project):
                continue
            # To suggest that a fix has failed, or a link across kinds, takes more.
            if match.score > LIKELY or (other.kind == record.kind and other.status == "open"):
                found.append(match)
            if len(found) == limit:
                break
        return found

    def likeness(self, records: Sequence[Record]) -> "Likeness":
        from errata.search.likeness import Likeness

        try:
            return Likeness(records, self.ranker.embeddings())
        except ErrataError:
            # An API's model is down.
            return Likeness(records, None)

    def save(self, record: Record, *, deadline: Deadline = NO_DEADLINE) -> Saved:
        """Save a new record. Context that has the title of existing context replaces its text."""
        drafted = drafting.of_new(self.project, record)
        draft = drafted.record
        similar = tuple(match.record for match in self.similar(draft, deadline=deadline))
        with self._writing() as snapshot:
            earlier = queries.earlier_version(snapshot, draft)
            if earlier and draft.kind == "context":
                saved = self.revise(earlier.file, **drafting.merged_into(earlier, drafted))
            elif earlier and draft.kind != "lesson":
                saved = Saved(earlier, repeat=True)
            else:
                saved = Saved(drafting.linked(snapshot, draft, similar))
                self.project.require_inside(Path(draft.file))
                self._apply([FileWrite(Path(draft.file), None, writing.render(saved.record))])
        recurred = saved.repeat and draft.kind != "context"
        self.journal.note("repeated" if recurred else "saved", [saved.record])
        if earlier and draft.kind == "lesson":
            self.journal.note("repeated", [earlier])
        gone = (saved.record.id, *saved.record.supersedes)
        return replace(
            saved, masked=drafted.was_masked, similar=tuple(r for r in similar if r.id not in gone)
        )

    def adopt(
        self, arrivals: Iterable[Arrival], *, dry_run: bool = False, progress: Progress = unseen
    ) -> list[Adopted]:
        """Add records from elsewhere as they are, except those that are here or were forgotten."""
        with contextlib.nullcontext(self.snapshot()) if dry_run else self._writing() as snapshot:
            adoption = Adoption(self.project, snapshot.all, self.trash.contents())
            adopted = adoption.take(arrivals)
            # One by one: if this is cut short, the next call adds the rest.
            for done, change in enumerate([] if dry_run else adoption.changes):
                progress("Writing", done, len(adoption.changes))
                self._apply([change])
        return adopted

    def revise(self, id: str, /, **changes: Any) -> Saved:
        """Set fields; an empty value clears one. The version before goes to the trash."""
        return self.revise_all({id: changes})[0]

    def revise_all(self, changes: Mapping[str, Mapping[str, Any]]) -> list[Saved]:
        """Change several records, all or none."""
        with self._writing() as snapshot:
            edits: dict[str, tuple[Record, FileWrite, bool]] = {}
            for id, values in changes.items():
                record = snapshot.get(id)
                edits[record.file] = (record, *drafting.of_change(self.project, snapshot, record, values))
            changed = [
                (record, change) for record, change, _ in edits.values() if change.after != change.before
            ]
            with self.trash.keeping([(old, change.before or b"") for old, change in changed], "revised"):
                self._apply([change for _, change in changed])
            after = self.snapshot()
        return [
            Saved(after.at(file), repeat=c.after == c.before, replaced=c.after != c.before, masked=was_masked)
            for file, (_, c, was_masked) in edits.items()
        ]

    def resolve(self, ids: Sequence[str], resolution: str, prescription: str = "") -> list[Record]:
        """Mark lessons and decisions as fixed, all or none."""
        if not (ids and resolution.strip()):
            raise ErrataError("Give at least one id, and a resolution that says what fixed it.")
        if prescription and not (prescription := canonical(prescription, PRESCRIPTIONS) or ""):
            raise ErrataError(f"The type of a prescription is one of {', '.join(PRESCRIPTIONS)}.")
        with self._writing() as snapshot:
            for record in map(snapshot.get, ids):
                if record.kind not in ("lesson", "decision"):
                    raise ErrataError(
                        f"{label(record)} is a {record.kind}, and only lessons and decisions are resolved."
                        " Nothing was changed; leave it out, or archive it."
                    )
            fix = {"resolution": resolution, "prescription": prescription, "resolved": dt.date.today()}
            records = [
                saved.record for saved in self.revise_all({id: {"status": "resolved", **fix} for id in ids})
            ]
        self.journal.note("resolved", records, prescription)
        telemetry.post(self.settings, "resolve", records)
        return records

    def forget(self, id: str) -> Record:
        """Move the record's file to the trash."""
        with self._writing() as snapshot:
            record = snapshot.get(id)
            before = Path(record.file).read_bytes()
            with self.trash.keeping([(record, before)], "forgotten"):
                self._apply([FileWrite(Path(record.file), before, None)])
        return record

    def restore(self, id: str, back: int = 1) -> Record:
        """Put back a version from the trash, by default the newest. One in its place is trashed in turn."""
        with self._writing() as snapshot:
            trashed = self.trash.find(id, back)
            self.project.require_inside(trashed.file)
            before = trashed.file.read_bytes() if trashed.file.exists() else None
            replaced = []
            if before is not None:
                present = trashed.record()
                with contextlib.suppress(NoSuchRecord):
                    present = snapshot.at(str(trashed.file))
                replaced.append((present, before))
            with self.trash.keeping(replaced, "replaced"):
                self._apply([FileWrite(trashed.file, before, trashed.copy.read_bytes())])
            self.trash.release(trashed)
            return self.snapshot().at(str(trashed.file))

    def _rank(self, snapshot: Snapshot, query: str, floor: float, deadline: Deadline) -> Ranking:
        ranking = self.ranker.rank(snapshot.all, query, floor, deadline)
        if ranking.has_backlog:
            self.catch_up_in_background()
        return ranking

    @contextlib.contextmanager
    def _writing(self) -> Iterator[Snapshot]:
        # A first index is waited for outside the lock, which the user's other processes need too.
        self.snapshot()
        with self._writer.locked():
            self.loader.rescan()
            yield self.snapshot()

    def _apply(self, changes: Sequence[FileWrite]) -> None:
        self._writer.apply(changes)
        self.loader.rescan()


def _library(project: Project, warn: Callable[[str], None]) -> "Library | None":
    if not project.settings.library:
        return None
    from errata.library.library import Library

    return Library(project, warn)
