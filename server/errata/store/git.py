"""Runs git, and reads from its files what a hook has no time to ask it."""

import os
import re
import subprocess
from functools import lru_cache
from pathlib import Path

from errata.errors import ErrataError

_REFTABLE_STUB = "ref: refs/heads/.invalid"


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Run git, which never inherits our standard input: in the server that is the protocol."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=given, capture_output=True, timeout=120, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ErrataError(f"git could not be run ({error}). Check that it is installed.") from None
    if done.returncode:
        raise ErrataError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def fields(output: bytes) -> list[str]:
    """What git prints with `-z`."""
    return [os.fsdecode(field) for field in output.split(b"\0")[:-1]]


def branch_in(git_dir: Path) -> str:
    """Empty on a detached head."""
    head = first_line(git_dir / "HEAD")
    if head == _REFTABLE_STUB:
        head = _head_in_reftable(git_dir)
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def _head_in_reftable(git_dir: Path) -> str:
    """What the file HEAD would say, in a repository that keeps its references in tables."""
    try:
        return _ask_for_head(git_dir, (git_dir / "reftable/tables.list").read_bytes())
    except (OSError, ErrataError):
        return ""


@lru_cache(maxsize=64)
def _ask_for_head(git_dir: Path, tables: bytes) -> str:
    """The list of tables changes with every reference, so the answer holds for as long as it does."""
    return f"ref: {os.fsdecode(git(git_dir, '--git-dir=.', 'symbolic-ref', '--quiet', 'HEAD')).strip()}"


def is_submodule(root: Path, parent: Path) -> bool:
    try:
        listed = (parent / ".gitmodules").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return False
    paths = re.findall(r'(?m)^\s*path\s*=\s*"?(.+?)"?\s*$', listed)
    return root.relative_to(parent).as_posix() in paths


def git_dir_of(folder: Path) -> Path | None:
    marker = folder / ".git"
    if os.path.isfile(marker / "HEAD"):
        return marker.resolve()
    line = first_line(marker)
    return (folder / line.removeprefix("gitdir: ")).resolve() if line.startswith("gitdir: ") else None


def first_line(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="surrogateescape") as file:
            return file.readline(4096).strip()
    except OSError:
        return ""
