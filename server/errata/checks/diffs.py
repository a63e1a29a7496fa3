"""Changes and rules as git has them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from errata.checks.changes import Change, lines_of, text_at, text_of
from errata.errors import ErrataError
from errata.records.reading import read
from errata.records.record import Record
from errata.store.listing import is_passed_over, kind_of
from errata.store.project import git

_REGULAR = ("100644", "100755")
_MOST_PAIRS = 250_000


def commit(root: Path, ref: str) -> str:
    try:
        return _line(git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"))
    except ErrataError:
        raise ErrataError(f"git knows no commit `{ref}`. Check the name, or fetch it.") from None


def starting_point(root: Path, base: str = "") -> str:
    """What a change is measured from: where it left `base`, else HEAD, else an empty tree."""
    if base:
        tip = commit(root, base)
        try:
            return _line(git(root, "merge-base", tip, "HEAD"))
        except ErrataError:
            # A shallow clone may not reach that far.
            return tip
    try:
        return commit(root, "HEAD")
    except ErrataError:
        return _line(git(root, "hash-object", "-t", "tree", "--stdin"))


def changes(root: Path, start: str, *, staged: bool) -> list[Change]:
    """From `start` to the index, or to the work tree with its untracked files."""
    options = ["--raw", "-z", "--find-renames", "--no-abbrev", "--no-ext-diff", *["--cached"] * staged]
    fields = iter(_names(git(root, "diff", *options, start, "--")))
    entries = []
    for header in fields:
        old_mode, new_mode, old, new, status = header[1:].split()
        source = next(fields)
        path = next(fields) if status[0] in "RC" else source
        entries.append((status[0], source, path, old * (old_mode in _REGULAR), new * (new_mode in _REGULAR)))
    blobs = _blobs(root, {name for *_, old, new in entries for name in (old, new * staged) if name})

    found = []
    for status, source, path, old, new in entries:
        before = None if status in "AC" else text_of(blobs.get(old, b""))
        after = None if status == "D" else text_of(blobs.get(new, b"")) if staged else on_disk(root / path)
        found.append(Change(path, before, after, source * (status == "R")))
    if staged:
        return found
    untracked = _names(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
    return _with_renames(found, [Change(path, None, on_disk(root / path)) for path in untracked])


def on_disk(file: Path) -> str | None:
    """A link has no lines of its own, and may lead anywhere."""
    return "" if file.is_symlink() else text_at(file)


def records_at(root: Path, folder: Path, ref: str) -> Iterator[Record]:
    listed = git(root, "ls-tree", "-r", "-z", commit(root, ref), "--", folder.relative_to(root).as_posix())
    entries = [(*entry.partition("\t")[0].split(), entry.partition("\t")[2]) for entry in _names(listed)]
    files = {
        str(root / path): name
        for mode, _, name, path in entries
        if mode in _REGULAR and _is_loaded((root / path).relative_to(folder))
    }
    blobs = _blobs(root, set(files.values()))
    for file, name in files.items():
        try:
            kind = kind_of(file, folder)
        except KeyError:
            continue
        if record := read(blobs[name], kind, file)[0]:
            yield record


def _is_loaded(path: Path) -> bool:
    """As in the work tree: no drafts, backups or READMEs, and nothing in a folder of such a name."""
    is_hidden = any(is_passed_over(name.lower()) for name in path.parts)
    return path.name.lower().endswith((".md", ".markdown")) and not is_hidden


def _with_renames(tracked: Sequence[Change], untracked: Sequence[Change]) -> list[Change]:
    """Until a moved file is staged, git sees one file deleted and another that it does not know."""
    deleted = {change.path: change for change in tracked if change.after is None and change.before}
    if len(deleted) * len(untracked) > _MOST_PAIRS:
        return [*tracked, *untracked]
    old_lines = {path: set(lines_of(change.before)) for path, change in deleted.items()}
    found, moved = [], set()
    for change in untracked:
        lines = set(lines_of(change.after)) if old_lines else set()
        alike = ((len(lines & old) / max(len(lines), len(old)), path) for path, old in old_lines.items())
        share, source = max(alike, default=(0, ""))
        if share >= 0.5:
            del old_lines[source]
            moved.add(source)
        found.append(
            Change(change.path, deleted[source].before, change.after, source) if share >= 0.5 else change
        )
    return [*(change for change in tracked if change.path not in moved), *found]


def _blobs(root: Path, names: Iterable[str]) -> dict[str, bytes]:
    output = git(root, "cat-file", "--batch", given="".join(f"{name}\n" for name in names).encode())
    blobs, position = {}, 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        name, *_, size = output[position:start].decode().split()
        position = start
        if size.isdecimal():
            blobs[name], position = output[start : start + int(size)], start + int(size) + 1
    return blobs


def _names(output: bytes) -> list[str]:
    return list(map(os.fsdecode, output.split(b"\0")[:-1]))


def _line(output: bytes) -> str:
    return output.decode().strip()
