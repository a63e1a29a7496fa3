"""Finds which files the folders of one work tree hold, and says cheaply when nothing has changed."""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from errata.store import private, tracked
from errata.store.folders import Folder
from errata.store.listing import Listing, glance, scan
from errata.store.project import Project

if TYPE_CHECKING:
    from errata.store.watcher import Watcher

# Up to this many files, a scan before each answer is cheap, and nothing can be late.
WATCH_ABOVE = 3000
_TRUST_SECONDS = 60


class Scanner:
    def __init__(self, project: Project) -> None:
        self.listing = Listing()
        self.muted: frozenset[str] = frozenset()
        self._project = project
        # Replaced, never changed: other threads add to it without the loader's lock.
        self._folders = project.folders
        self._inventory = tracked.Inventory()
        self._watcher: Watcher | None = None
        self._glance: list[object] | None = None
        self._scanned = 0.0
        self._must_scan = False

    @property
    def is_overdue(self) -> bool:
        """Whether it is time to scan anyway, in case the watcher has missed something."""
        return self._watcher is not None and time.monotonic() > self._scanned + _TRUST_SECONDS

    @property
    def bases(self) -> set[str]:
        """The root, and the packages that are known so far."""
        return {str(folder.base) for folder in self._folders}

    def rescan(self) -> None:
        """The next look scans, whatever the watcher says: its events come late."""
        self._must_scan = True

    def include(self, folders: Iterable[Folder]) -> None:
        if new := [folder for folder in folders if folder not in self._folders]:
            self._folders = (*self._folders, *new)
            self.rescan()

    def find_packages(self) -> None:
        """All at once. Until then, each is found when something happens in it."""
        if self._project.root and self._project.git_dir and self._project.holds_its_records:
            self._inventory = tracked.inventory(self._project.root)
            packages = set(self._inventory.packages)
            if main := self._project.main_checkout:
                theirs = tracked.inventory(main).packages
                packages.update(self._project.root / package.relative_to(main) for package in theirs)
            for package in sorted(packages):
                self.include(self._project.inside(package).folders)
        self.rescan()

    def look(self) -> bool:
        """Bring the listing up to date, and say whether anything differs."""
        touched = self._touched()
        if touched == set() and not self._must_scan:
            return False
        listing = Listing(problems=self._inventory.problems())
        if touched is None or self._must_scan or not self._watcher:
            self._must_scan, self._scanned = False, time.monotonic()
        else:
            listing.untouched = {file: s for file, s in self.listing.stamps.items() if file not in touched}
        for folder in self._folders:
            if folder.is_inherited:
                self._scan_inherited(folder, listing)
            else:
                scan(folder.path, listing, cloned=folder.is_cloned)
        listing.untouched = {}
        before = self.listing, self.muted
        self.listing, self.muted = listing, private.muted(self._project)
        return before != (self.listing, self.muted)

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()

    def _scan_inherited(self, folder: Folder, listing: Listing) -> None:
        """Stray files there are for whoever works in the main checkout to hear about."""
        theirs = Listing(folders=listing.folders, mounts=listing.mounts)
        scan(folder.path, theirs, cloned=True)
        root, main = self._project.root, self._project.main_checkout
        assert root and main
        for file in tracked.added_in_main(root, main, folder, list(theirs.stamps)):
            listing.stamps[file] = theirs.stamps[file]

    def _touched(self) -> set[str] | None:
        """The files that may have changed; None if any may have."""
        if self._watcher is None and len(self.listing.stamps) > WATCH_ABOVE:
            from errata.store.watcher import Watcher

            self._watcher = Watcher()
        if self._watcher:
            return self._watcher.touched([folder.path for folder in self._folders], self.listing.linked)
        before, self._glance = self._glance, glance(self.listing.folders)
        if before and before == self._glance:
            return set()
        return None
