"""What git knows of a work tree: its files, where its records are, which are missing and which are new."""

import contextlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from errata.errors import ErrataError
from errata.records.record import Problem
from errata.store.folders import NAME, Folder, enclosing_folder
from errata.store.git import fields, git

_SUBMODULE_MODE = "160000"
_LEFT_OUT_TAG = "S"
# Outside git nothing says what to ignore, and the folder may be anything.
_MOST_FILES = 200_000


@dataclass
class Inventory:
    packages: set[Path] = field(default_factory=set)
    """The folders below the root that have records of their own."""
    submodules: list[Path] = field(default_factory=list)
    """Those that hold records."""
    left_out: list[Path] = field(default_factory=list)
    """Records that a sparse checkout leaves out."""

    def problems(self) -> list[Problem]:
        found = []
        for submodule in self.submodules:
            if not os.path.exists(submodule / ".git"):
                message = "not loaded: this submodule is empty; run git submodule update --init"
                found.append(Problem(str(submodule), 1, message))
        left_out = {enclosing_folder(file) for file in self.left_out if not os.path.exists(file)}
        for folder in sorted(map(str, left_out)):
            message = "not loaded: the sparse checkout leaves it out; name it to git sparse-checkout add"
            found.append(Problem(folder, 1, message))
        return found


def files_of(root: Path) -> list[str] | None:
    """The paths from the root, without those that git ignores. None if, outside git, they are too many."""
    try:
        listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except ErrataError:
        return _walk(root)
    return [name for name in dict.fromkeys(fields(listed)) if os.path.lexists(root / name)]


def missing(root: Path, git_dir: Path) -> list[Problem]:
    """The records that the repository has and this work tree lacks. In most, git need not be asked."""
    if not (os.path.exists(root / ".gitmodules") or os.path.exists(git_dir / "info/sparse-checkout")):
        return []
    return inventory(root, with_untracked=False).problems()


def inventory(root: Path, *, with_untracked: bool = True) -> Inventory:
    """For untracked files it may walk the whole work tree, so no hook waits for that."""
    options = ["-z", "-t", "--stage", "--cached"]
    if with_untracked:
        options += ("--others", "--exclude-standard")
    try:
        listed = git(root, "ls-files", *options, "--", f":(glob)**/{NAME}", f":(glob)**/{NAME}/**")
    except ErrataError:
        return Inventory()
    found, bases = Inventory(), set()
    for entry in fields(listed):
        tag, rest = entry[0], entry[2:]
        path = rest if tag == "?" else rest.partition("\t")[2]
        bases.add(f"/{path}/".partition(f"/{NAME}/")[0].removeprefix("/"))
        if tag == _LEFT_OUT_TAG:
            found.left_out.append(root / path)
        elif tag != "?" and rest.startswith(_SUBMODULE_MODE):
            found.submodules.append(root / path)
    # A sparse checkout that leaves out a whole package has no use for its records.
    found.left_out = [
        file for file in found.left_out if os.path.isdir((enclosing_folder(file) or file).parent)
    ]
    found.packages = {root / base for base in bases if base}
    return found


def added_in_main(worktree: Path, main: Path, folder: Folder, files: list[str]) -> list[str]:
    """Of these files of the main checkout, those that the worktree has never had."""
    candidates = {}
    for file in files:
        path = Path(file).relative_to(main)
        if not os.path.lexists(worktree / path):
            candidates[path.as_posix()] = file
    if not candidates:
        return []
    try:
        parting = git(worktree, "merge-base", "HEAD", "main-worktree/HEAD").decode().strip()
        inside = folder.path.relative_to(main).as_posix()
        listed = git(
            worktree, "--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", parting, "--", inside
        )
    except ErrataError:
        # They have no commit in common.
        listed = b""
    had = set(fields(listed))
    return [file for path, file in candidates.items() if path not in had]


def as_committed(folder: Folder, files: list[str]) -> set[str]:
    """Those of the folder's files that git holds just as they are."""
    try:
        return set(files) - _files(folder, "ls-files", "-z", "--modified", "--others")
    except ErrataError:
        return set()


def just_pulled(folder: Folder, files: list[str]) -> set[str]:
    """Those that the latest pull, merge or rebase changed."""
    try:
        return set(files) & _files(
            folder, "diff-tree", "-r", "-z", "--name-only", "--relative", "ORIG_HEAD", "HEAD"
        )
    except ErrataError:
        return set()


def before_pull(root: Path) -> str:
    """The commit before the latest pull, merge or rebase, or else the present one. Empty if there is none."""
    for name in ("ORIG_HEAD", "HEAD"):
        with contextlib.suppress(ErrataError):
            return git(root, "rev-parse", "--verify", "--quiet", name).decode().strip()
    return ""


def unchanged_since(commit: str, folder: Folder, files: list[str]) -> set[str]:
    """Those that the commit and the index hold alike. In mid-merge, only the index has what came."""
    try:
        changed = _files(folder, "diff-index", "--cached", "-z", "--name-only", "--relative", commit)
        return (set(files) & _files(folder, "ls-files", "-z")) - changed
    except ErrataError:
        return set()


def _files(folder: Folder, *arguments: str) -> set[str]:
    names = fields(git(folder.path, *arguments, "--", "."))
    return {str(folder.path / name) for name in names}


def _walk(root: Path) -> list[str] | None:
    files: list[str] = []
    for folder, _, names in os.walk(root):
        files += (Path(folder, name).relative_to(root).as_posix() for name in names)
        if len(files) > _MOST_FILES:
            return None
    return files
