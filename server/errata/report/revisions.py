"""When a rule last changed, by whatever hand. Only what came after that counts against it."""

import contextlib
import datetime as dt
import hashlib
import time
from dataclasses import replace
from pathlib import Path

from errata.errors import ErrataError
from errata.lazy import lazy_property
from errata.records.record import Record
from errata.search.queries import changed_at
from errata.store.git import git
from errata.store.journal import Journal, Usage
from errata.store.project import Project

# Any line but `pattern: ...` and the header's fences: to name a rule's pattern is no revision.
_REVISED_LINE = "^([^p-]|p[^a]|pa[^t]|pat[^t]|-[^-])"


class Revisions:
    """The journal keeps the time of each version, since a checkout or a `pattern` renews the file's."""

    def __init__(self, project: Project, journal: Journal) -> None:
        self._project = project
        self._journal = journal

    def last(self, rule: Record) -> float:
        """Zero for a teammate's rule that was never revised."""
        essence = replace(rule, file="", pattern="", related=())
        version = hashlib.sha256(ascii(essence).encode()).hexdigest()[:12]
        if version not in self._known:
            self._known[version] = dt.datetime.fromtimestamp(self._written_at(rule), dt.UTC).isoformat()
            self._journal.note("checked", [rule], f"{version}/{self._known[version]}")
        return dt.datetime.fromisoformat(self._known[version]).timestamp()

    @lazy_property
    def _known(self) -> dict[str, str]:
        known = {}
        for event in self._journal.events("checked"):
            version, _, written = event.detail.partition("/")
            known[version] = written
        return known

    @lazy_property
    def _saves(self) -> Usage:
        return self._journal.usage("saved")

    def _written_at(self, rule: Record) -> float:
        times = [changed_at(rule), time.time()]
        with contextlib.suppress(ErrataError, OSError, ValueError):
            times.append(_in_main_worktree(self._project, Path(rule.file)))
        if not self._saves.of(rule, "saved").count:
            with contextlib.suppress(ErrataError):
                times.append(_in_git(Path(rule.file)))
        return min(times)


def _in_main_worktree(project: Project, file: Path) -> float:
    """A new worktree shares the journal of the main one, and so the age of its files."""
    if project.root and project.repository and project.repository != project.git_dir:
        original = project.repository.parent / file.relative_to(project.root)
        if original.is_file() and original.read_bytes() == file.read_bytes():
            return original.stat().st_mtime
    return time.time()


def _in_git(file: Path) -> float:
    """A teammate's rule is as old as its last commit, not as the checkout."""
    path = ("--", f":(literal){file.name}")
    is_tracked = git(file.parent, "ls-tree", "HEAD", *path)
    if not is_tracked or git(file.parent, "diff", "--name-only", f"-G{_REVISED_LINE}", "HEAD", *path):
        return time.time()
    last_change = ("log", "-1", "--no-show-signature", "--format=%at", "--diff-filter=M")
    return float(git(file.parent, *last_change, f"-G{_REVISED_LINE}", *path) or 0)
