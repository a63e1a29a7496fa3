"""The work trees below a folder that is none: a folder of repositories, or the top of a bare clone."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from errata.errors import ErrataError
from errata.store.git import git, git_dir_of
from errata.store.project import Project

# As deep as `HOST/OWNER/REPOSITORY`.
_DEPTH = 3


def below(project: Project) -> list[Path]:
    """Empty if the project is a work tree itself."""
    if project.git_dir and not is_bare(project.base):
        return []
    return list(_in(project.base, _DEPTH))


def is_bare(folder: Path) -> bool:
    """Whether the folder's `.git` is, or leads to, a repository with no work tree."""
    if git_dir_of(folder) is None:
        return False
    try:
        return git(folder, "rev-parse", "--is-bare-repository").strip() == b"true"
    except ErrataError:
        return False


def _in(folder: Path, depth: int) -> Iterator[Path]:
    for child in _subfolders(folder):
        if is_bare(child):
            yield from _in(child, _DEPTH)
        elif git_dir_of(child):
            yield child
        elif depth > 1:
            yield from _in(child, depth - 1)


def _subfolders(folder: Path) -> list[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        visible = (entry for entry in entries if not entry.name.startswith("."))
        return sorted(Path(entry) for entry in visible if entry.is_dir(follow_symlinks=False))
    return []
