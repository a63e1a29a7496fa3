"""Records that git holds and the work tree does not: those of a commit, or outside a sparse checkout."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from errata.checks import commits
from errata.errors import ErrataError
from errata.records.reading import read
from errata.records.record import Problem, Record
from errata.store.git import fields, git
from errata.store.listing import is_passed_over, kind_of
from errata.store.project import Project

_LEFT_OUT_TAG = "S"
_NO_SUBMODULE = (
    "not loaded: this submodule lacks the commit whose rules apply. "
    "Run `git submodule update --init`, and fetch its whole history"
)


@dataclass
class Committed:
    records: list[Record] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    missing: list[Problem] = field(default_factory=list)
    """The submodules that could not be read."""


class _File(NamedTuple):
    mode: str
    hash: str
    path: Path


def at_commit(project: Project, root: Path, commit: str) -> Committed:
    found = Committed()
    _add(found, project, root, list(_tree(root, commit)))
    return found


def outside_the_checkout(project: Project, root: Path) -> Committed:
    files = []
    for entry in fields(git(root, "ls-files", "-z", "-t", "--stage")):
        about, _, path = entry.partition("\t")
        tag, mode, hash, _ = about.split()
        if tag == _LEFT_OUT_TAG and not os.path.lexists(root / path):
            files.append(_File(mode, hash, root / path))
    found = Committed()
    _add(found, project, root, files)
    return found


def _tree(repository: Path, commit: str) -> Iterator[_File]:
    for entry in fields(git(repository, "ls-tree", "-r", "-z", commit)):
        about, _, path = entry.partition("\t")
        mode, _, hash = about.split()
        yield _File(mode, hash, repository / path)


def _add(found: Committed, project: Project, repository: Path, files: Sequence[_File]) -> None:
    # With a separator at its end, a submodule that is itself the records folder counts as lying in it.
    ours = [file for file in files if project.is_record(f"{file.path}{os.sep}")]
    for file in ours:
        if file.mode == commits.SUBMODULE_MODE:
            _add_submodule(found, project, file)
    texts = [file for file in ours if file.mode in commits.REGULAR_MODES]
    blobs = commits.blobs(repository, {file.hash for file in texts})
    for file in texts:
        folder = project.folder_of(str(file.path)).path
        if file.hash not in blobs or not _is_loaded(file.path.relative_to(folder)):
            continue
        try:
            kind = kind_of(str(file.path), folder)
        except KeyError:
            continue
        record, problems = read(blobs[file.hash], kind, str(file.path))
        found.problems += problems
        if record:
            found.records.append(record)


def _add_submodule(found: Committed, project: Project, submodule: _File) -> None:
    try:
        if commits.is_checked_out(submodule.path):
            _add(found, project, submodule.path, list(_tree(submodule.path, submodule.hash)))
            return
    except ErrataError:
        pass
    found.missing.append(Problem(str(submodule.path), 1, _NO_SUBMODULE))


def _is_loaded(path: Path) -> bool:
    """As in the work tree: no drafts, backups or READMEs, and nothing in a folder of such a name."""
    is_hidden = any(is_passed_over(name.lower()) for name in path.parts)
    return path.name.lower().endswith((".md", ".markdown")) and not is_hidden
