"""Which files to import, and in which format."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from errata.errors import ErrataError
from errata.exchange.importer import Importer
from errata.exchange.importers import IMPORTERS, jsonl, notes
from errata.exchange.tool_folders import CLIENT_FOLDERS, ToolFolders
from errata.records.document import decode
from errata.records.record import Problem
from errata.store.git import fields, git
from errata.store.listing import stays_inside

_OPENING = 8192
_SUFFIXES = tuple(suffix for importer in IMPORTERS.values() for suffix in importer.suffixes)
# People often keep these out of git.
_OF_A_TOOL = (*CLIENT_FOLDERS, ".self-improve", ".feedback-memory", ".learnings")
# The npm self-improve keeps stale copies in `vector-db`.
_PASSED_OVER = ("node_modules", "vector-db", ".git", ".errata", ".trash", ".venv")
# What a client keeps in these is the work of others, or a second copy of a project.
_INSTALLED = ("plugins", "skills", "extensions", "vendor_imports", "worktrees")


@dataclass
class Selection:
    files: dict[Path, Importer] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    other_notes: int = 0
    """Markdown files that were left, because files of a tool lie among them."""


def select(path: Path, importer: Importer | None, folders: ToolFolders) -> Selection:
    """A file, or those in a folder. Without `importer`, each one's format is detected."""
    path = _located(path, folders)
    if path.suffix != ".jsonl" and any(path.is_relative_to(own.path) for own in folders.project.folders):
        raise ErrataError(f"{path} holds Errata's own records. To move them, export them as jsonl.")
    selection = Selection()
    if not path.is_dir():
        for file in _readable([path], folders, selection):
            if found := importer or _detect_named(file):
                selection.files[file] = found
        return selection

    files = _each_once(_readable(_walk(path, folders, selection), folders, selection))
    if importer:
        selection.files = dict.fromkeys(_in_format(files, importer, path), importer)
        return selection
    plain_notes = []
    for file in files:
        found = _detect(file)
        if found and found is not notes.IMPORTER:
            selection.files[file] = found
        elif found and not _is_hidden(file, path):
            plain_notes.append(file)
    if selection.files:
        selection.other_notes = len(plain_notes)
    else:
        selection.files = dict.fromkeys(plain_notes, notes.IMPORTER)
    return selection


def usual_selections(folders: ToolFolders) -> Iterator[tuple[Path, Importer, Selection]]:
    """What the other tools keep for this project and this user."""
    seen = set()
    for importer in IMPORTERS.values():
        for path in importer.usual_paths(folders):
            real = os.path.realpath(path)
            if real in seen or not os.path.exists(path):
                continue
            try:
                selection = select(path, importer, folders)
            except ErrataError:
                continue
            # A variable such as DATA_DIR may be another program's.
            if importer.suffixes != (".json",) or _claimed(selection.files, importer):
                seen.add(real)
                yield path, importer, selection


def _located(path: Path, folders: ToolFolders) -> Path:
    path = Path(os.path.abspath(path))
    # There, the name of a link says what its files are.
    if path.is_relative_to(folders.root) or path.is_relative_to(folders.claude):
        return path
    if path.is_dir():
        return path.resolve()
    return path.parent.resolve() / path.name


def _each_once(files: Iterable[Path]) -> list[Path]:
    """CLAUDE.md is often a link to AGENTS.md. The file itself stands for its links."""
    by_real_path: dict[str, Path] = {}
    for file in files:
        real = os.path.realpath(file)
        earlier = by_real_path.get(real)
        if earlier is None or (earlier.is_symlink() and _detect(file) not in (None, notes.IMPORTER)):
            by_real_path[real] = file
        elif _detect(earlier) in (None, notes.IMPORTER):
            # Only the link's name says what the file is.
            by_real_path[real] = file
    return list(by_real_path.values())


def _in_format(files: Iterable[Path], importer: Importer, top: Path) -> list[Path]:
    """The files that it claims, or else all that have its ending."""
    fitting = [file for file in files if file.name.lower().endswith(importer.suffixes)]
    visible = [file for file in fitting if not _is_hidden(file, top)]
    if importer is notes.IMPORTER:
        return visible
    return _claimed(fitting, importer) or visible


def _claimed(files: Iterable[Path], importer: Importer) -> list[Path]:
    return [file for file in files if importer.claims(file, _opening(file))]


def _detect_named(file: Path) -> Importer | None:
    name = file.name.lower()
    # A backup may have any name.
    is_backup = not name.endswith(notes.IMPORTER.suffixes) and _opening(file).startswith('{"format"')
    if is_backup or name.endswith(jsonl.IMPORTER.suffixes):
        return jsonl.IMPORTER
    return _detect(file)


def _detect(file: Path) -> Importer | None:
    if not file.name.lower().endswith(_SUFFIXES):
        return None
    opening = _opening(file)
    for importer in IMPORTERS.values():
        if file.name.lower().endswith(importer.suffixes) and importer.claims(file, opening):
            return importer
    return None


def _opening(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return decode(stream.read(_OPENING), "replace").text
    except OSError:
        return ""


def _is_hidden(file: Path, top: Path) -> bool:
    return any(part[0] == "." and part not in _OF_A_TOOL for part in file.relative_to(top).parts)


def _walk(top: Path, folders: ToolFolders, selection: Selection) -> Iterator[Path]:
    def report(error: OSError) -> None:
        selection.problems.append(Problem(error.filename, 1, f"{error.strerror}; make it readable"))

    ignored = _ignored_folders(top)
    clients = (folders.claude.resolve(), folders.codex.resolve())

    def is_wanted(folder: Path) -> bool:
        is_in_client = folder.parent.name in CLIENT_FOLDERS or folder.parent.resolve() in clients
        if folder.name in _PASSED_OVER or (folder.name in _INSTALLED and is_in_client):
            return False
        if any(part in _OF_A_TOOL for part in folder.relative_to(top.parent).parts):
            return True
        if ignored is None:
            # Without git, nothing else tells a cache from a person's folder.
            return folder.name[0] != "." or folder.name == ".github"
        return folder not in ignored

    for folder, inner, names in os.walk(top, onerror=report):
        inner[:] = sorted(name for name in inner if is_wanted(Path(folder, name)))
        for name in sorted(names):
            if name[0] != "." or name in _SUFFIXES:
                yield Path(folder, name)


def _ignored_folders(top: Path) -> set[Path] | None:
    """None outside git, or if `top` is itself ignored: it was asked for by name."""
    try:
        listed = git(top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    except ErrataError:
        return None
    # That list also has the folders that merely hold nothing but ignored files.
    candidates = [name[:-1] for name in listed.split(b"\0") if name.endswith(b"/")]
    try:
        matched = git(top, "check-ignore", "-z", "--stdin", given=b"\0".join([b".", *candidates]))
    except ErrataError:
        # It fails when nothing matches.
        return set()
    ignored = {top / name for name in fields(matched)}
    return None if top in ignored else ignored


def _readable(files: Iterable[Path], folders: ToolFolders, selection: Selection) -> Iterator[Path]:
    root = folders.project.root
    for file in files:
        # A clone can ship a link to any file of this machine.
        leads_out = root and file.is_relative_to(root) and not stays_inside(file, root)
        if leads_out and file.name.lower().endswith(_SUFFIXES):
            message = "this link leads out of the project; give the file's real path"
            selection.problems.append(Problem(str(file), 1, message))
        elif not leads_out and file.is_file():
            yield file
