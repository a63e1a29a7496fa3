"""Commits and files as git holds them."""

import os
from collections.abc import Collection
from pathlib import Path

from errata.checks.changes import MAX_TEXT
from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.store.git import fields, git

REGULAR_MODES = ("100644", "100755")
SUBMODULE_MODE = "160000"

_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_DEEPEN = "Run `git fetch --unshallow`, or in GitHub Actions give the checkout `fetch-depth: 0`."


def require_trusted(root: Path) -> None:
    """Git's other commands only say that this is no repository."""
    try:
        git(root, "rev-parse", "--git-dir")
    except ErrataError as error:
        if "safe.directory" not in str(error):
            raise
        raise ErrataError(
            "git refuses this repository, since another user owns it. "
            f'If you trust them, run: git config --global --add safe.directory "{root.as_posix()}"'
        ) from None


def default_branch(root: Path) -> str:
    """The commit at its tip; empty if there is none."""
    return next(filter(None, (_commit(root, name) for name in _DEFAULT_BRANCHES)), "")


def commit(root: Path, ref: str) -> str:
    if found := _commit(root, ref):
        return found
    remedy = "Check the name, or fetch it."
    if _is_shallow(root):
        remedy += f" This clone is shallow, too. {_DEEPEN}"
    raise ErrataError(f"git knows no commit `{excerpt(ref, 200)}`. {remedy}")


def starting_point(root: Path, base: str = "") -> str:
    """What a change is measured from: where it left `base`, else HEAD, else an empty tree."""
    if not base:
        return _commit(root, "HEAD") or _answer(root, "hash-object", "-t", "tree", "--stdin")
    tip = commit(root, base)
    try:
        return _answer(root, "merge-base", tip, "HEAD")
    except ErrataError:
        # A pull request is often checked out as one merge commit, which names its base as a parent.
        if not _is_shallow(root) or f"parent {tip}" in _header(root, "HEAD"):
            return tip
    raise ErrataError(f"This shallow clone does not reach back to where the branch left {base}. {_DEEPEN}")


def submodules(root: Path) -> list[Path]:
    """Those that are checked out, at any depth."""
    if not os.path.exists(root / ".gitmodules"):
        return []
    require_trusted(root)
    found: list[Path] = []
    for entry in fields(git(root, "ls-files", "-z", "--stage")):
        folder = root / entry.partition("\t")[2]
        if entry.startswith(SUBMODULE_MODE) and is_checked_out(folder):
            found += (folder, *submodules(folder))
    return found


def is_checked_out(submodule: Path) -> bool:
    """In an empty folder, git would answer for the repository around it. A link may lead anywhere."""
    return os.path.exists(submodule / ".git") and submodule.resolve() == submodule


def blobs(root: Path, names: Collection[str]) -> dict[str, bytes]:
    """By hash or by `COMMIT:PATH`. One that is missing, or larger than any judged text, is left out."""
    wanted = []
    for name, line in zip(names, _batch(root, "--batch-check", names).split(b"\n"), strict=False):
        size = line.rpartition(b" ")[2]
        if size.isdigit() and int(size) <= MAX_TEXT:
            wanted.append(name)
    output = _batch(root, "--batch", wanted)
    found, position = {}, 0
    for name in wanted:
        start = output.index(b"\n", position) + 1
        end = start + int(output[position:start].split()[-1])
        found[name], position = output[start:end], end + 1
    return found


def is_binary(root: Path, blob: str) -> bool:
    """Asked of git, since the blob may be too large to read."""
    try:
        git(root, "cat-file", "-e", blob)
    except ErrataError:
        return False
    try:
        git(root, "grep", "--quiet", "-I", "-e", "", blob)
    except ErrataError:
        return True
    return False


def _batch(root: Path, option: str, names: Collection[str]) -> bytes:
    if not names:
        return b""
    return git(root, "cat-file", option, given=os.fsencode("".join(f"{name}\n" for name in names)))


def _commit(root: Path, ref: str) -> str:
    try:
        return _answer(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    except ErrataError:
        return ""


def _header(root: Path, ref: str) -> list[str]:
    return _answer(root, "cat-file", "commit", ref).partition("\n\n")[0].splitlines()


def _is_shallow(root: Path) -> bool:
    return _answer(root, "rev-parse", "--is-shallow-repository") == "true"


def _answer(root: Path, *arguments: str) -> str:
    return git(root, *arguments).decode(errors="replace").strip()
