"""Writes that happen whole or not at all, also when the process is killed."""

import base64
import contextlib
import json
import os
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from errata.errors import ErrataError

LOCK_PATIENCE = 30


@dataclass(frozen=True)
class Change:
    """A file's bytes before and after; None where it does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None


def write_atomically(path: Path, data: bytes) -> None:
    _commit(_staged(path, data), path)


class Writer:
    """Applies changes under one lock for all of the user's processes."""

    def __init__(self, state: Path) -> None:
        self._state = state
        self._undo = state / "unfinished.json"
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
                self._roll_back()
            yield

    def recover(self) -> None:
        """Undo the part of a change that a killed process left behind."""
        # Whoever still holds a lock is alive, and will finish by itself.
        if os.path.exists(self._undo) and self._threads.acquire(blocking=False):
            try:
                with contextlib.suppress(ErrataError, OSError), self.locked(patience=0.2):
                    pass
            finally:
                self._threads.release()

    def apply(self, changes: Sequence[Change]) -> None:
        with self.locked(), contextlib.ExitStack() as cleanup:
            # All the space is claimed before the first file changes.
            staged = {}
            for change in changes:
                if change.after is not None:
                    staged[change.path] = _staged(change.path, change.after)
                    cleanup.callback(staged[change.path].unlink, missing_ok=True)
            if len(changes) > 1:
                notes = [[str(c.path), _as_text(c.before), _as_text(c.after)] for c in changes]
                write_atomically(self._undo, json.dumps(notes).encode())
                cleanup.callback(self._roll_back)
            for change in changes:
                # Editors know nothing of our lock.
                if _contents(change.path) != change.before:
                    raise ErrataError(
                        f"{change.path} was changed meanwhile, so nothing was saved. Try again."
                    )
                if change.after is None:
                    change.path.unlink()
                else:
                    _commit(staged[change.path], change.path)
            self._undo.unlink(missing_ok=True)

    def _roll_back(self) -> None:
        if (notes := _contents(self._undo)) is None:
            return
        with contextlib.suppress(ValueError, TypeError):
            for name, before, after in json.loads(notes):
                path = Path(name)
                if _as_text(_contents(path)) != after:
                    continue
                if before is None:
                    path.unlink(missing_ok=True)
                else:
                    write_atomically(path, base64.b64decode(before))
        self._undo.unlink()


def _staged(path: Path, data: bytes) -> Path:
    # Users link settings and records into a dotfiles repository; the link must stay a link.
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".errata-{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        temporary.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    return temporary


def _commit(temporary: Path, path: Path) -> None:
    try:
        os.replace(temporary, os.path.realpath(path))
    finally:
        temporary.unlink(missing_ok=True)
    # The new name is only safe from a power cut once its folder is flushed, which Windows cannot do.
    with contextlib.suppress(OSError):
        folder = os.open(temporary.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _as_text(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()
