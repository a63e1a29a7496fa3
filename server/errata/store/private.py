"""What one user keeps about one project: which records are muted, and that none of it is committed."""

from collections.abc import Sequence
from pathlib import Path

from errata.errors import ErrataError
from errata.store.folders import MUTED
from errata.store.project import Project
from errata.store.writer import FileWrite


def muted(project: Project) -> frozenset[str]:
    """The ids of the records that the user has switched off, here or in a project around this one."""
    return frozenset(id for folder in project.private_folders for id in _ids_in(folder.path / MUTED))


def muting(project: Project, id: str, *, is_muted: bool) -> list[FileWrite]:
    files = [folder.path / MUTED for folder in project.private_folders]
    if not files:
        raise ErrataError("A record is muted in a project, and there is none here. Run this in one.")
    if is_muted:
        return [_listing(files[0], _ids_in(files[0]) | {id})]
    return [_listing(file, _ids_in(file) - {id}) for file in files if id in _ids_in(file)]


def kept_out_of_git(project: Project, writes: Sequence[FileWrite]) -> list[FileWrite]:
    """People keep the central folder among their dotfiles, in a repository that may be public."""
    folder = project.private_folder
    if folder is None or not any(write.path.is_relative_to(folder) for write in writes):
        return []
    ignore = folder.parent / ".gitignore"
    return [] if ignore.exists() else [FileWrite(ignore, None, b"*\n")]


def _ids_in(file: Path) -> set[str]:
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return set()
    return {line.strip() for line in text.splitlines() if line.strip()}


def _listing(file: Path, ids: set[str]) -> FileWrite:
    text = "".join(f"{id}\n" for id in sorted(ids))
    return FileWrite(file, file.read_bytes() if file.exists() else None, text.encode())
