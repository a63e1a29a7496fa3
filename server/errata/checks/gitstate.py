"""What git says of a work tree while an agent works in it. Nothing here writes to the repository."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from errata.checks import commits
from errata.errors import ErrataError
from errata.store.git import fields, git

# Before the path, in a line of `git status --porcelain=v2`.
_FIELDS = {"1": 8, "u": 10, "?": 1}


class GitStatus(NamedTuple):
    head: str
    """Empty before the first commit."""
    paths: list[str]
    """Those that differ from it, and the untracked ones."""


def status(root: Path) -> GitStatus:
    # With its lock on the index, a git command of the agent's might fail.
    options = (
        "--branch",
        "--no-ahead-behind",
        "--no-renames",
        "--untracked-files=all",
        "--ignore-submodules",
    )
    head, paths = "", []
    for line in _listed(root, "--no-optional-locks", "status", "--porcelain=v2", "-z", *options):
        if line.startswith("# branch.oid ") and not line.endswith("(initial)"):
            head = line.rpartition(" ")[2]
        # A name that ends in a slash is another repository.
        elif line[0] in _FIELDS and not line.endswith("/"):
            paths.append(line.split(" ", _FIELDS[line[0]])[-1])
    return GitStatus(head, paths)


def uncommitted(root: Path) -> list[str]:
    try:
        return status(root).paths
    except ErrataError:
        return []


def ignored(root: Path, paths: Sequence[str]) -> list[str]:
    try:
        return fields(git(root, "check-ignore", "-z", "--stdin", given=b"\0".join(map(os.fsencode, paths))))
    except ErrataError:
        # This is also how git says that it ignores none.
        return []


def on_branch(root: Path) -> list[str]:
    """The paths that were committed since the branch left the default one."""
    tip = commits.default_branch(root)
    return between(root, f"{tip}...HEAD") if tip else []


def in_last_commit(root: Path) -> list[str]:
    return between(root, "HEAD^..HEAD")


def between(root: Path, span: str) -> list[str]:
    """Nothing if git does not have those commits."""
    try:
        return _listed(root, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules", span, "--")
    except ErrataError:
        return []


def contents(root: Path, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
    """Of those paths that the commit has."""
    names = {f"{commit}:{path}": path for path in paths if commit and "\n" not in path}
    try:
        return {names[name]: data for name, data in commits.blobs(root, names).items()}
    except ErrataError:
        return {}


def _listed(root: Path, *arguments: str) -> list[str]:
    return fields(git(root, *arguments))
