"""Which files to import, and in which format."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from errata.errors import ErrataError
from errata.exchange.places import CLIENT_FOLDERS, Places
from errata.exchange.source import Source
from errata.exchange.sources import SOURCES
from errata.records.document import decode
from errata.records.record import Problem
from errata.store.listing import stays_inside
from errata.store.project import git

_OPENING = 8192
_HIDDEN_SOURCES = (".claude", ".cursor", ".self-improve", ".feedback-memory")
# The npm self-improve keeps stale copies in `vector-db`.
_PASSED_OVER = ("node_modules", "vector-db")
# What a client keeps in these is the work of others, or a second copy of a project.
_INSTALLED = ("plugins", "skills", "extensions", "vendor_imports", "worktrees")
_NOTES = SOURCES["notes"]


@dataclass
class Selection:
    files: dict[Path, Source] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    other_notes: int = 0
    """Markdown files that were left, because files of a tool lie among them."""


def select(path: Path, source: Source | None, places: Places) -> Selection:
    """A file, or those in a folder. Without `source`, each one's format is detected."""
    path = Path(os.path.abspath(path))
    # There, the name of a link says what its files are.
    if not (path.is_relative_to(places.root) or path.is_relative_to(places.claude)):
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    if any(path.is_relative_to(folder.path) for folder in places.project.folders) and path.suffix != ".jsonl":
        raise ErrataError(f"{path} holds Errata's own records. To move them, export them as jsonl.")
    selection = Selection()
    files = list(
        _readable(_walk(path, places, selection) if path.is_dir() else iter([path]), places, selection)
    )
    if source and not path.is_dir():
        selection.files = dict.fromkeys(files, source)
    elif source:
        fitting = [file for file in files if file.name.lower().endswith(source.suffixes)]
        claimed = [file for file in fitting if source.claims(file, _opening(file))]
        selection.files = dict.fromkeys(claimed or fitting, source)
    else:
        detected = {file: found for file in files if (found := _detect(file, named=file == path))}
        of_tools = {file: found for file, found in detected.items() if found is not _NOTES}
        selection.files = of_tools or detected
        selection.other_notes = len(detected) - len(selection.files)
    return selection


def usual_sources(places: Places) -> Iterator[tuple[Path, Source, Selection]]:
    """What the other tools keep for this project and this user."""
    seen = set()
    for source in SOURCES.values():
        for path in source.usual_places(places):
            key = (os.path.realpath(path), source.name)
            if key in seen or not os.path.exists(path):
                continue
            seen.add(key)
            try:
                selection = select(path, source, places)
            except ErrataError:
                continue
            # A variable such as DATA_DIR may be another program's.
            if source.suffixes != (".json",) or any(source.claims(f, _opening(f)) for f in selection.files):
                yield path, source, selection


def _detect(file: Path, *, named: bool) -> Source | None:
    sources = [source for source in SOURCES.values() if file.name.lower().endswith(source.suffixes)]
    if named and not file.name.lower().endswith(_NOTES.suffixes):
        # A backup may have any name.
        sources = [SOURCES["jsonl"], *sources] if _opening(file).startswith('{"format"') else sources
    opening = _opening(file) if sources else ""
    return next((source for source in sources if source.claims(file, opening)), None)


def _opening(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(_OPENING)
    except OSError:
        return ""
    return decode(data, "replace").text


def _walk(top: Path, places: Places, selection: Selection) -> Iterator[Path]:
    def report(error: OSError) -> None:
        selection.problems.append(Problem(error.filename, 1, f"{error.strerror}; make it readable"))

    ignored, clients = _ignored_folders(top), (places.claude.resolve(), places.codex.resolve())

    def is_wanted(folder: Path) -> bool:
        if folder.name in _INSTALLED and (
            folder.parent.name in CLIENT_FOLDERS or folder.parent.resolve() in clients
        ):
            return False
        if folder.name in _HIDDEN_SOURCES:
            return True
        # People often keep a tool's own folder out of git.
        is_of_tool = any(part in _HIDDEN_SOURCES for part in folder.relative_to(top.parent).parts)
        is_passed_over = folder.name[0] == "." or folder.name in _PASSED_OVER
        return not is_passed_over and (is_of_tool or folder not in ignored)

    for folder, inner, names in os.walk(top, onerror=report):
        inner[:] = sorted(name for name in inner if is_wanted(Path(folder, name)))
        yield from (Path(folder, name) for name in sorted(names) if name[0] != "." or name == ".cursorrules")


def _ignored_folders(top: Path) -> set[Path]:
    """None outside git, or if `top` is itself ignored: it was asked for by name."""
    try:
        listed = git(top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        # That list also has the folders that merely hold nothing but ignored files.
        folders = [name[:-1] for name in listed.split(b"\0") if name.endswith(b"/")]
        matched = git(top, "check-ignore", "-z", "--stdin", given=b"\0".join([b".", *folders]))
    except ErrataError:
        return set()
    ignored = {top / os.fsdecode(name) for name in matched.split(b"\0")[:-1]}
    return set() if top in ignored else ignored


def _readable(files: Iterator[Path], places: Places, selection: Selection) -> Iterator[Path]:
    root = places.project.root
    suffixes = tuple(suffix for source in SOURCES.values() for suffix in source.suffixes)
    for file in files:
        if root and file.is_relative_to(root) and not stays_inside(file, root):
            # A clone can ship a link to any file of this machine.
            if file.name.lower().endswith(suffixes):
                message = "this link leads out of the project; give the file's real path"
                selection.problems.append(Problem(str(file), 1, message))
        elif file.is_file():
            yield file
