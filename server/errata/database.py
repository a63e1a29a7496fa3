"""A SQLite file that several processes share, and that replaces itself when it is damaged."""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

# Other writers hold the lock for a millisecond. One that holds it longer must not hold up a prompt.
PATIENCE = 0.4
_READ = "BEGIN"
# A plain BEGIN fails at once, whatever the timeout, when it later has to become a writer.
_WRITE = "BEGIN IMMEDIATE"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Damaged(sqlite3.DatabaseError):
    """Raised by work that meets damage which SQLite does not notice."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


class Database:
    """Work that cannot be done is skipped and reported: no answer depends on a database."""

    def __init__(self, path: Path, schema: str, warn: Callable[[str], None], *, precious: bool) -> None:
        self.path = path
        self._schema = schema
        self._warn = warn
        self._precious = precious
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._resting_until = {_READ: 0.0, _WRITE: 0.0}

    def read(self, work: Callable[[sqlite3.Connection], T], default: T) -> T:
        """Reading creates nothing."""
        return self._run(_READ, work, default) if os.path.exists(self.path) else default

    def write(self, work: Callable[[sqlite3.Connection], object]) -> bool:
        """Run `work` as one transaction, and say whether it was kept."""

        def kept(connection: sqlite3.Connection) -> bool:
            work(connection)
            return True

        return self._run(_WRITE, kept, False)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _run(self, begin: str, work: Callable[[sqlite3.Connection], T], default: T) -> T:
        with self._lock:
            if time.monotonic() < self._resting_until[begin]:
                return default
            for may_replace in (True, False):
                try:
                    with self._connect() as connection:
                        connection.execute(begin)
                        return work(connection)
                except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                    self.close()
                    if not (may_replace and self._is_damage(error) and self._replace()):
                        # One answer asks many times, and must wait only once.
                        self._resting_until |= dict.fromkeys((begin, _WRITE), time.monotonic() + 5 * PATIENCE)
                        # The index is several files, which fail together and deserve one notice.
                        place = self.path if self._precious else f"The index in {self.path.parent}"
                        self._warn(f"{place} cannot be used ({error}); going on without it.")
                        break
        return default

    def _connect(self) -> sqlite3.Connection:
        # Writes to a database that was deleted while open succeed into nothing.
        if self._connection and _inode(self.path) == self._inode:
            return self._connection
        self.close()
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._connection = sqlite3.connect(
            self.path, timeout=PATIENCE, isolation_level=None, check_same_thread=False
        )
        self._inode = _inode(self.path)
        give_up = time.monotonic() + PATIENCE
        while True:
            try:
                self._connection.executescript(
                    f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; {self._schema}"
                )
                return self._connection
            except sqlite3.OperationalError as error:
                # Switching to WAL ignores the timeout when several processes create the file at once.
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                    raise
                time.sleep(0.01)

    def _is_damage(self, error: Exception) -> bool:
        # Text that is no longer UTF-8 is noticed by Python, and so has no code.
        if (
            _code(error) in _DAMAGED
            or isinstance(error, UnicodeDecodeError)
            or "decode to UTF-8" in str(error)
        ):
            return True
        # This code stands for a mistake in a query as much as for a harmed schema.
        return _code(error) == sqlite3.SQLITE_ERROR and not self._is_sound()

    def _is_sound(self) -> bool:
        """Whether the file passes SQLite's check, and has every column of the schema."""
        try:
            with contextlib.closing(sqlite3.connect(":memory:")) as model:
                model.executescript(self._schema)
                with contextlib.closing(sqlite3.connect(self.path, timeout=PATIENCE)) as actual:
                    verdict = actual.execute("PRAGMA quick_check(1)").fetchone()[0]
                    return verdict == "ok" and _columns(model) <= _columns(actual)
        except sqlite3.Error as error:
            return _code(error) not in (*_DAMAGED, sqlite3.SQLITE_ERROR)

    def _replace(self) -> bool:
        if _inode(self.path) != self._inode:
            # Another process met the damage first, and what is there now is its fresh start.
            return True
        aside = f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{self._inode}"
        try:
            for suffix in ("-wal", "-shm", ""):
                with contextlib.suppress(FileNotFoundError):
                    if self._precious:
                        os.replace(f"{self.path}{suffix}", f"{aside}{suffix}")
                    else:
                        os.remove(f"{self.path}{suffix}")
        except OSError:
            return False
        if self._precious:
            self._warn(f"The journal was damaged and starts afresh; the old one is at {aside}.")
        else:
            self._warn("The index was damaged and is rebuilt from the files.")
        return True


def _columns(connection: sqlite3.Connection) -> set[tuple[str, str]]:
    query = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
    return set(connection.execute(query))


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _inode(path: Path) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return -1
