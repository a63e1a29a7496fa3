"""Which files a records folder holds, and a stamp that changes whenever one of them does."""

import os
import re
import stat
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from errata.records.record import FOLDERS, Kind, Problem

# An edit in place leaves the folder's time alone, and a copy can restore a file's.
Stamp = tuple[int, int, int, int]

MAX_DEPTH = 32
_SUFFIXES = (".md", ".markdown")
_NEAR_MISSES = (".txt", ".mdx", ".mdc", ".mdown", ".mkd", ".rtf", ".docx", ".yaml", ".yml")
_ABOUT_A_REPOSITORY = ("license", "licence", "changelog", "contributing", "codeowners", "code_of_conduct")
_TEMPLATE = re.compile(r"(?:_|adr[-_]|\d+[-_](?:adr[-_])?)templates?(?:\.md|\.markdown)?|_template[-_ ].*")
# What Dropbox, Nextcloud, Syncthing, git mergetool and patch leave beside a file.
_CONFLICT_COPY = re.compile(
    r"\([^()]*(?i:conflicted copy|case conflict)[^()]*\)|\.sync-conflict-\d|_conflict-\d{8}"
    r"|(?:[._](?:BACKUP|BASE|LOCAL|REMOTE)[._]\d+|\.(?:orig|bak))\.(?:md|markdown)$"
)
_KIND_OF: Mapping[str, Kind] = {
    name: kind for kind, folder in FOLDERS.items() for name in (kind, f"{kind}s", folder)
}


@dataclass
class Listing:
    stamps: dict[str, Stamp] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    """All that were looked into, also those that are missing."""
    mounts: list[str] = field(default_factory=list)
    """Submodules in a records folder that are laid out like one."""
    linked: list[str] = field(default_factory=list)
    """The real folders to which the user's own links lead."""
    untouched: Mapping[str, Stamp] = field(default_factory=dict, compare=False)
    """Files that a watcher vouches for, and that need no second look."""


stamp: Callable[[os.stat_result], Stamp] = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")


def glance(folders: Sequence[str]) -> list[object] | None:
    """Equal to an earlier glance only if a scan would find the same, at half the cost. None if unsure."""
    if os.stat not in os.supports_dir_fd:
        return None
    seen: list[object] = []
    for folder in folders:
        try:
            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            seen.append(error.errno)
            continue
        try:
            names = os.listdir(handle)
            seen += [names, [stamp(os.stat(name, dir_fd=handle)) for name in names]]
        except OSError:
            return None
        finally:
            os.close(handle)
    return seen


def kind_of(file: str, folder: Path) -> Kind:
    """By the subfolder that it is in, which may be one of a submodule. Raises KeyError if there is none."""
    first, _, rest = file[len(str(folder)) + 1 :].lower().partition(os.sep)
    return _KIND_OF.get(first) or _KIND_OF[rest.partition(os.sep)[0]]


def is_passed_over(name: str) -> bool:
    """Drafts, backups, templates and READMEs, by their name in lower case."""
    return name[0] in ".~" or name.partition(".")[0] == "readme" or bool(_TEMPLATE.fullmatch(name))


def stays_inside(path: Path, folder: Path) -> bool:
    """Whether the path, links followed, is in the folder. A clone can ship links to anywhere."""
    return Path(os.path.realpath(path)).is_relative_to(folder)


def scan(folder: Path, listing: Listing, *, cloned: bool) -> None:
    """Add the folder's files. In a cloned one, links that lead out of it are not followed."""
    if cloned and os.path.realpath(folder) != str(folder):
        listing.problems.append(_link_problem(str(folder)))
        listing.folders.append(str(folder.parent))
        return
    _scan_top(str(folder), folder if cloned else None, listing)


def scan_subfolder(folder: Path, name: str, *, cloned: bool) -> Listing:
    """The markdown files of a subfolder that holds no records, with the same skips and the same fence."""
    listing = Listing()
    if cloned and os.path.realpath(folder) != str(folder):
        return listing
    for entry in _entries(str(folder), Listing()):
        if entry.name.lower() == name and os.path.isdir(entry):
            _walk(entry, folder if cloned else None, listing, set())
    return listing


def _scan_top(folder: str, fence: Path | None, listing: Listing, *, is_mount: bool = False) -> None:
    entries = _entries(folder, listing)
    is_repository = _is_repository(entries)
    for entry in entries:
        name = entry.name.lower()
        if name in _KIND_OF and os.path.isdir(entry):
            _walk(entry, fence, listing, set())
        elif is_repository and _is_repository_file(name):
            continue
        elif not is_mount and entry.is_dir(follow_symlinks=False) and os.path.lexists(f"{entry.path}/.git"):
            listing.mounts.append(entry.path)
            _scan_top(entry.path, fence, listing, is_mount=True)
        elif name.startswith(".") or name in ("readme.md", "reports", "patterns"):
            continue
        elif name.endswith((*_SUFFIXES, ".md.txt")) or (
            entry.is_dir(follow_symlinks=False) and _holds_markdown(entry.path, listing)
        ):
            message = "not loaded: move it into rules/, decisions/, lessons/ or context/"
            listing.problems.append(Problem(entry.path, 1, message))


def _walk(folder: os.DirEntry[str], fence: Path | None, listing: Listing, above: set[str]) -> None:
    real = os.path.realpath(folder)
    if fence and not Path(real).is_relative_to(fence):
        listing.problems.append(_link_problem(folder.path))
        return
    if fence and folder.is_symlink():
        # What a link inside the folder leads to is read under its own name.
        return
    if real in above or len(above) >= MAX_DEPTH:
        listing.problems.append(Problem(folder.path, 1, "not loaded: nested too deeply; move it higher"))
        return
    if folder.is_symlink():
        listing.linked.append(real)
    entries = _entries(folder.path, listing)
    is_repository = _is_repository(entries)
    is_unlisted_repository = is_repository and folder.path not in listing.mounts
    if is_unlisted_repository and any(entry.name.lower() in _KIND_OF for entry in entries):
        listing.mounts.append(folder.path)
        _scan_top(folder.path, fence, listing, is_mount=True)
        return
    for entry in entries:
        if not fence and entry.is_symlink() and entry.is_file():
            listing.linked.append(os.path.dirname(os.path.realpath(entry)))
        if known := listing.untouched.get(entry.path):
            listing.stamps[entry.path] = known
            continue
        name = entry.name.lower()
        if is_passed_over(name) or (is_repository and _is_repository_file(name)):
            continue
        try:
            if not name.isascii() and (shown := name.encode(errors="replace").decode()) != name:
                path = os.path.join(folder.path, shown)
                listing.problems.append(Problem(path, 1, "not loaded: its name is not UTF-8; rename it"))
            elif entry.is_dir():
                _walk(entry, fence, listing, above | {real})
            else:
                _add_file(entry, fence, listing)
        except OSError:
            # Editors take a file away for a moment when they save it.
            continue


def _add_file(entry: os.DirEntry[str], fence: Path | None, listing: Listing) -> None:
    name = entry.name.lower()
    if not name.endswith(_SUFFIXES):
        if name.endswith(_NEAR_MISSES) or "." not in name:
            listing.problems.append(Problem(entry.path, 1, "not loaded: rename it to end in .md"))
    elif _CONFLICT_COPY.search(entry.name):
        message = "not loaded: it is a copy left by a conflict; merge what it adds, and delete it"
        listing.problems.append(Problem(entry.path, 1, message))
    elif fence and entry.is_symlink():
        if not stays_inside(Path(entry.path), fence):
            listing.problems.append(_link_problem(entry.path))
    elif stat.S_ISREG((status := _stat(entry)).st_mode):
        listing.stamps[entry.path] = stamp(status)


def _is_repository(entries: Sequence[os.DirEntry[str]]) -> bool:
    return any(entry.name == ".git" for entry in entries)


def _is_repository_file(name: str) -> bool:
    """What a shared repository of records holds about itself."""
    return name.partition(".")[0] in _ABOUT_A_REPOSITORY


def _stat(entry: os.DirEntry[str]) -> os.stat_result:
    # On Windows a listing has no inodes and may have old times.
    return os.stat(entry.path) if os.name == "nt" else entry.stat()


def _entries(folder: str, listing: Listing) -> list[os.DirEntry[str]]:
    listing.folders.append(folder)
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except FileNotFoundError:
        return []
    except OSError as error:
        listing.problems.append(
            Problem(folder, 1, f"not loaded: {error.strerror}; make it a readable folder")
        )
        return []


def _holds_markdown(folder: str, listing: Listing) -> bool:
    return any(
        entry.name.lower().endswith(_SUFFIXES) for entry in _entries(folder, Listing(folders=listing.folders))
    )


def _link_problem(path: str) -> Problem:
    return Problem(path, 1, "not loaded: this link leads out of the records folder; put a copy in its place")
