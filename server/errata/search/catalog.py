"""Keeps up with the files: each look finds what changed, and only that is read again."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from errata.records import folders
from errata.records.document import MAX_FILE
from errata.records.folders import Listing, Stamp
from errata.records.project import Project
from errata.records.reading import read
from errata.records.record import Problem
from errata.search.backlog import SLICE
from errata.search.cache import Reading, file_cache, load_readings, store_readings
from errata.search.shelf import Shelf

if TYPE_CHECKING:
    from errata.search.watcher import Watcher

# Up to this many files, a scan before each answer is cheap, and nothing can be late.
WATCH_ABOVE = 3000
_TRUST_SECONDS = 60
_CACHED_A_STEP = 1000
_BINDING = re.compile(rb"(?i)(?:checks?|always|supersedes)['\" ]*:")
_PEEK = 4096


class Catalog:
    def __init__(self, project: Project, warn: Callable[[str], None]) -> None:
        self.cache = file_cache(project, warn)
        self._project = project
        self._listing = Listing()
        self._readings: dict[str, Reading] = {}
        self._watcher: Watcher | None = None
        self._glance: list[object] | None = None
        self._scanned = 0.0
        self._unsettled = self._must_scan = False
        self._changed: list[str] = []
        self._uncached: list[str] = []
        self._urgent: set[str] = set()
        self._shelf: Shelf | None = None

    @property
    def shelf(self) -> Shelf:
        if self._shelf is None:
            readings = self._readings.values()
            problems = [*self._listing.problems, *(p for reading in readings for p in reading.problems)]
            self._shelf = Shelf(self._project, [r.record for r in readings if r.record], problems)
        return self._shelf

    @property
    def backlog(self) -> int:
        return len(self._changed) + len(self._uncached)

    @property
    def is_overdue(self) -> bool:
        """Whether it is time to scan anyway, in case the watcher has missed something."""
        return self._watcher is not None and time.monotonic() > self._scanned + _TRUST_SECONDS

    def is_urgent(self) -> bool:
        """Whether a rule that is enforced or standing may still be unread."""
        return bool(self._changed) or (bool(self._uncached) and self._uncached[-1] in self._urgent)

    def distrust(self) -> None:
        """The next look scans, whatever the watcher says: its events come late."""
        self._must_scan = True

    def close(self) -> None:
        self.cache.close()
        if self._watcher:
            self._watcher.close()

    def look(self) -> None:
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
            folders.scan(folder, listing, cloned=cloned)
        listing.untouched = {}
        if listing == self._listing and not self._unsettled:
            return
        for file in self._readings.keys() - listing.stamps.keys():
            del self._readings[file]
            self._shelf = None
        if listing.problems != self._listing.problems:
            self._shelf = None
        self._listing, self._unsettled, self._uncached = listing, False, []
        self._urgent.clear()
        self._changed = [
            file
            for file, stamp in listing.stamps.items()
            if file not in self._readings or self._readings[file].stamp != stamp
        ]

    def step(self) -> int:
        """Take in some of what changed, and say how many files are left."""
        if self._changed:
            self._take_from_cache()
        if self._uncached and not self._changed:
            self._take_from_disk()
        return self.backlog

    def _touched(self) -> set[str] | None:
        """The files that may have changed; None if any may have."""
        if self._watcher is None and len(self._listing.stamps) > WATCH_ABOVE:
            from errata.search.watcher import Watcher

            self._watcher = Watcher(self._project.folders)
        if self._watcher:
            return self._watcher.touched()
        before, self._glance = self._glance, folders.glance(self._listing.folders)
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
        return folders.kind_of(file, self._folder_of(file)) == "rule"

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
                self._readings[file], self._shelf = new, None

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
        record, problems = read(data, folders.kind_of(file, folder), file)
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
