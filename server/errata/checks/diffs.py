"""The changes between a commit and the index or the work tree."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from errata.checks import commits
from errata.checks.changes import MAX_TEXT, Change, lines_of, text_at, text_of
from errata.store.git import fields, git

_MOST_PAIRS = 250_000
_LEAST_SHARED_IN_A_MOVE = 0.5
_SNIFFED_BYTES = 8000
_ON_DISK, _NO_LINES = "on disk", "no lines"
# With one of these, a file on disk is not the text that git holds.
_CONVERTING = ("filter", "ident", "working-tree-encoding")


@dataclass
class Diff:
    changes: list[Change] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    """The text files that are too large or cannot be read. Their changes have a path, and no lines."""


@dataclass
class _Entry:
    """One changed file. A side is a blob's hash, `_ON_DISK`, `_NO_LINES`, or None where there is no file."""

    path: str
    old: str | None
    new: str | None
    moved_from: str = ""


class _Unread(Exception):
    pass


def since(root: Path, start: str, *, staged: bool) -> Diff:
    """From the commit `start` to the index, or to the work tree with its untracked files."""
    entries = list(_tracked(root, start, staged=staged))
    if staged:
        return _read(root, entries)
    untracked = fields(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
    entries += (_Entry(path, None, _ON_DISK) for path in untracked)
    _store_converted(root, [entry for entry in entries if entry.new == _ON_DISK])
    diff = _read(root, entries)
    diff.changes = _with_moves(diff.changes, set(untracked))
    return diff


def whole(root: Path, paths: Collection[str]) -> Diff:
    """These files as they are on disk, as if each were new."""
    return _read(root, [_Entry(path, None, _ON_DISK) for path in sorted(paths)])


def _tracked(root: Path, start: str, *, staged: bool) -> Iterator[_Entry]:
    options = ["--raw", "-z", "--find-renames", "--no-abbrev", "--no-ext-diff", "--no-relative"]
    if staged:
        # A file in conflict has no staged text yet, and would seem to be deleted.
        options += ("--cached", "--diff-filter=u")
    listed = iter(fields(git(root, "diff", *options, start, "--")))
    for header in listed:
        old_mode, new_mode, old, new, status = header.removeprefix(":").split()
        entry = _Entry(next(listed), _side(old_mode, old), _side(new_mode, new))
        if status.startswith("R"):
            entry.moved_from, entry.path = entry.path, next(listed)
        yield entry


def _side(mode: str, blob: str) -> str | None:
    if not mode.strip("0"):
        return None
    if mode not in commits.REGULAR_MODES:
        # A link or a submodule.
        return _NO_LINES
    # Git gives a hash for what it holds already, also where a sparse checkout has no file.
    return blob if blob.strip("0") else _ON_DISK


def _store_converted(root: Path, entries: Sequence[_Entry]) -> None:
    """Have git clean the files that it would clean on `git add`, so that like is compared with like."""
    if not entries:
        return
    paths = b"".join(os.fsencode(entry.path) + b"\0" for entry in entries)
    answer = fields(git(root, "check-attr", "-z", "--stdin", *_CONVERTING, given=paths))
    values = zip(answer[::3], answer[2::3], strict=True)
    converted = {path for path, value in values if value not in ("unspecified", "unset")}
    for entry in entries:
        file = root / entry.path
        if entry.path in converted and file.is_file() and not file.is_symlink() and not _is_too_large(file):
            entry.new = git(root, "hash-object", "-w", "--", entry.path).decode().strip()


def _read(root: Path, entries: Sequence[_Entry]) -> Diff:
    sides = {side for entry in entries for side in (entry.old, entry.new) if side}
    blobs = commits.blobs(root, sides - {_ON_DISK, _NO_LINES})
    diff = Diff()
    for entry in entries:
        try:
            before, after = (_text(root, entry.path, side, blobs) for side in (entry.old, entry.new))
        except _Unread:
            # Beside a side that is unread, every line of the other would seem to have changed.
            before, after = (None if side is None else "" for side in (entry.old, entry.new))
            diff.unread.add(entry.path)
        diff.changes.append(Change(entry.path, before, after, entry.moved_from))
    return diff


def _text(root: Path, path: str, side: str | None, blobs: Mapping[str, bytes]) -> str | None:
    if side is None:
        return None
    if side in blobs:
        return text_of(blobs[side])
    if side == _ON_DISK:
        return _text_on_disk(root / path)
    if side == _NO_LINES or commits.is_binary(root, side):
        return ""
    raise _Unread


def _text_on_disk(file: Path) -> str | None:
    # A link has no lines of its own, and may lead anywhere.
    if file.is_symlink():
        return ""
    if _is_unread_text(file):
        raise _Unread
    return text_at(file)


def _is_too_large(file: Path) -> bool:
    return file.stat().st_size > MAX_TEXT


def _is_unread_text(file: Path) -> bool:
    try:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            return _is_too_large(file) and bool(text_of(stream.read(_SNIFFED_BYTES)))
    except OSError:
        return True


def _with_moves(changes: list[Change], untracked: Collection[str]) -> list[Change]:
    """Until a moved file is staged, git sees one file deleted and another that it does not know."""
    deleted = {change.path: change for change in changes if change.after is None and change.before}
    if not deleted or len(deleted) * len(untracked) > _MOST_PAIRS:
        return changes
    old_lines = {path: set(lines_of(change.before)) for path, change in deleted.items()}
    found = []
    for change in changes:
        source = _likeliest_source(change, old_lines) if change.path in untracked else ""
        if source:
            del old_lines[source]
            found.append(replace(change, before=deleted[source].before, moved_from=source))
        else:
            found.append(change)
    moved = deleted.keys() - old_lines.keys()
    return [change for change in found if change.after is not None or change.path not in moved]


def _likeliest_source(change: Change, old_lines: dict[str, set[str]]) -> str:
    lines = set(lines_of(change.after))
    shares = [(len(lines & old) / max(len(lines), len(old)), path) for path, old in old_lines.items()]
    share, source = max(shares, default=(0, ""))
    return source if share >= _LEAST_SHARED_IN_A_MOVE else ""
