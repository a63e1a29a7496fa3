"""What is slow to compute and safe to lose: parsed files and vectors."""

import contextlib
import datetime as dt
import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cache as once
from pathlib import Path
from typing import Any

from errata import records
from errata.database import Damaged, Database
from errata.records.record import DATES, Problem, Record
from errata.store.listing import Stamp
from errata.store.project import Project

_SCHEMA = "CREATE TABLE IF NOT EXISTS cache (key BLOB PRIMARY KEY, value BLOB NOT NULL);"
_KEYS_A_QUERY = 500
_VECTOR_FORMAT = b"sealed float32"


@dataclass(frozen=True, slots=True)
class Reading:
    """What one file said. Without a stamp, it is read again at the next look."""

    stamp: Stamp | None
    record: Record | None
    problems: tuple[Problem, ...]


class Cache:
    """Bytes by key, in a file of the user's cache folder."""

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._database = Database(path, _SCHEMA, warn, precious=False)
        self.has_lost_a_write = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return self._database.read(lambda db: _select(db, keys), {})

    def put(self, values: Mapping[bytes, bytes]) -> None:
        def replace(db: sqlite3.Connection) -> None:
            rows = [(key, value + _seal(key, value)) for key, value in values.items()]
            db.executemany("REPLACE INTO cache (key, value) VALUES (?, ?)", rows)
            # With its keys out of order, SQLite takes each write and never finds it again.
            if _select(db, list(values)) != values:
                raise Damaged

        if values and not self._database.write(replace):
            self.has_lost_a_write = True

    def clear(self) -> None:
        self._database.write(lambda db: db.execute("DELETE FROM cache"))

    def close(self) -> None:
        self._database.close()


def file_cache(project: Project, warn: Callable[[str], None]) -> Cache:
    """Named after the reader's own code, so that two versions of Errata never undo each other's work."""
    name = _digest(
        [
            _reader_version(),
            bytes(project.folder),
            bytes(project.settings.home),
            bytes(project.holds_its_records),
        ]
    )
    return Cache(project.settings.cache / f"files-{name}.db", warn)


def vector_cache(project: Project, warn: Callable[[str], None]) -> Cache:
    """Worktrees share one, so a new worktree embeds nothing."""
    name = _digest([_VECTOR_FORMAT, os.fsencode(project.key)])
    return Cache(project.settings.cache / f"vectors-{name}.db", warn)


def load_readings(cache: Cache, stamps: Mapping[str, Stamp]) -> dict[str, Reading]:
    """The cached readings that are still true."""
    found = {}
    for key, value in cache.get([os.fsencode(file) for file in stamps]).items():
        file = os.fsdecode(key)
        try:
            stamp, record, problems = json.loads(value)
            if stamp and tuple(stamp) == stamps[file]:
                listed = tuple(Problem(file, *problem) for problem in problems)
                found[file] = Reading(stamps[file], record and from_json({**record, "file": file}), listed)
        except (ValueError, TypeError):
            continue
    return found


def last_record(cache: Cache, file: str) -> Record | None:
    """What the file said when it was last read, whatever has happened to it since."""
    for value in cache.get([os.fsencode(file)]).values():
        with contextlib.suppress(ValueError, TypeError):
            _, record, _ = json.loads(value)
            return from_json({**record, "file": file})
    return None


def store_readings(cache: Cache, readings: Mapping[str, Reading]) -> None:
    cache.put(
        {
            os.fsencode(file): json.dumps(
                [
                    reading.stamp,
                    reading.record and to_json(reading.record),
                    [astuple(problem)[1:] for problem in reading.problems],
                ]
            ).encode()
            for file, reading in readings.items()
        }
    )


def to_json(record: Record) -> dict[str, Any]:
    values = ((field.name, getattr(record, field.name)) for field in fields(Record))
    return {name: str(value) if isinstance(value, dt.date) else value for name, value in values if value}


def from_json(data: Mapping[str, Any]) -> Record:
    values = _frozen(data)
    values |= {name: dt.date.fromisoformat(data[name]) for name in DATES if data.get(name)}
    return Record(**{**values, "checks": tuple(map(_frozen, data.get("checks", ())))})


def _frozen(data: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}


@once
def _reader_version() -> bytes:
    """Taken once: after an upgrade in place, the files are no longer the code that is running."""
    here = Path(__file__)
    code = (*sorted(Path(records.__file__).parent.glob("*.py")), here, here.with_name("loader.py"))
    return _digest(path.read_bytes() for path in code).encode()


def _select(db: sqlite3.Connection, keys: Sequence[bytes]) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    for start in range(0, len(keys), _KEYS_A_QUERY):
        some = keys[start : start + _KEYS_A_QUERY]
        query = f"SELECT key, CAST(value AS BLOB) FROM cache WHERE key IN ({','.join('?' * len(some))})"
        for key, sealed in db.execute(query, some):
            if sealed and sealed[-4:] == _seal(key, value := sealed[:-4]):
                found[key] = value
    return found


def _seal(key: bytes, value: bytes) -> bytes:
    """SQLite does not notice damage inside a value."""
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(4)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
