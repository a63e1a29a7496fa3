"""When a rule last changed, by whatever hand."""

import contextlib
import datetime as dt
import hashlib
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from errata.memory import Memory
from errata.records.record import Record
from errata.search.queries import changed_at
from errata.store.project import Project


def revised_at(memory: Memory, rules: Iterable[Record]) -> dict[str, float]:
    """By file. The journal keeps each version's time, since a checkout or a `pattern` renews the file's."""
    known = dict(event.detail.partition("/")[::2] for event in memory.journal.events("checked"))
    times = {}
    for rule in rules:
        version = hashlib.sha256(ascii(replace(rule, file="", pattern="")).encode()).hexdigest()[:12]
        if version not in known:
            known[version] = dt.datetime.fromtimestamp(_written_at(memory.project, rule), dt.UTC).isoformat()
            memory.journal.note("checked", [rule], f"{version}/{known[version]}")
        times[rule.file] = dt.datetime.fromisoformat(known[version]).timestamp()
    return times


def _written_at(project: Project, rule: Record) -> float:
    """A new worktree shares the journal of the main one, and so the age of its files."""
    file, written = Path(rule.file), min(changed_at(rule), time.time())
    if project.root and project.repository and project.repository != project.git_dir:
        with contextlib.suppress(OSError, ValueError):
            original = project.repository.parent / file.relative_to(project.root)
            if original.is_file() and original.read_bytes() == file.read_bytes():
                return min(written, original.stat().st_mtime)
    return written
