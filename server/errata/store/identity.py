"""Who a project is, wherever it is moved, whatever its origin becomes, and with git or without.

Its git folder holds a token, which no clone carries. The user's state folder says what the token
stands for, so a repository cannot claim another's history or private records. A project that has no
token is known by what was last seen in its place.
"""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from errata.lazy import lazy_property
from errata.store.writer import write_atomically

_TOKEN_FILE = "errata-id"
_MOST_INODES = 8


@dataclass
class _Known:
    token: str
    key: str
    path: str
    """Where its git folder was last seen, or would have been."""
    names: list[str] = field(default_factory=list)
    inodes: list[int] = field(default_factory=list)
    """Of the folders that were taken for it. A move keeps the inode, and a copy has its own."""
    has_git: bool = True


class Identity:
    def __init__(
        self, git_folder: Path, state: Path, origin_name: Callable[[], str], *, has_git: bool = True
    ) -> None:
        self._git_folder = git_folder
        self._folder = git_folder.parent if git_folder.name == ".git" else git_folder
        self._has_git = has_git
        self._register = state / "repositories"
        self._origin_name = origin_name
        self._is_kept = False

    @lazy_property
    def key(self) -> str:
        """The path at which it was first seen. Format 1 filed the journal and the trash under that path."""
        # For someone who has never saved anything, reading creates nothing.
        if self._register.parent.is_dir():
            self.keep()
        return self._known.key

    @property
    def names(self) -> list[str]:
        """All that it has been called."""
        return self._known.names

    def keep(self, name: str = "") -> None:
        """Before anything is filed under the key or the name. If this fails, the path still serves."""
        known = self._known
        if name and name not in known.names:
            known.names.append(name)
            self._is_kept = False
        if self._is_kept:
            return
        self._is_kept = True
        with contextlib.suppress(OSError):
            if self._has_git and _token_in(self._git_folder) != known.token:
                if not self._git_folder.is_dir():
                    return
                write_atomically(self._git_folder / _TOKEN_FILE, f"{known.token}\n".encode())
            if self._read(known.token) != known:
                self._register.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                write_atomically(self._register / f"{known.token}.json", json.dumps(asdict(known)).encode())

    def keep_with_origin(self) -> None:
        """A later clone in this place is known by it. To learn it takes git, so no hook does."""
        self.keep(self._origin_name())

    def unique_name(self, name: str) -> str:
        """For a repository that has only its folder's name, which another may have taken."""
        if name in self.names:
            return name
        for other in self._all():
            if other.key != self.key and name in other.names and _token_in(Path(other.path)) == other.token:
                return f"{name}-{hashed_name(self.key)[:4]}"
        return name

    @lazy_property
    def _known(self) -> _Known:
        token = _token_in(self._git_folder)
        known = self._read(token) if token else None
        if known is None:
            known = self._first_seen(token or self._new_token())
        elif self._is_a_copy_of(known):
            known = self._first_seen(self._new_token())
        known.path, known.has_git = str(self._git_folder), self._has_git
        if self._inode not in known.inodes:
            known.inodes = [*known.inodes, self._inode][-_MOST_INODES:]
        return known

    def _is_a_copy_of(self, known: _Known) -> bool:
        """With the original gone from its place, a copy cannot be told from a move to another disk."""
        if known.path == str(self._git_folder) or self._inode in known.inodes:
            return False
        return _token_in(Path(known.path)) == known.token

    def _first_seen(self, token: str) -> _Known:
        here, origin = str(self._git_folder), self._origin_name()
        key = here if self._has_git else str(self._folder)
        everyone = self._all()
        earlier = [other for other in everyone if other.path == here]
        for other in earlier:
            if not other.has_git or (not origin and self._inode in other.inodes):
                # Git was added to the folder, taken out of it, or started over.
                return other
        for other in earlier:
            if origin in other.names:
                # Deleted, and cloned again.
                return _Known(token, other.key, here, other.names)
        if earlier or any(other.key == key for other in everyone):
            key = f"{key}#{token}"
        return _Known(token, key, here, [origin] if origin else [])

    def _new_token(self) -> str:
        """Not random, so that processes which meet the project at the same moment agree."""
        return hashed_name(f"{self._git_folder} {self._inode} {self._origin_name()}")

    @lazy_property
    def _inode(self) -> int:
        with contextlib.suppress(OSError):
            return self._folder.stat().st_ino
        return 0

    def _all(self) -> list[_Known]:
        found = (self._read(file.stem) for file in sorted(self._register.glob("*.json")))
        return [known for known in found if known]

    def _read(self, token: str) -> _Known | None:
        try:
            return _Known(**json.loads((self._register / f"{token}.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None


def hashed_name(key: str) -> str:
    """A file name for a key."""
    return hashlib.sha256(os.fsencode(key)).hexdigest()[:16]


def _token_in(git_folder: Path) -> str:
    try:
        token = (git_folder / _TOKEN_FILE).read_text(encoding="ascii").strip()
    except (OSError, ValueError):
        return ""
    return token if re.fullmatch(r"[0-9a-f]{16}", token) else ""
