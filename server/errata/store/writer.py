"""Writes that happen whole or not at all, also when the process is killed."""

import base64
import contextlib
import json
import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from errata.errors import ErrataError

LOCK_PATIENCE = 30
_TEMPORARY = re.compile(r"\.errata-[0-9a-f]{8}\.tmp")
_ABANDONED_AFTER = 3600


@dataclass(frozen=True)
class FileWrite:
    """A file's bytes before and after; None where it does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None


def write_atomically(path: Path, data: bytes) -> None:
    temporary = _temporary_for(path)
    _stage(temporary, path, data)
    _commit(temporary, path)
    _sweep_once(temporary.parent, minute=int(time.monotonic() // 60))


class Writer:
    """Applies changes under one lock for all of the user's processes."""

    def __init__(self, state: Path, *, spare_state: Path | None = None) -> None:
        """With a read-only home, the lock lies in `spare_state`, so that a project can still be written."""
        if spare_state and not _can_hold_files(state):
            state = spare_state / "errata"
        self._state = state
        self._undo = state / "unfinished.json"
        self._staging = state / "staging"
        self._waited_for = 0
        self._threads = threading.RLock()
        self._held = False

    @contextlib.contextmanager
    def locked(self, patience: float = LOCK_PATIENCE) -> Iterator[None]:
        # Imported late: most runs only read.
        from filelock import FileLock, Timeout

        with self._threads, contextlib.ExitStack() as stack:
            if not self._held:
                self._state.mkdir(parents=True, exist_ok=True, mode=0o700)
                try:
                    stack.enter_context(FileLock(self._state / "write.lock", timeout=patience))
                except Timeout:
                    raise ErrataError("Another Errata is writing and has not finished. Try again.") from None
                self._held = True
                stack.callback(setattr, self, "_held", False)
                self._clear_up()
            yield

    def recover(self) -> None:
        """Undo the part of a change that a killed process left behind."""
        # Whoever still holds a lock is alive, and will finish by itself.
        if os.path.exists(self._staging) and self._threads.acquire(blocking=False):
            try:
                with contextlib.suppress(ErrataError, OSError), self.locked(self._patience_of_a_reader()):
                    pass
            finally:
                self._threads.release()

    def apply(self, changes: Sequence[FileWrite]) -> None:
        with self.locked():
            staged = {change.path: _temporary_for(change.path) for change in changes}
            try:
                self._note_folders({temporary.parent for temporary in staged.values()})
                # All the space is claimed before the first file changes.
                for change in changes:
                    if change.after is not None:
                        _stage(staged[change.path], change.path, change.after)
                if len(changes) > 1:
                    notes = [[str(c.path), _as_text(c.before), _as_text(c.after)] for c in changes]
                    write_atomically(self._undo, json.dumps(notes).encode())
                for change in changes:
                    _carry_out(change, staged[change.path])
                if len(changes) > 1:
                    _remove(self._undo)
            except BaseException:
                # If this fails too, the notes stay for the next process.
                with contextlib.suppress(OSError):
                    self._clear_up()
                raise
            self._staging.unlink(missing_ok=True)

    def remove_leftovers(self, folder: Path) -> None:
        """The temporary files there of a writer that was killed, also if it left no note."""
        with self.locked():
            _sweep(folder, older_than=None)

    def _patience_of_a_reader(self) -> float:
        """Half a change is worth a short wait, but only one: its writer may have been suspended."""
        try:
            begun = self._undo.stat().st_mtime_ns
        except FileNotFoundError:
            return 0
        before, self._waited_for = self._waited_for, begun
        return 0 if begun == before else 0.2

    def _note_folders(self, folders: set[Path]) -> None:
        """Where temporary files will lie, should this process be killed."""
        try:
            self._staging.write_bytes(b"".join(bytes(folder) + b"\0" for folder in folders))
        except OSError as error:
            raise _about(self._state, error) from None

    def _clear_up(self) -> None:
        # First, since undoing needs the space that they take.
        for folder in (_contents(self._staging) or b"").split(b"\0")[:-1]:
            _sweep(Path(os.fsdecode(folder)), older_than=None)
        self._roll_back()
        self._staging.unlink(missing_ok=True)

    def _roll_back(self) -> None:
        if (notes := _contents(self._undo)) is None:
            return
        with contextlib.suppress(ValueError, TypeError):
            for name, before, after in json.loads(notes):
                path = Path(name)
                if _as_text(_contents(path)) != after:
                    continue
                if before is None:
                    _remove(path)
                else:
                    write_atomically(path, base64.b64decode(before))
        _remove(self._undo)


def _can_hold_files(folder: Path) -> bool:
    existing = next(place for place in (folder, *folder.parents) if os.path.exists(place))
    return os.path.isdir(existing) and os.access(existing, os.W_OK)


def _carry_out(change: FileWrite, temporary: Path) -> None:
    # Editors know nothing of our lock.
    if _contents(change.path) != change.before:
        raise ErrataError(f"{change.path} was changed meanwhile, so nothing was saved. Try again.")
    if change.after is None:
        _remove(change.path)
    else:
        _commit(temporary, change.path)


def _temporary_for(path: Path) -> Path:
    # Users link settings and records into a dotfiles repository; the link must stay a link.
    return Path(os.path.realpath(path)).with_name(f".errata-{secrets.token_hex(4)}.tmp")


def _stage(temporary: Path, path: Path, data: bytes) -> None:
    temporary.parent.mkdir(parents=True, exist_ok=True)
    try:
        with temporary.open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(path, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise _about(path, error) from None


def _about(path: Path, error: OSError) -> OSError:
    """A failed write names no file, or a temporary one."""
    return OSError(error.errno, error.strerror, str(path))


def _commit(temporary: Path, path: Path) -> None:
    try:
        _despite_readers(lambda: os.replace(temporary, os.path.realpath(path)))
    finally:
        temporary.unlink(missing_ok=True)
    _flush(temporary.parent)


def _remove(path: Path) -> None:
    _despite_readers(lambda: path.unlink(missing_ok=True))
    _flush(path.parent)


def _despite_readers(change: Callable[[], None]) -> None:
    """Windows refuses to replace or remove a file for the moment that another process reads it."""
    for _ in range(20 if os.name == "nt" else 0):
        with contextlib.suppress(PermissionError):
            return change()
        time.sleep(0.05)
    return change()


def _flush(folder: Path) -> None:
    """A name is only safe from a power cut once its folder is flushed, which Windows cannot do."""
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@lru_cache(maxsize=256)
def _sweep_once(folder: Path, minute: int) -> None:
    """Listing a folder at each of a thousand writes to it would take longer than the writes."""
    _sweep(folder, older_than=_ABANDONED_AFTER)


def _sweep(folder: Path, older_than: float | None) -> None:
    """Remove what killed writers left. Without the lock, only its age shows that a file is not in use."""
    with contextlib.suppress(OSError):
        for name in filter(_TEMPORARY.fullmatch, os.listdir(folder)):
            with contextlib.suppress(OSError):
                if older_than is None or (folder / name).lstat().st_mtime < time.time() - older_than:
                    (folder / name).unlink()


def _contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def _as_text(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()
