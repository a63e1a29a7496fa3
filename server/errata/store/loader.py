"""Keeps up with the files: each look finds what changed, and only that is read again."""

import datetime as dt
import os
import re
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

from errata.budget import Deadline
from errata.records.document import MAX_FILE
from errata.records.reading import read
from errata.records.record import Kind, Problem, Record
from errata.store.backlog import SLICE, Progress, let_others_in, unseen
from errata.store.cache import Reading, file_cache, last_record, load_readings, store_readings
from errata.store.catalog import Catalog
from errata.store.listing import Stamp, kind_of
from errata.store.project import Project
from errata.store.scanner import Scanner

_CACHED_A_STEP = 1000
_BINDING = re.compile(rb"(?i)(?:checks?|commands?|always|supersedes)['\" ]*:")
_PEEK = 4096


C = TypeVar("C", bound=Catalog)


class Loader(Generic[C]):
    """Whoever cannot wait for its lock is given what it published last."""

    def __init__(self, project: Project, kind: type[C], warn: Callable[[str], None]) -> None:
        self.cache = file_cache(project, warn)
        self._project = project
        self._kind = kind
        self._lock = threading.Lock()
        self.scanner = Scanner(project)
        self._readings: dict[str, Reading] = {}
        self._unsettled = False
        self._changed: list[str] = []
        self._uncached: list[str] = []
        self._urgent: set[str] = set()
        self._published: dict[Path | None, C] = {}
        """For each package that was asked about."""
        self._latest: C | None = None
        self._is_outdated = True

    def load(
        self,
        place: Project,
        deadline: Deadline,
        *,
        only_binding: bool = False,
        progress: Progress = unseen,
        is_closed: Callable[[], bool] = bool,
    ) -> C:
        """What the files say now, as far as they are read by the deadline.

        With `only_binding`, only the rules that are enforced or standing are waited for.
        """
        self.scanner.include(place.folders)
        has_looked, total = False, 0
        while True:
            last = self._published.get(place.package)
            if not self._lock.acquire(timeout=deadline.timeout if last else -1):
                assert last
                return last
            try:
                if not has_looked:
                    self._look()
                    has_looked, total = True, self._backlog
                self._step()
                left = self._backlog
                if (
                    not left
                    or deadline.has_passed
                    or is_closed()
                    or (only_binding and not self.may_lack_rules)
                ):
                    return self._publish(place)
            finally:
                self._lock.release()
            progress("Reading", max(total - left, 0), total)
            let_others_in()

    @property
    def is_behind(self) -> bool:
        """Whether files are unread, or it is time to scan in case the watcher has missed something."""
        return self.scanner.is_overdue or self._backlog > 0

    @property
    def may_lack_rules(self) -> bool:
        """Whether a rule that is enforced or standing may still be unread."""
        next_up = self._uncached[-1:]
        return bool(self._changed) or any(file in self._urgent for file in next_up)

    def close(self) -> None:
        self.cache.close()
        self.scanner.close()

    @property
    def _backlog(self) -> int:
        return len(self._changed) + len(self._uncached)

    def _publish(self, place: Project) -> C:
        if self._is_outdated:
            self._published, self._is_outdated = {}, False
        published = self._published.get(place.package)
        # A record may expire at midnight, while no file changes.
        if published is None or published.day != dt.date.today():
            records, problems = [], list(self.scanner.listing.problems)
            for reading in self._readings.values():
                problems += reading.problems
                if reading.record:
                    records.append(reading.record)
            published = self._kind(place, records, problems, muted=self.scanner.muted, earlier=self._latest)
            self._published[place.package] = self._latest = published
        return published

    def _look(self) -> None:
        before = self.scanner.listing.problems, self.scanner.muted
        if not (self.scanner.look() or self._unsettled):
            return
        stamps = self.scanner.listing.stamps
        for file in self._readings.keys() - stamps.keys():
            del self._readings[file]
            self._is_outdated = True
        if before != (self.scanner.listing.problems, self.scanner.muted):
            self._is_outdated = True
        self._unsettled, self._uncached = False, []
        self._urgent.clear()
        self._changed = [
            file
            for file, stamp in stamps.items()
            if file not in self._readings or self._readings[file].stamp != stamp
        ]

    def _step(self) -> None:
        """Take in some of what changed."""
        if self._changed:
            self._take_from_cache()
        if self._uncached and not self._changed:
            self._take_from_disk()

    def _take_from_cache(self) -> None:
        files = self._changed[-_CACHED_A_STEP:]
        del self._changed[-_CACHED_A_STEP:]
        cached = load_readings(self.cache, {file: self.scanner.listing.stamps[file] for file in files})
        self._accept(cached)
        uncached = [file for file in files if file not in cached]
        self._uncached += uncached
        self._urgent.update(file for file in uncached if self._is_rule(file) and _seems_binding(file))
        if not self._changed:
            self._uncached.sort(key=self._precedence)

    def _precedence(self, file: str) -> tuple[bool, bool, int]:
        """While a large store is read its checks already hold, and a large file keeps no other waiting."""
        return file in self._urgent, self._is_rule(file), -self.scanner.listing.stamps[file][2]

    def _is_rule(self, file: str) -> bool:
        return self._kind_of(file) == "rule"

    def _take_from_disk(self) -> None:
        stop, fresh = time.monotonic() + SLICE, {}
        while self._uncached and time.monotonic() < stop:
            file = self._uncached.pop()
            fresh[file] = self._read(file)
        self._accept(fresh)
        store_readings(self.cache, fresh)

    def _accept(self, readings: dict[str, Reading]) -> None:
        for file, new in readings.items():
            old = self._readings.get(file)
            self._unsettled |= new.stamp is None
            if old and (old.record, old.problems) == (new.record, new.problems):
                # The same object, so that the index sees no change.
                self._readings[file] = replace(old, stamp=new.stamp)
            else:
                self._readings[file], self._is_outdated = new, True

    def _read(self, file: str) -> Reading:
        stamp, began = self.scanner.listing.stamps[file], time.time_ns()
        try:
            with open(file, "rb") as stream:
                data = stream.read(MAX_FILE + 1)
        except FileNotFoundError:
            return Reading(None, None, ())
        except OSError as error:
            return Reading(None, None, (Problem(file, 1, f"not loaded: {error.strerror}; make it readable"),))
        record, problems = read(data, self._kind_of(file), file)
        tier = self._project.folder_of(file).tier
        # A central record that names a project is that project's.
        if record and (tier == "private" or (tier == "global" and not record.project)):
            record = replace(record, scope=tier)
        if record is None and problems and (last := self._last_good(file)):
            message = f"{problems[0].message}. Until then, its last good version holds"
            first = replace(problems[0], message=message, last_good_holds=True)
            record, problems = last, (first, *problems[1:])
        return Reading(stamp if _is_settled(stamp, began) else None, record, problems)

    def _last_good(self, file: str) -> Record | None:
        """A conflict in a rule must not switch its checks off."""
        last = self._readings[file].record if file in self._readings else last_record(self.cache, file)
        return last if last and last.checks else None

    def _kind_of(self, file: str) -> Kind:
        mounts = [mount for mount in self.scanner.listing.mounts if file.startswith(f"{mount}{os.sep}")]
        return kind_of(file, Path(max(mounts, key=len)) if mounts else self._project.folder_of(file).path)


def _seems_binding(file: str) -> bool:
    """A guess, far cheaper than parsing, which decides only the order of reading."""
    try:
        with open(file, "rb") as stream:
            return bool(_BINDING.search(stream.read(_PEEK).replace(b"\0", b"")))
    except OSError:
        return False


def _is_settled(stamp: Stamp, now: int) -> bool:
    """A second edit within one tick of the file system's clock would leave the stamp as it is."""
    tick = 2_000_000_000 if stamp[1] % 1_000_000_000 == 0 else 20_000_000
    return abs(now - stamp[1]) > tick and abs(now - stamp[0]) > tick
