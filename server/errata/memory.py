"""Memory: the Python API, and the only path by which a record's file is written."""

import contextlib
import copy
import datetime as dt
import heapq
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from errata import drafting, linking, telemetry
from errata.budget import NO_DEADLINE, Deadline
from errata.checkout import Checkout
from errata.errors import ErrataError
from errata.records.record import KINDS, PRESCRIPTIONS, Kind, Record, canonical
from errata.search import queries
from errata.search.match import FAINT, LIKELY, RELATED, Match
from errata.search.texts import statement
from errata.settings import Settings
from errata.snapshot import Snapshot
from errata.store import private
from errata.store.adoption import Adopted, Adoption, Arrival
from errata.store.backlog import Progress, unseen
from errata.store.catalog import NoSuchRecord
from errata.store.project import Project, same_project
from errata.store.writer import FileWrite, Writer

if TYPE_CHECKING:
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
    """The records that apply in one place, and the central ones. Safe to share between threads."""

    def __init__(self, settings: Settings | None = None, *, download: bool = True) -> None:
        self.settings = settings or Settings.from_env()
        self.project = Project.find(self.settings)
        self.warnings: list[str] = []
        """What went wrong without stopping anything. A front end takes them and tells the user."""
        self._download = download
        self._models: list[Models] = []
        self._writer = Writer(
            self.settings.state, spare_state=self.project.git_dir and self.project.repository
        )
        self._start = self.project
        self._checkouts: dict[Path | None, Checkout] = {}
        self._places = {self.project: self}
        self._finding = threading.Lock()
        self._enter(self.project)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for checkout in self._checkouts.values():
            checkout.close()

    def models(self) -> "Models":
        from errata.search.models import Models

        # A list that all places share. If two threads race, both go on with its first item.
        if not self._models:
            self._models.append(
                Models(self.settings.models, download=self._download, warn=self.warnings.append)
            )
        return self._models[0]

    def at(self, path: Path) -> "Memory | None":
        """The same memory as seen from this folder; None if the start folder does not reach it."""
        place = Project.find(self.settings, path)
        with self._finding:
            if place not in self._places and self._start.reaches(place):
                view = copy.copy(self)
                view._enter(place)
                self._places[place] = view
            return self._places.get(place)

    def look_into(self, paths: Iterable[Path]) -> None:
        """Have the next snapshot hold the records of the packages that these paths lie in."""
        for path in paths:
            place = self.project.inside(path)
            if place.package and not self.project.has_worktree_at(place.package):
                self.loader.scanner.include(place.folders)

    def snapshot(self, deadline: Deadline = NO_DEADLINE, *, only_binding: bool = False) -> Snapshot:
        """The records as they are on disk now. What is unread at the deadline is left to the background."""
        self._writer.recover()
        return self._checkout.snapshot(self.project, deadline, only_binding=only_binding)

    def catch_up(self, progress: Progress = unseen, *, index: bool = True) -> None:
        """Read every file that is new or changed, and index it."""
        self._checkout.catch_up(progress, index=index)

    def catch_up_in_background(self) -> None:
        self._checkout.catch_up_in_background()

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
        ranking = self._checkout.rank(snapshot, query, floor, deadline)
        matches: Iterable[Match] = ranking.matches
        if path or tech_stack:
            matches = queries.lifted(matches, queries.lifts(snapshot, path, tech_stack), floor)
        wanted = (
            match
            for match in matches
            if match.record.kind in kinds and snapshot.is_open(match.record, project)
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
        for match in self._checkout.rank(snapshot, statement(record), RELATED, deadline).matches:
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
        similar = self.similar(draft, deadline=deadline)
        with self._writing() as snapshot:
            earlier = queries.earlier_version(snapshot, draft)
            if earlier is None or draft.kind == "lesson":
                saved = Saved(linking.linked(snapshot, draft, similar))
                self._apply([(saved.record, drafting.of_saving(snapshot, saved.record))])
            elif draft.kind == "context":
                saved = self.revise(earlier.file, **drafting.merged_into(earlier, drafted))
            elif gains := drafting.gained_by(earlier, drafted):
                saved = self.revise(earlier.file, **gains)
            else:
                saved = Saved(earlier, repeat=True)
        if earlier is None or draft.kind in ("lesson", "context"):
            self.journal.note("saved", [saved.record])
        if earlier and drafting.is_recurrence(earlier, drafted):
            self.journal.note("repeated", [earlier])
        gone = (saved.record.id, *saved.record.supersedes)
        others = tuple(match.record for match in similar if match.record.id not in gone)
        return replace(saved, masked=drafted.was_masked, similar=others)

    def adopt(
        self, arrivals: Iterable[Arrival], *, dry_run: bool = False, progress: Progress = unseen
    ) -> list[Adopted]:
        """Add records from elsewhere as they are, except those that are here or were forgotten."""
        with contextlib.nullcontext(self.snapshot()) if dry_run else self._writing() as snapshot:
            removed = [each for each in self.trash.contents() if not each.is_spare]
            adoption = Adoption(self.project, snapshot.all, removed)
            adopted = adoption.take(arrivals)
            added = {each.record.file: each.record for each in adopted if each.outcome == "added"}
            # One by one: if this is cut short, the next call adds the rest.
            for done, change in enumerate([] if dry_run else adoption.changes):
                progress("Writing", done, len(adoption.changes))
                self._apply([(added[str(change.path)], change)])
        return adopted

    def revise(self, id: str, /, **changes: Any) -> Saved:
        """Set fields; an empty value clears one. The version before goes to the trash."""
        return self.revise_all({id: changes})[0]

    def revise_all(
        self, changes: Mapping[str, Mapping[str, Any]], also: Sequence[FileWrite] = ()
    ) -> list[Saved]:
        """Change several records, and `also` files that are none, all or nothing."""
        with self._writing() as snapshot:
            revisions: dict[str, drafting.Revision] = {}
            for id, values in changes.items():
                record = snapshot.get(id)
                revisions[record.file] = drafting.of_change(snapshot, record, values)
            changed = [each for each in revisions.values() if each.is_change]
            with self.trash.keeping([(each.record, each.write.before or b"") for each in changed], "revised"):
                self._apply([(each.record, each.write) for each in changed], also)
            after = self.snapshot()
        for revision in revisions.values():
            if revision.resolves:
                fixed = after.at(revision.record.file)
                self.journal.note("resolved", [fixed], fixed.prescription)
        telemetry.post(
            self.settings, "resolve", [after.at(file) for file, each in revisions.items() if each.resolves]
        )
        return [
            Saved(after.at(file), repeat=not each.is_change, replaced=each.is_change, masked=each.was_masked)
            for file, each in revisions.items()
        ]

    def resolve(self, ids: Sequence[str], resolution: str, prescription: str = "") -> list[Record]:
        """Mark lessons and decisions as fixed, all or none."""
        ids = [ids] if isinstance(ids, str) else ids
        if not (ids and resolution.strip()):
            raise ErrataError("Give at least one id, and a resolution that says what fixed it.")
        if prescription and not (prescription := canonical(prescription, PRESCRIPTIONS) or ""):
            raise ErrataError(f"The type of a prescription is one of {', '.join(PRESCRIPTIONS)}.")
        fix = {"status": "resolved", "resolution": resolution, "prescription": prescription}
        fix_today = {**fix, "resolved": dt.date.today()}
        return [saved.record for saved in self.revise_all(dict.fromkeys(ids, fix_today))]

    def forget(self, id: str) -> Record:
        """Move the record's file to the trash."""
        return self.forget_all([id])[0]

    def forget_all(self, ids: Iterable[str]) -> list[Record]:
        """All or none."""
        with self._writing() as snapshot:
            records = list({record.file: record for record in map(snapshot.get, ids)}.values())
            versions = [(record, Path(record.file).read_bytes()) for record in records]
            removals = [(record, FileWrite(Path(record.file), data, None)) for record, data in versions]
            with self.trash.keeping(versions, "forgotten"):
                self._apply([*drafting.of_forgetting(snapshot, records), *removals])
        return records

    def restore(self, id: str, back: int = 1) -> Record:
        """Put back a version from the trash, by default the newest. One in its place is trashed in turn."""
        with self._writing() as snapshot:
            trashed = self.trash.find(id, back)
            self.project.require_inside(trashed.file)
            before = trashed.file.read_bytes() if trashed.file.exists() else None
            record, data, replaced = trashed.record(), trashed.copy.read_bytes(), []
            if before is not None:
                present = record
                with contextlib.suppress(NoSuchRecord):
                    present = snapshot.at(str(trashed.file))
                replaced.append((present, before))
            with self.trash.keeping(replaced, "replaced"):
                self._write([FileWrite(trashed.file, before, data)])
            self.trash.release(trashed)
            self.trash.keep_spare(record, data)
            self.look_into([trashed.file.parent])
            return self.snapshot().at(str(trashed.file))

    def share(self, id: str) -> Record:
        """Move a private record into the project. It keeps its id, and so its history."""
        with self._writing() as snapshot:
            record = snapshot.get(id)
            shared, writes = drafting.of_sharing(snapshot, record)
            self._write(writes)
            self.trash.keep_spare(shared, writes[0].after)
            return self.snapshot().at(shared.file)

    def mute(self, id: str) -> Record:
        """Switch a record off for this user in this project."""
        return self._set_muted(id, is_muted=True)

    def unmute(self, id: str) -> Record:
        return self._set_muted(id, is_muted=False)

    def _set_muted(self, id: str, *, is_muted: bool) -> Record:
        with self._writing() as snapshot:
            record = snapshot.get(id)
            self._write(private.muting(self.project, self.project.full_name(record), is_muted=is_muted))
        return record

    def _enter(self, place: Project) -> None:
        if place.root not in self._checkouts:
            self._checkouts[place.root] = Checkout(place.at_root(), self.models, self.warnings.append)
        self.project, self._checkout = place, self._checkouts[place.root]
        self.journal, self.trash = self._checkout.journal, self._checkout.trash
        self.loader, self.ranker = self._checkout.loader, self._checkout.ranker
        self.library = self._checkout.library

    @contextlib.contextmanager
    def _writing(self) -> Iterator[Snapshot]:
        self.project.require_present()
        # A first index is waited for outside the lock, which the user's other processes need too.
        self.snapshot()
        with self._writer.locked():
            self.loader.scanner.rescan()
            yield self.snapshot()

    def _apply(self, changes: Sequence[tuple[Record, FileWrite]], also: Sequence[FileWrite] = ()) -> None:
        self._write([*(write for _, write in changes), *also])
        for record, write in changes:
            self.trash.keep_spare(record, write.after)

    def _write(self, writes: Sequence[FileWrite]) -> None:
        for write in writes:
            self.project.require_inside(write.path)
        if self.project.identity:
            self.project.identity.keep_with_origin()
        self._writer.apply([*private.kept_out_of_git(self.project, writes), *writes])
        self.loader.scanner.rescan()
