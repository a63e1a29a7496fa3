"""What is known about one conversation. It is kept in the journal, so it outlives the server."""

import threading
import weakref
from dataclasses import dataclass, field
from typing import TypeVar

from errata.budget import Deadline
from errata.session.state import Rows, State, by_field, checksum, from_fields, to_rows
from errata.store.journal import Journal

S = TypeVar("S", bound=State)


@dataclass
class Turns(State):
    turn: int = 0
    """How many turns have begun."""
    is_under_way: bool = False


@dataclass
class Notices(State):
    told: set[str] = field(default_factory=set)
    """Checksums of what the user is told only once."""


class _SessionLock:
    """A plain lock cannot be referred to weakly in every Python that we support."""

    def __init__(self) -> None:
        self.lock = threading.Lock()


_locks: weakref.WeakValueDictionary[str, _SessionLock] = weakref.WeakValueDictionary()
_finding_a_lock = threading.Lock()


class Conversation:
    """One event's view of the state of a session, and of one of its agents. Nothing is stored until `save`.

    Only the rows that differ are stored, so events that overlap keep each other's changes.
    """

    def __init__(self, journal: Journal, session: str, agent: str = "") -> None:
        self._journal = journal
        self.session = session
        self.agent = agent
        # Apart from the session's rows, so that many subagents make no event slower.
        self._own_rows = f"{session}@{agent}"
        self._stored: dict[str, dict[str, Rows]] = {}
        self._version_read = journal.sessions_version
        self._states: dict[tuple[str, type[State]], tuple[State, Rows]] = {}
        self._appended: dict[str, Rows] = {}
        self._held: _SessionLock | None = None

    def shared(self, kind: type[S]) -> S:
        """State that the session's agents have in common."""
        return self._state(self.session, kind)

    def own(self, kind: type[S]) -> S:
        """State of this agent alone."""
        return self._state(self._own_rows, kind)

    @property
    def turn(self) -> int:
        return self.shared(Turns).turn

    def first_time(self, notice: str) -> bool:
        told, key = self.shared(Notices).told, checksum(notice)
        is_new = key not in told
        told.add(key)
        return is_new

    def append(self, owner: str, key: str, value: object) -> None:
        """Store a row with the state, but apart from it, so that no event has to read it."""
        self._appended.setdefault(owner, {})[key] = value

    def lock(self, deadline: Deadline) -> None:
        """Wait for the session's other events, so that parallel calls do not each deliver a record.

        State that is first asked for after this has their changes. At the deadline, go on without the lock.
        """
        if self._held:
            return
        with _finding_a_lock:
            wanted = _locks.setdefault(self.session, _SessionLock())
        if wanted.lock.acquire(timeout=deadline.left):
            self._held = wanted
        if self._journal.sessions_version is not self._version_read:
            self._stored.clear()

    def unlock(self) -> None:
        if self._held:
            self._held.lock.release()
        self._held = None

    def save(self, *, only_facts: bool = False) -> None:
        changes = {} if only_facts else dict(self._appended)
        for (owner, kind), (state, before) in self._states.items():
            if only_facts and not kind.is_fact:
                continue
            after = to_rows(state)
            if after == before:
                continue
            for key in before.keys() | after.keys():
                if before.get(key) != after.get(key):
                    changes.setdefault(owner, {})[key] = after.get(key)
        for owner, rows in changes.items():
            self._journal.update_session(owner, rows)

    def _state(self, owner: str, kind: type[S]) -> S:
        if (owner, kind) not in self._states:
            if owner not in self._stored:
                self._stored[owner] = by_field(self._journal.session(owner))
            loaded = from_fields(kind, self._stored[owner])
            self._states[owner, kind] = loaded, to_rows(loaded)
        state = self._states[owner, kind][0]
        assert isinstance(state, kind)
        return state
