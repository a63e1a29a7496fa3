"""What one user keeps about one project: which records are muted, and that none of it is committed."""

from collections.abc import Sequence

from errata.errors import ErrataError
from errata.store.folders import MUTED, Folder, seen_from
from errata.store.project import Project
from errata.store.writer import FileWrite


def muted(project: Project) -> frozenset[str]:
    """The full names of the records that the user has switched off, here or in a project around this one."""
    return frozenset(
        name for folder in project.private_folders for name in _muted_in(project, folder).values()
    )


def muting(project: Project, full_name: str, *, is_muted: bool) -> list[FileWrite]:
    if not project.private_folders:
        raise ErrataError("A record is muted in a project, and there is none here. Run this in one.")
    if is_muted:
        own = project.private_folders[0]
        return [_listing(own, {*_muted_in(project, own), full_name})]
    writes = []
    for folder in project.private_folders:
        listed = _muted_in(project, folder)
        if full_name in listed.values():
            writes.append(_listing(folder, {line for line, name in listed.items() if name != full_name}))
    return writes


def kept_out_of_git(project: Project, writes: Sequence[FileWrite]) -> list[FileWrite]:
    """People keep the central folder among their dotfiles, in a repository that may be public."""
    folder = project.private_folder
    if folder is None or not any(write.path.is_relative_to(folder) for write in writes):
        return []
    ignore = folder.parent / ".gitignore"
    return [] if ignore.exists() else [FileWrite(ignore, None, b"*\n")]


def _muted_in(project: Project, folder: Folder) -> dict[str, str]:
    """Each line of the folder's list, with the full name that it stands for in the project."""
    try:
        text = (folder.path / MUTED).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return {}
    lines = filter(None, map(str.strip, text.splitlines()))
    return {line: seen_from(project.base, line, folder.base) for line in lines}


def _listing(folder: Folder, lines: set[str]) -> FileWrite:
    file, text = folder.path / MUTED, "".join(f"{line}\n" for line in sorted(lines))
    return FileWrite(file, file.read_bytes() if file.exists() else None, text.encode(errors="replace"))
