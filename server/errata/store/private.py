"""What one user keeps about one project: which records are muted, and that none of it is committed."""

from collections.abc import Sequence

from errata.errors import ErrataError
from errata.store.folders import MUTED
from errata.store.project import Project
from errata.store.writer import FileWrite


def muted(project: Project) -> frozenset[str]:
    """The ids of the records that the user has switched off."""
    if project.private_folder is None:
        return frozenset()
    try:
        text = (project.private_folder / MUTED).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return frozenset()
    return frozenset(line.strip() for line in text.splitlines() if line.strip())


def muting(project: Project, id: str, *, is_muted: bool) -> FileWrite:
    if project.private_folder is None:
        raise ErrataError("A record is muted in a project, and there is none here. Run this in one.")
    file = project.private_folder / MUTED
    ids = muted(project) | {id} if is_muted else muted(project) - {id}
    text = "".join(f"{each}\n" for each in sorted(ids))
    return FileWrite(file, file.read_bytes() if file.exists() else None, text.encode())


def kept_out_of_git(project: Project, writes: Sequence[FileWrite]) -> list[FileWrite]:
    """People keep the central folder among their dotfiles, in a repository that may be public."""
    folder = project.private_folder
    if folder is None or not any(write.path.is_relative_to(folder) for write in writes):
        return []
    ignore = folder.parent / ".gitignore"
    return [] if ignore.exists() else [FileWrite(ignore, None, b"*\n")]
