"""What happened to the records, and what each conversation has been told. It is never committed."""

import json
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from errata.database import Database
from errata.records.masking import mask
from errata.records.record import Record
from errata.store.project import Project

DAY = 86_400
SESSION_DAYS = 30

Type = Literal[
    "watched",
    "briefed",
    "delivered",
    "saved",
    "repeated",
    "resolved",
    "blocked",
    "warned",
    "complied",
    "persisted",
    "lifted",
    "checked",
    "noticed",
    "regrouped",
    "reported",
    "reminded",
    "tried",
]
# These happen on every prompt, so they are only counted.
_COUNTED_ONLY = ("watched", "briefed", "delivered")

# Format 1. Later versions may only add to it: an older server may be running beside them.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS tallies (
    owner TEXT, record TEXT, type TEXT, count INTEGER, first REAL, last REAL,
    PRIMARY KEY (owner, record, type)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events (time REAL, owner TEXT, record TEXT, type TEXT, detail TEXT);
CREATE INDEX IF NOT EXISTS events_by_owner ON events (owner, type);
CREATE TABLE IF NOT EXISTS known (owner TEXT, version TEXT, PRIMARY KEY (owner, version)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sessions (
    session TEXT, key TEXT, value TEXT, time REAL, PRIMARY KEY (session, key)
) WITHOUT ROWID;
"""
# Columns are always named, since a later version may have added some.
_ADD_EVENT = "INSERT INTO events (time, owner, record, type, detail) VALUES (?, ?, ?, ?, ?)"


@dataclass(frozen=True, slots=True)
class Tally:
    count: int = 0
    first: float = 0.0
    last: float = 0.0


@dataclass(frozen=True, slots=True)
class Happening:
    time: float
    record: str
    type: Type
    detail: str


class Usage:
    """How often, and when, each thing happened to each record."""

    def __init__(self, tallies: Mapping[tuple[bool, str, str], Tally]) -> None:
        self._tallies = tallies
        self._never = Tally()

    def of(self, record: Record, type: Type) -> Tally:
        return self._tallies.get((record.scope == "global", record.id, type), self._never)

    def total(self, type: Type) -> int:
        """Over all records, also those that are gone."""
        return sum(tally.count for (_, _, its_type), tally in self._tallies.items() if its_type == type)


class Journal:
    """One file for the user. A global record has one history; any other has one for each repository."""

    def __init__(self, project: Project, warn: Callable[[str], None]) -> None:
        self._database = Database(project.settings.state / "journal.db", _SCHEMA, warn, precious=True)
        self._owner = os.fsencode(project.key).decode(errors="replace")
        self._identity = project.identity
        self._unsaved: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self.sessions_version = object()
        """Another object once this process has changed a session."""

    def note(self, type: Type, records: Iterable[Record], detail: str = "") -> None:
        now = time.time()
        rows = [("" if record.scope == "global" else self._owner, record.id, type, now) for record in records]

        def insert(db: sqlite3.Connection) -> None:
            db.executemany(
                "INSERT INTO tallies (owner, record, type, count, first, last) VALUES (?, ?, ?, 1, ?, ?)"
                " ON CONFLICT (owner, record, type) DO UPDATE SET count = count + 1, last = excluded.last",
                [(*row, now) for row in rows],
            )
            if type not in _COUNTED_ONLY:
                text = _excerpt(detail)
                db.executemany(_ADD_EVENT, [(now, *r[:3], text) for r in rows])

        if rows:
            self._file_under_owner(insert)

    def mark(self, type: Type, detail: str = "") -> None:
        """Note something that happened to the project, and to no record."""
        row = (time.time(), self._owner, "", type, _excerpt(detail))
        self._file_under_owner(lambda db: db.execute(_ADD_EVENT, row))

    def restate(self, type: Type, details: Mapping[str, str]) -> None:
        """Replace what this project has noted of this type on each of these ids."""
        now = time.time()

        def replace(db: sqlite3.Connection) -> None:
            for id, detail in details.items():
                where = (self._owner, id, type)
                db.execute("DELETE FROM events WHERE owner = ? AND record = ? AND type = ?", where)
                db.execute(_ADD_EVENT, (now, *where, detail))

        self._file_under_owner(replace)

    def last(self, type: Type) -> float:
        return max((event.time for event in self.events(type)), default=0.0)

    def usage(self, *only: Type) -> Usage:
        query = "SELECT owner = '', record, type, count, first, last FROM tallies WHERE owner IN (?, '')"
        query += f" AND type IN ({','.join('?' * len(only))})" if only else ""
        rows: list[Any] = self._database.read(
            lambda db: db.execute(query, [self._owner, *only]).fetchall(), []
        )
        return Usage({(bool(row[0]), row[1], row[2]): Tally(*row[3:]) for row in rows})

    def events(self, type: Type) -> list[Happening]:
        query = (
            "SELECT time, record, type, detail FROM events WHERE owner IN (?, '') AND type = ? ORDER BY time"
        )
        return self._database.read(
            lambda db: [Happening(*row) for row in db.execute(query, [self._owner, type])], []
        )

    def known(self) -> set[str]:
        """The versions of binding rules that the user has met in this repository."""
        query = "SELECT version FROM known WHERE owner = ?"
        return self._database.read(lambda db: {row[0] for row in db.execute(query, [self._owner])}, set())

    def get_to_know(self, versions: Iterable[str]) -> bool:
        """Says whether they were kept."""
        rows = [(self._owner, version) for version in versions]
        return self._file_under_owner(
            lambda db: db.executemany("INSERT OR IGNORE INTO known (owner, version) VALUES (?, ?)", rows)
        )

    def session(self, session: str) -> dict[str, Any]:
        def select(db: sqlite3.Connection) -> dict[str, Any]:
            query = (
                "SELECT json_group_object(key, json(value)) FROM sessions"
                " WHERE session = ? AND json_valid(value)"
            )
            return dict(json.loads(db.execute(query, [session]).fetchone()[0]))

        values: dict[str, Any] = self._database.read(select, {})
        values |= self._unsaved.get(session, {})
        return {key: value for key, value in values.items() if value is not None}

    def update_session(self, session: str, changes: Mapping[str, Any]) -> None:
        """None removes a key. While the journal cannot be written, this process remembers instead."""
        if not changes:
            return
        self._unsaved[session] |= changes
        now = time.time()
        rows = [(session, key, json.dumps(value), now) for key, value in self._unsaved[session].items()]

        def replace(db: sqlite3.Connection) -> None:
            db.executemany("REPLACE INTO sessions (session, key, value, time) VALUES (?, ?, ?, ?)", rows)
            db.execute("DELETE FROM sessions WHERE session = ? AND value = 'null'", [session])

        if self._database.write(replace):
            del self._unsaved[session]
        self.sessions_version = object()

    def expire(self) -> None:
        """Drop old sessions, and the words of feedback that was noticed long ago."""

        def delete(db: sqlite3.Connection) -> None:
            oldest = [time.time() - SESSION_DAYS * DAY]
            db.execute("DELETE FROM sessions WHERE time < ?", oldest)
            db.execute("DELETE FROM events WHERE type = 'noticed' AND time < ?", oldest)

        self._database.write(delete)

    def close(self) -> None:
        self._database.close()

    def _file_under_owner(self, change: Callable[[sqlite3.Connection], object]) -> bool:
        if self._identity:
            self._identity.keep()
        return self._database.write(change)


def _excerpt(detail: str) -> str:
    # Masked before it is cut, since half a secret has no shape.
    return mask(detail[:4000])[:300]
