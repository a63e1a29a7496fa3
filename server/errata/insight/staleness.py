"""Records that point at what is no longer there."""

import os
from pathlib import Path

from errata.errors import ErrataError
from errata.memory import Memory
from errata.records import globs
from errata.records.project import Project, git
from errata.records.record import Problem

# Outside git nothing says what to ignore, and the folder may be anything.
_MOST_FILES = 200_000


def stale(memory: Memory) -> list[Problem]:
    shelf, problems = memory.shelf(whole=True), []
    # A global record's paths are meant for other projects too.
    scoped = [record for record in shelf.with_paths if record.scope == "project"]
    if scoped and (files := project_files(memory.project)) is not None:
        unmatched = {
            paths for paths in {r.paths for r in scoped} if not any(globs.matches(paths, f) for f in files)
        }
        problems += [
            Problem(
                r.file, 1, f"[{r.id}] its paths match no file ({', '.join(r.paths)}); update or archive it"
            )
            for r in scoped
            if r.paths in unmatched
        ]
    for record in shelf.open:
        problems += [
            Problem(
                record.file, 1, f"[{record.id}] `{key}` names {id}, which is gone; remove it from the list"
            )
            for key in ("related", "supersedes")
            for id in getattr(record, key)
            if not shelf.find(id)
        ]
    return problems


def project_files(project: Project) -> list[str] | None:
    """The paths from the root, without those that git ignores."""
    if not project.root:
        return None
    try:
        listed = git(project.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except ErrataError:
        return _walk(project.root)
    names = dict.fromkeys(map(os.fsdecode, listed.split(b"\0")[:-1]))
    return [name for name in names if os.path.lexists(project.root / name)]


def _walk(root: Path) -> list[str] | None:
    files: list[str] = []
    for folder, _, names in os.walk(root):
        files += (Path(folder, name).relative_to(root).as_posix() for name in names)
        if len(files) > _MOST_FILES:
            return None
    return files
