"""Which project a folder belongs to, and which folders of records apply there."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from errata.errors import ErrataError
from errata.lazy import lazy_property
from errata.records.record import Record
from errata.settings import Settings
from errata.store import naming, tracked
from errata.store.folders import MUTED, NAME, PRIVATE, Folder, enclosing_folder
from errata.store.git import branch_in, first_line, git_dir_of, is_submodule
from errata.store.identity import Identity, hashed_name
from errata.store.listing import stays_inside


@dataclass(frozen=True)
class Project:
    """A place where something happens: a work tree, and perhaps one package in it."""

    settings: Settings
    root: Path | None
    git_dir: Path | None = None
    package: Path | None = None
    """The nearest folder below the root that has records of its own."""
    _folder_by_directory: dict[str, Folder] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @classmethod
    def find(cls, settings: Settings, start: Path | None = None) -> "Project":
        start = (start or settings.start).resolve()
        # A submodule that holds records is a part of their project.
        if records := enclosing_folder(start):
            start = records.parent
        folders = (start, *start.parents)
        for folder in folders:
            if git_dir := git_dir_of(folder):
                return cls(settings, folder, git_dir).inside(start)
        for folder in folders:
            if _has_records(settings, folder):
                return cls(settings, folder)
        return cls(settings, None)

    def inside(self, folder: Path) -> "Project":
        """The same work tree, as seen from this folder of it."""
        package = next(self._packages_from(folder), None)
        return self if package == self.package else replace(self, package=package)

    @property
    def base(self) -> Path:
        """Where paths start: the root, or outside any project the start folder."""
        return self.root or self.settings.start

    def at_root(self) -> "Project":
        return replace(self, package=None) if self.package else self

    @lazy_property
    def repository(self) -> Path | None:
        """The same for all worktrees of one repository."""
        if self.git_dir and (common := first_line(self.git_dir / "commondir")):
            return (self.git_dir / common).resolve()
        return self.git_dir or self.root

    @lazy_property
    def main_checkout(self) -> Path | None:
        """Only for a linked worktree. In a bare clone, the top folder whose `.git` leads to it stands in."""
        if self.repository is None or self.repository == self.git_dir:
            return None
        top = self.repository.parent
        return top if self.repository.name == ".git" or git_dir_of(top) == self.repository else None

    @lazy_property
    def outer(self) -> "Project | None":
        """The project whose records apply too: a submodule's parent, or the one where the client started."""
        if self.root is None or self.root == self.root.parent:
            return None
        outer = Project.find(self.settings, self.root.parent)
        if outer.root is None or outer.root == self.root or outer.repository == self.repository:
            return None
        if is_submodule(self.root, outer.root):
            return outer
        start = self.settings.start
        is_below_start = outer.root.is_relative_to(start) or start.is_relative_to(outer.root)
        return outer if is_below_start and not start.is_relative_to(self.root) else None

    @lazy_property
    def identity(self) -> Identity | None:
        if self.git_dir and self.repository:
            return Identity(self.repository, self.settings.state, lambda: self._origin_name)
        if self.root:
            return Identity(self.root / ".git", self.settings.state, str, has_git=False)
        return None

    @lazy_property
    def key(self) -> str:
        """What its journal, trash and private records are filed under."""
        return self.identity.key if self.identity else str(self.folder)

    @lazy_property
    def name(self) -> str:
        if self.settings.project or not (self.root and self.repository):
            return self.settings.project
        name = self._origin_name or naming.by_folder(self.root, self.repository, self.git_dir)
        if self.identity and not self.holds_its_records:
            # Its records lie among others', and only this name says whose they are.
            name = self._origin_name or self.identity.unique_name(name)
            self.identity.keep(name)
        return name

    @lazy_property
    def folder(self) -> Path:
        """That of the whole project, which also holds its patterns and reports."""
        if chosen := self.settings.records_dir:
            folder = self.base / chosen
            # A folder of the repository may be a link that the clone brought, and is judged like `.errata`.
            in_repository = self.root and not chosen.is_absolute() and ".." not in chosen.parts
            return folder if in_repository else folder.resolve()
        return self.root / NAME if self.root else self.settings.home

    @lazy_property
    def private_folder(self) -> Path | None:
        if self.root is None:
            return None
        name = Path(self.key.partition("/.git")[0].partition("\\.git")[0]).name
        return self.settings.home / PRIVATE / f"{name}-{hashed_name(self.key)[:8]}"

    @lazy_property
    def folders(self) -> tuple[Folder, ...]:
        """All that apply here, the nearest first."""
        central = Folder(self.settings.home, "global", self.base)
        return (*self._team_folders(), *self.private_folders, central)

    @lazy_property
    def private_folders(self) -> tuple[Folder, ...]:
        """Its own, then those of the projects around it."""
        if self.private_folder is None:
            return ()
        own = Folder(self.private_folder, "private", self.base)
        return (own, *self.outer.private_folders) if self.outer else (own,)

    @lazy_property
    def muted_lists(self) -> tuple[str, ...]:
        """The real paths of the files that say what the user has muted here."""
        return tuple(os.path.realpath(folder.path / MUTED) for folder in self.private_folders)

    def folder_of(self, file: str) -> Folder:
        """The folder that holds this record's file, which may be that of another package."""
        directory = file.rpartition(os.sep)[0]
        if directory not in self._folder_by_directory:
            self._folder_by_directory[directory] = self._holder(file) or self.folders[0]
        return self._folder_by_directory[directory]

    def full_name(self, record: Record) -> str:
        """Its id and, unless that is the project's own folder, where it lies. The same in each worktree."""
        return self.folder_of(record.file).full_name(record.id, self.base)

    def address(self, record: Record) -> str:
        """Like its full name, but also the same from a submodule, its parent or another repository."""
        folder = self.folder_of(record.file)
        if folder.tier == "global":
            return self.full_name(record)
        owner = self.owner_of(folder)
        return f"{owner.key}\t{folder.full_name(record.id, owner.base)}"

    def owner_of(self, folder: Folder) -> "Project":
        """This project, or the one above or below it whose folder it is."""
        if folder.tier == "global" or folder.base == self.base:
            return self
        return Project.find(self.settings, folder.base)

    @lazy_property
    def holds_its_records(self) -> bool:
        """If not, the records lie among those of other projects and must say whose they are."""
        inside = self.root is not None and self.folder.is_relative_to(self.root)
        return inside and self.folder != self.settings.home

    def reaches(self, other: "Project") -> bool:
        """Whether a client that started here follows the records of the other place, when it works there."""
        if other.root is None or other.repository is None:
            return False
        if other.repository == self.repository:
            return True
        boundary = self.root or self.settings.start
        if other.root.is_relative_to(boundary) or other.repository.is_relative_to(boundary):
            return True
        return self.outer is not None and self.outer.reaches(other)

    def has_worktree_at(self, folder: Path) -> bool:
        """Whether the folder lies in another work tree of this repository, and so is no package."""
        other = Project.find(self.settings, folder)
        return other.root != self.root and other.repository == self.repository

    def require_present(self) -> None:
        """Before a write, which would bring back a folder that was moved away."""
        if self.root and not os.path.isdir(self.root):
            raise ErrataError(
                f"{self.root} is gone. If it was moved, start the agent again in its new place."
            )

    def is_called(self, name: str) -> bool:
        if same_project(name, self.name):
            return True
        return not self.settings.project and self.identity is not None and name in self.identity.names

    def relative(self, path: str | Path) -> str | None:
        """The path from the root, links resolved; None if it lies outside."""
        real = Path(os.path.realpath(path))
        root = self.base
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else None

    def from_base(self, folder: Folder, path: str) -> str | None:
        """A path from the root, as the folder's globs see it; None if the folder is not for that path."""
        root = self.base
        if folder.base == root:
            return path
        file = root / path
        return file.relative_to(folder.base).as_posix() if file.is_relative_to(folder.base) else None

    def shown(self, path: str | Path) -> str:
        """A path as people want to read it."""
        path = Path(path)
        if self.root and path.is_relative_to(self.root):
            return path.relative_to(self.root).as_posix()
        return str(path)

    def meanings(self, typed: str) -> Iterator[str]:
        """The files that a typed path may stand for. The root comes first, as in the paths that are shown."""
        for start in (self.base, self.settings.start):
            path = start / os.path.expanduser(typed.replace("\0", ""))
            yield from (os.path.normpath(path), os.path.realpath(path))

    def is_record(self, file: str) -> bool:
        return self._holder(file) is not None

    def branch(self) -> str:
        """Empty outside git, and on a detached head."""
        return branch_in(self.git_dir) if self.git_dir else ""

    def files(self) -> list[str] | None:
        """The paths from the root, without those that git ignores."""
        return tracked.files_of(self.root) if self.root else None

    def require_inside(self, file: Path) -> None:
        """Before a write: a cloned repository may hold a link to anywhere."""
        folder = self._holder(str(file))
        if folder and folder.is_cloned and not stays_inside(file, folder.path):
            raise ErrataError(
                f"A link on the way to {self.shown(file)} leads out of the project. Remove the link."
            )

    def _team_folders(self) -> list[Folder]:
        base = self.base
        found = []
        for package in self._packages_from(self.package or base):
            found += self._cloned_folders(package / NAME, package)
        if self.holds_its_records:
            found += self._cloned_folders(self.folder, base)
        elif self.folder != self.settings.home:
            found.append(Folder(self.folder, "project", base))
        if self.outer:
            found += (folder for folder in self.outer._team_folders() if folder.is_cloned)
        return found

    def _cloned_folders(self, path: Path, base: Path) -> list[Folder]:
        """The folder, and in a linked worktree also the main checkout's."""
        found = [Folder(path, "project", base, is_cloned=True)]
        if theirs := self._in_main_checkout(path):
            found.append(Folder(theirs, "project", base, is_cloned=True, is_inherited=True))
        return found

    def _packages_from(self, folder: Path) -> Iterator[Path]:
        """This folder and those above it, up to the root, that have records."""
        if self.settings.records_dir or not folder.is_relative_to(self.base):
            return
        while folder != self.base:
            if _has_records(self.settings, folder) or self._has_records_in_main_checkout(folder):
                yield folder
            folder = folder.parent

    def _has_records_in_main_checkout(self, folder: Path) -> bool:
        twin = self.main_checkout and self.main_checkout / folder.relative_to(self.base)
        return bool(twin and _has_records(self.settings, twin) and self._in_main_checkout(folder / NAME))

    def _in_main_checkout(self, path: Path) -> Path | None:
        """None if another work tree lies there, as the worktrees of a bare clone do."""
        if self.main_checkout is None:
            return None
        inner = path.relative_to(self.base)
        if any(git_dir_of(self.main_checkout / above) for above in inner.parents[:-1]):
            return None
        return self.main_checkout / inner

    def _holder(self, file: str) -> Folder | None:
        holders = [folder for folder in self.folders if file.startswith(folder.prefix)]
        if holders:
            return max(holders, key=lambda folder: len(folder.prefix))
        records = enclosing_folder(Path(file)) if f"{NAME}{os.sep}" in file else None
        if records is None or self.settings.records_dir:
            return None
        if records.is_relative_to(self.base):
            return Folder(records, "project", records.parent, is_cloned=True)
        if self.main_checkout and records.is_relative_to(self.main_checkout):
            base = self.base / records.parent.relative_to(self.main_checkout)
            return Folder(records, "project", base, is_cloned=True, is_inherited=True)
        return None

    @lazy_property
    def _origin_name(self) -> str:
        return naming.by_origin(self.repository) if self.git_dir and self.repository else ""


def same_project(one: str, other: str) -> bool:
    """A bare `repo` matches `owner/repo`."""
    one, other = one.lower(), other.lower()
    return bool(one) and (one == other or one == other.rpartition("/")[2] or other == one.rpartition("/")[2])


def _has_records(settings: Settings, folder: Path) -> bool:
    if not os.path.isdir(folder / NAME):
        return False
    # With ERRATA_HOME elsewhere, a leftover ~/.errata does not make the home folder a project.
    central = (settings.home, Path(os.path.expanduser(f"~/{NAME}")).resolve())
    return (folder / NAME).resolve() not in central
