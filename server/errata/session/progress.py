"""What a conversation has changed, and which of the commands that checks require it has run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from errata.budget import Budget, OverBudget
from errata.checks.action import Action, Ending, Result
from errata.checks.check import Check
from errata.records.masking import mask
from errata.session.state import State, checksum

ABSENT = ""
"""The version of a file that does not exist. Any other is a short text that differs when the file does."""
_UNSEEN = "?"
_SECONDS = 0.1


class Versions(NamedTuple):
    first: str
    at_turn: str
    now: str
    order: int = 0
    written: str = _UNSEEN
    """As the agent last left it."""


class Run(NamedTuple):
    result: Result
    files: str
    """A checksum of the changed files as they were then, but for the new ones."""
    new_files: tuple[str, ...] = ()
    """A checksum of each. To delete a scratch file calls for no other run."""


@dataclass
class Progress(State):
    """It compares versions, and does not count edits: what was put back as it was has not changed."""

    is_fact = True
    versions: dict[str, Versions] = field(default_factory=dict)
    """By path from the root, masked: even a file's name may hold a secret."""
    runs: dict[str, Run] = field(default_factory=dict)
    """The latest for each check, by its key."""
    scratch: set[str] = field(default_factory=set)
    """The files that the agent made where git ignores them. They are no part of its changes."""

    def changed(self) -> list[str]:
        return self._in_order(path for path, each in self.versions.items() if each.now != each.first)

    def changed_in_turn(self) -> list[str]:
        return self._in_order(path for path, each in self.versions.items() if each.now != each.at_turn)

    def result(self, check_key: str, changed: Sequence[str]) -> Result | None:
        run = self.runs.get(check_key)
        if run is None:
            return None
        now = self._run(run.result, changed)
        return run.result if now.files == run.files and set(now.new_files) <= set(run.new_files) else None

    def knows(self, path: str) -> bool:
        return mask(path) in self.versions

    def is_unmade(self, path: str) -> bool:
        """Whether the file was missing when it was first seen, and the agent has not written it yet."""
        seen = self.versions.get(mask(path))
        return seen is not None and (seen.first, seen.written) == (ABSENT, _UNSEEN)

    def begin_turn(self) -> None:
        for path in self.changed_in_turn():
            self.versions[path] = self.versions[path]._replace(at_turn=self.versions[path].now)

    def found(self, path: str, version: str) -> None:
        """The file is so, and not by the agent's hand."""
        path = mask(path)
        earlier = self.versions.get(path, Versions(version, version, version))
        found = earlier._replace(now=version)
        # The agent's work is its own again when it comes back, as by `git stash pop`.
        if version != earlier.written:
            if earlier.first == earlier.now:
                found = found._replace(first=version)
            if earlier.at_turn == earlier.now:
                found = found._replace(at_turn=version)
        self.versions[path] = found

    def left(self, versions: dict[str, str]) -> None:
        """The agent has left these files so."""
        order = 1 + max((each.order for each in self.versions.values()), default=0)
        for path, version in zip(map(mask, versions), versions.values(), strict=True):
            earlier = self.versions.get(path, Versions(_UNSEEN, _UNSEEN, _UNSEEN))
            if version != earlier.now:
                self.versions[path] = earlier._replace(now=version, order=order, written=version)

    def ran(self, checks: Iterable[Check], action: Action, ending: Ending) -> None:
        """Call it after `left`: what a formatter changes does not call for another run of it."""
        changed = self.changed()
        for check in checks:
            try:
                result = check.target.result(check, action, ending, Budget(_SECONDS))
            except OverBudget:
                continue
            if result is None:
                continue
            covered = list(filter(check.covers, changed))
            # A run of which nothing is known does not undo one that passed.
            if result in ("passed", "failed") or self.result(check.key, covered) != "passed":
                self.runs[check.key] = self._run(result, covered)

    def _in_order(self, paths: Iterable[str]) -> list[str]:
        work = (path for path in paths if path not in self.scratch)
        return sorted(work, key=lambda path: self.versions[path].order)

    def _run(self, result: Result, paths: Sequence[str]) -> Run:
        new = {path for path in paths if self.versions[path].first == ABSENT}
        old = [path for path in paths if path not in new]
        return Run(result, self._checksum(old), tuple(self._checksum([path]) for path in sorted(new)))

    def _checksum(self, paths: Sequence[str]) -> str:
        return checksum(repr([(path, self.versions[path].now) for path in sorted(paths)]))
