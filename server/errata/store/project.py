"""Which project a folder belongs to, and where that project's records are."""

import os
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from errata.errors import ErrataError
from errata.settings import Settings
from errata.store.listing import stays_inside

# Outside git nothing says what to ignore, and the folder may be anything.
_MOST_FILES = 200_000
_REFTABLE_STUB = "ref: refs/heads/.invalid"


@dataclass(frozen=True)
class Project:
    settings: Settings
    root: Path | None
    git_dir: Path | None = None

    @classmethod
    def find(cls, settings: Settings, start: Path | None = None) -> "Project":
        start = (start or settings.start).resolve()
        folders = (start, *start.parents)
        for folder in folders:
            if git_dir := _git_dir(folder):
                return cls(settings, folder, git_dir)
        # With ERRATA_HOME elsewhere, a leftover ~/.errata does not make the home folder a project.
        central = (settings.home, Path(os.path.expanduser("~/.errata")).resolve())
        for folder in folders:
            if os.path.isdir(folder / ".errata") and (folder / ".errata").resolve() not in central:
                return cls(settings, folder)
        return cls(settings, None)

    @cached_property
    def repository(self) -> Path | None:
        """The same for all worktrees of one repository."""
        if self.git_dir and (common := _first_line(self.git_dir / "commondir")):
            return (self.git_dir / common).resolve()
        return self.git_dir or self.root

    @cached_property
    def name(self) -> str:
        if self.settings.project or not (self.root and self.repository):
            return self.settings.project
        if url := self._origin():
            # The host is left out: it may hold a password or a port, and differs between SSH and HTTPS.
            host = re.match(r"(?!file:)(?:[\w+]+://[^/]*|[^/\\]{2,}:)", url)
            path = url[host.end() if host else 0 :].strip("/").removesuffix(".git")
            return "/".join(re.split(r"[/\\]+", path)[-2 if host else -1 :])
        if self.repository.name in (".git", ".bare"):
            return self.repository.parent.name
        # The worktrees of a bare repository have no main one to be named after.
        return (
            self.root.name if self.repository == self.git_dir else self.repository.name.removesuffix(".git")
        )

    @cached_property
    def folder(self) -> Path:
        """Where this project's records are saved."""
        if chosen := self.settings.records_dir:
            folder = (self.root or self.settings.start) / chosen
            # A folder of the repository may be a link that the clone brought, and is judged like `.errata`.
            in_repository = self.root and not chosen.is_absolute() and ".." not in chosen.parts
            return folder if in_repository else folder.resolve()
        return self.root / ".errata" if self.root else self.settings.home

    @cached_property
    def folders(self) -> tuple[Path, ...]:
        """All that are read, each once."""
        return tuple(dict.fromkeys((self.folder, self.settings.home)))

    @cached_property
    def holds_its_records(self) -> bool:
        """If not, the records lie among those of other projects and must say whose they are."""
        inside = self.root is not None and self.folder.is_relative_to(self.root)
        return inside and self.folder != self.settings.home

    def is_called(self, name: str) -> bool:
        return same_project(name, self.name)

    def relative(self, path: str | Path) -> str | None:
        """The path from the root, links resolved; None if it lies outside."""
        real = Path(os.path.realpath(path))
        root = self.root or self.settings.start
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else None

    def shown(self, path: str | Path) -> str:
        """A path as people want to read it."""
        path = Path(path)
        if self.root and path.is_relative_to(self.root):
            return path.relative_to(self.root).as_posix()
        return str(path)

    def is_record(self, file: str) -> bool:
        return any(file.startswith(f"{folder}{os.sep}") for folder in self.folders)

    def branch(self) -> str:
        """Empty outside git, and on a detached head."""
        if not self.git_dir:
            return ""
        head = _first_line(self.git_dir / "HEAD")
        if head == _REFTABLE_STUB:
            head = _head_in_reftable(self.git_dir)
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""

    def files(self) -> list[str] | None:
        """The paths from the root, without those that git ignores."""
        if not self.root:
            return None
        try:
            listed = git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        except ErrataError:
            return _walk(self.root)
        names = dict.fromkeys(map(os.fsdecode, listed.split(b"\0")[:-1]))
        return [name for name in names if os.path.lexists(self.root / name)]

    def require_inside(self, file: Path) -> None:
        """Before a write: a cloned repository may hold a link to anywhere."""
        if (
            self.holds_its_records
            and file.is_relative_to(self.folder)
            and not stays_inside(file, self.folder)
        ):
            raise ErrataError(
                f"A link on the way to {self.shown(file)} leads out of the project. Remove the link."
            )

    def _origin(self) -> str:
        if not (self.git_dir and self.repository):
            return ""
        try:
            config = str(self.repository / "config")
            return git(self.repository, "config", "--file", config, "remote.origin.url").decode().strip()
        except (ErrataError, UnicodeDecodeError):
            return ""


def same_project(one: str, other: str) -> bool:
    """A bare `repo` matches `owner/repo`."""
    one, other = one.lower(), other.lower()
    return bool(one) and (one == other or one == other.rpartition("/")[2] or other == one.rpartition("/")[2])


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Run git, which never inherits our standard input: in the server that is the protocol."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=given, capture_output=True, timeout=120, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ErrataError(f"git could not be run ({error}). Check that it is installed.") from None
    if done.returncode:
        raise ErrataError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _head_in_reftable(git_dir: Path) -> str:
    """What the file HEAD would say, in a repository that keeps its references in tables."""
    try:
        return _ask_for_head(git_dir, (git_dir / "reftable/tables.list").read_bytes())
    except (OSError, ErrataError):
        return ""


@lru_cache(maxsize=64)
def _ask_for_head(git_dir: Path, tables: bytes) -> str:
    """The list of tables changes with every reference, so the answer holds for as long as it does."""
    return f"ref: {os.fsdecode(git(git_dir, '--git-dir=.', 'symbolic-ref', '--quiet', 'HEAD')).strip()}"


def _walk(root: Path) -> list[str] | None:
    files: list[str] = []
    for folder, _, names in os.walk(root):
        files += (Path(folder, name).relative_to(root).as_posix() for name in names)
        if len(files) > _MOST_FILES:
            return None
    return files


def _git_dir(folder: Path) -> Path | None:
    marker = folder / ".git"
    if os.path.isfile(marker / "HEAD"):
        return marker.resolve()
    line = _first_line(marker)
    return (folder / line.removeprefix("gitdir: ")).resolve() if line.startswith("gitdir: ") else None


def _first_line(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="surrogateescape") as file:
            return file.readline(4096).strip()
    except OSError:
        return ""
