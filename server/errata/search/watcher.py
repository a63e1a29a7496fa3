"""Says whether the folders may have changed, for stores too large to scan before each answer."""

import os
from collections.abc import Sequence
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

# After these the watch may be on a folder that is gone, and stays silent for ever.
_BREAKING = (events.DirDeletedEvent, events.DirMovedEvent, events.EventsLostEvent)
# Not opening and closing, or each scan would call for the next.
_CHANGES = (
    *_BREAKING,
    events.DirCreatedEvent,
    events.DirAttribEvent,
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileAttribEvent,
)


class Watcher(events.FileSystemEventHandler):
    """Events are only a flag: one save in an editor makes a dozen, and some go missing."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._observer: BaseObserver | None = None
        self._inodes: list[int | None] = []
        self._changed = self._broken = False

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._broken |= isinstance(event, _BREAKING)
        self._changed = True

    def needs_a_scan(self) -> bool:
        """Ask before the scan, so that an edit made during it calls for another."""
        inodes = list(map(_inode, self._folders))
        if self._broken or inodes != self._inodes:
            self._restart(inodes)
        changed, self._changed = self._changed, False
        return changed or self._observer is None

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
        self._observer = None

    def _restart(self, inodes: list[int | None]) -> None:
        self.close()
        self._inodes, self._broken, self._changed = inodes, False, True
        self._observer = Observer()
        self._observer.start()
        try:
            for folder, inode in zip(self._folders, inodes, strict=True):
                if inode is not None:
                    self._observer.schedule(self, str(folder), recursive=True, event_filter=list(_CHANGES))
        except OSError:
            # The system has no watches left, so every answer scans.
            self.close()


def _inode(folder: Path) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None
