"""Says whether the folders may have changed, for stores too large to scan before each answer."""

import os
import threading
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
_MOST_PATHS = 10_000


class Watcher(events.FileSystemEventHandler):
    """Events only say where to look: one save in an editor makes a dozen, and some go missing."""

    def __init__(self) -> None:
        self._linked: tuple[str, ...] = ()
        self._observer: BaseObserver | None = None
        self._inodes: dict[Path, int | None] = {}
        self._touched: set[str] | None = set()
        self._lock = threading.Lock()
        self._broken = False

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._broken |= isinstance(event, _BREAKING)
        with self._lock:
            if (
                event.is_directory
                # Behind a link, a file has another name than the one that it is listed by.
                or os.fsdecode(event.src_path).startswith(self._linked)
                or self._broken
                or self._touched is None
                or len(self._touched) > _MOST_PATHS
            ):
                self._touched = None
            else:
                self._touched |= {os.fsdecode(event.src_path), os.fsdecode(event.dest_path or "")}

    def touched(self, folders: Sequence[Path], linked: Sequence[str]) -> set[str] | None:
        """The files with events since the last call; None if any file may have changed.

        Ask before the scan, so that an edit made during it calls for another.
        """
        self._linked = tuple(linked)
        inodes = {folder: _inode(folder) for folder in (*folders, *map(Path, linked))}
        restarts = self._broken or inodes != self._inodes
        if restarts:
            self._restart(inodes)
        with self._lock:
            touched, self._touched = self._touched, set()
        return None if restarts or self._observer is None else touched

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
        self._observer = None

    def _restart(self, inodes: dict[Path, int | None]) -> None:
        self.close()
        self._inodes, self._broken = inodes, False
        self._observer = Observer()
        self._observer.start()
        try:
            for folder, inode in inodes.items():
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
