"""What git says of a work tree while an agent works in it. Nothing here writes to the repository."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from errata.errors import ErrataError
from errata.store.project import git

_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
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


def on_branch(root: Path) -> list[str]:
    """The paths that were committed since the branch left the default one."""
    defaults = _existing(root, _DEFAULT_BRANCHES)
    return between(root, f"{defaults[0]}...HEAD") if defaults else []


def in_last_commit(root: Path) -> list[str]:
    return between(root, "HEAD^..HEAD")


def between(root: Path, commits: str) -> list[str]:
    """Nothing if git does not have them."""
    try:
        return _listed(
            root, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules", commits, "--"
        )
    except ErrataError:
        return []


def contents(root: Path, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
    """Of those paths that the commit has."""
    paths = [path for path in paths if "\n" not in path]
    if not (commit and paths):
        return {}
    try:
        output = git(root, "cat-file", "--batch", given=_lines([f"{commit}:{path}" for path in paths]))
    except ErrataError:
        return {}
    found, position = {}, 0
    for path in paths:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        position = start
        if size.isdigit():
            found[path] = output[start : start + int(size)]
            position += int(size) + 1
    return found


def _existing(root: Path, names: Sequence[str]) -> list[str]:
    try:
        answers = git(root, "cat-file", "--batch-check=%(objecttype)", given=_lines(names)).split(b"\n")
    except ErrataError:
        return []
    return [name for name, answer in zip(names, answers, strict=False) if answer == b"commit"]


def _lines(names: Sequence[str]) -> bytes:
    return os.fsencode("".join(f"{name}\n" for name in names))


def _listed(root: Path, *arguments: str) -> list[str]:
    return os.fsdecode(git(root, *arguments)).split("\0")[:-1]
