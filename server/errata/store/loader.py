"""Keeps up with the files: each look finds what changed, and only that is read again."""

import os
import re
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from errata.budget import Deadline
from errata.records.document import MAX_FILE
from errata.records.reading import read
from errata.records.record import Problem
from errata.store.backlog import SLICE, Progress, let_others_in, unseen
from errata.store.cache import Reading, file_cache, load_readings, store_readings
from errata.store.catalog import Catalog
from errata.store.listing import Listing, Stamp, glance, kind_of, scan
from errata.store.project import Project

if TYPE_CHECKING:
    from errata.store.watcher import Watcher

# Up to this many files, a scan before each answer is cheap, and nothing can be late.
WATCH_ABOVE = 3000
_TRUST_SECONDS = 60
_CACHED_A_STEP = 1000
_BINDING = re.compile(rb"(?i)(?:checks?|always|supersedes)['\" ]*:")
_PEEK = 4096


C = TypeVar("C", bound=Catalog)


class Loader(Generic[C]):
    """Whoever cannot wait for its lock is given what it published last."""

    def __init__(self, project: Project, kind: type[C], warn: Callable[[str], None]) -> None:
        self.cache = file_cache(project, warn)
        self._project = project
        self._kind = kind
        self._lock = threading.Lock()
        self._listing = Listing()
        self._readings: dict[str, Reading] = {}
        self._watcher: Watcher | None = None
        self._glance: list[object] | None = None
        self._scanned = 0.0
        self._unsettled = self._must_scan = False
        self._changed: list[str] = []
        self._uncached: list[str] = []
        self._urgent: set[str] = set()
        self._published: C | None = None
        self._is_outdated = True

    def load(
        self,
        deadline: Deadline,
        *,
        only_binding: bool = False,
        progress: Progress = unseen,
        is_closed: Callable[[], bool] = bool,
    ) -> C:
        """What the files say now, as far as they are read by the deadline.

        With `only_binding`, only the rules that are enforced or standing are waited for.
        """
        has_looked, total = False, 0
        while True:
            may_give_up = deadline.is_set and self._published is not None
            if not self._lock.acquire(timeout=deadline.left if may_give_up else -1):
                assert self._published
                return self._published
            try:
                if not has_looked:
                    self._look()
                    has_looked, total = True, self._backlog
                self._step()
                left = self._backlog
                if not left or deadline.has_passed or is_closed() or (only_binding and not self._is_urgent()):
                    return self._publish()
            finally:
                self._lock.release()
            progress("Reading", max(total - left, 0), total)
            let_others_in()

    @property
    def is_behind(self) -> bool:
        """Whether files are unread, or it is time to scan in case the watcher has missed something."""
        is_overdue = self._watcher is not None and time.monotonic() > self._scanned + _TRUST_SECONDS
        return is_overdue or self._backlog > 0

    def rescan(self) -> None:
        """The next load scans, whatever the watcher says: its events come late."""
        self._must_scan = True

    def close(self) -> None:
        self.cache.close()
        if self._watcher:
            self._watcher.close()

    @property
    def _backlog(self) -> int:
        return len(self._changed) + len(self._uncached)

    def _is_urgent(self) -> bool:
        """Whether a rule that is enforced or standing may still be unread."""
        return bool(self._changed) or (bool(self._uncached) and self._uncached[-1] in self._urgent)

    def _publish(self) -> C:
        if self._published is None or self._is_outdated:
            records, problems = [], list(self._listing.problems)
            for reading in self._readings.values():
                problems += reading.problems
                if reading.record:
                    records.append(reading.record)
            self._published, self._is_outdated = self._kind(self._project, records, problems), False
        return self._published

    def _look(self) -> None:
        touched = self._touched()
        if touched == set() and not (self._must_scan or self._unsettled):
            return
        listing = Listing()
        if touched is None or self._must_scan or not self._watcher:
            self._must_scan, self._scanned = False, time.monotonic()
        else:
            listing.untouched = {file: s for file, s in self._listing.stamps.items() if file not in touched}
        for folder in self._project.folders:
            cloned = folder == self._project.folder and self._project.holds_its_records
            scan(folder, listing, cloned=cloned)
        listing.untouched = {}
        if listing == self._listing and not self._unsettled:
            return
        for file in self._readings.keys() - listing.stamps.keys():
            del self._readings[file]
            self._is_outdated = True
        if listing.problems != self._listing.problems:
            self._is_outdated = True
        self._listing, self._unsettled, self._uncached = listing, False, []
        self._urgent.clear()
        self._changed = [
            file
            for file, stamp in listing.stamps.items()
            if file not in self._readings or self._readings[file].stamp != stamp
        ]

    def _step(self) -> None:
        """Take in some of what changed."""
        if self._changed:
            self._take_from_cache()
        if self._uncached and not self._changed:
            self._take_from_disk()

    def _touched(self) -> set[str] | None:
        """The files that may have changed; None if any may have."""
        if self._watcher is None and len(self._listing.stamps) > WATCH_ABOVE:
            from errata.store.watcher import Watcher

            self._watcher = Watcher(self._project.folders)
        if self._watcher:
            return self._watcher.touched()
        before, self._glance = self._glance, glance(self._listing.folders)
        return set() if before and before == self._glance else None

    def _take_from_cache(self) -> None:
        files = self._changed[-_CACHED_A_STEP:]
        del self._changed[-_CACHED_A_STEP:]
        cached = load_readings(self.cache, {file: self._listing.stamps[file] for file in files})
        self._accept(cached)
        uncached = [file for file in files if file not in cached]
        self._uncached += uncached
        self._urgent.update(file for file in uncached if self._is_rule(file) and _seems_binding(file))
        if not self._changed:
            self._uncached.sort(key=self._precedence)

    def _precedence(self, file: str) -> tuple[bool, bool, int]:
        """While a large store is read its checks already hold, and a large file keeps no other waiting."""
        return file in self._urgent, self._is_rule(file), -self._listing.stamps[file][2]

    def _is_rule(self, file: str) -> bool:
        return kind_of(file, self._folder_of(file)) == "rule"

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
        stamp, began = self._listing.stamps[file], time.time_ns()
        try:
            with open(file, "rb") as stream:
                data = stream.read(MAX_FILE + 1)
        except FileNotFoundError:
            return Reading(None, None, ())
        except OSError as error:
            return Reading(None, None, (Problem(file, 1, f"not loaded: {error.strerror}; make it readable"),))
        folder = self._folder_of(file)
        record, problems = read(data, kind_of(file, folder), file)
        if record and not record.project and folder == self._project.settings.home:
            record = replace(record, scope="global")
        return Reading(stamp if _is_settled(stamp, began) else None, record, problems)

    def _folder_of(self, file: str) -> Path:
        inside = (folder for folder in self._project.folders if file.startswith(f"{folder}{os.sep}"))
        return max(inside, key=lambda folder: len(str(folder)))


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
