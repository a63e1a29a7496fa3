"""What the agent's commands change in a work tree, by whatever means.

`git status` is read before a turn's first command, and after each. A file that differs between two readings
is the agent's doing if it was written after the command began. Files that differ from the last commit are
copied into the cache for the length of the turn, since git does not have them as they were.
"""

import contextlib
import json
import os
import shutil
import time
import uuid
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from errata.checks import gitstate
from errata.checks.changes import Change, bytes_at, text_of
from errata.checks.rulebook import Rulebook
from errata.errors import ErrataError
from errata.lazy import lazy_property
from errata.session.conversation import Conversation
from errata.session.progress import ABSENT
from errata.session.state import checksum
from errata.store.project import Project

MAX_FILES = 1000
# A larger file is known by its size and its time alone.
MAX_FILE = 2 * 1024 * 1024
_KEPT_SECONDS = 24 * 3600


class Seen(NamedTuple):
    stamp: str
    version: str


class Rewrite(NamedTuple):
    """One file's versions before and after one command."""

    path: str
    before: str
    after: str
    is_named: bool = False
    """Whether the call plainly wrote this path, which was then judged before it ran."""


class TreeWatch:
    """Of one work tree, in one turn. A reading raises ErrataError if the tree cannot be watched."""

    def __init__(self, project: Project, rulebook: Rulebook, conversation: Conversation) -> None:
        assert project.root
        self._project, self._root, self._rulebook = project, project.root, rulebook
        self._turn = conversation.turn
        self._folder = project.settings.cache / "turns" / checksum(f"{conversation.session} {project.root}")
        self.head: str | None = None
        self._seen: dict[str, Seen] = {}
        self.rewrites: list[Rewrite] = []
        with contextlib.suppress(OSError, ValueError):
            turn_then, head, seen, rewrites = json.loads(self._notes.read_bytes())
            if turn_then == self._turn:
                self.head, self.rewrites = head, [Rewrite(*each) for each in rewrites]
                self._seen = {path: Seen(*each) for path, each in seen.items()}

    @property
    def has_begun(self) -> bool:
        return self.head is not None

    def begin(self) -> None:
        self._clear_out()
        head, paths = gitstate.status(self._root)
        self._note(self._without_records(paths))
        self.head = head
        self.save()

    def refresh(self, edited: Iterable[str]) -> None:
        """Before a later command, without git. `edited` are the paths that the turn has changed so far."""
        if self._note([*self._seen, *edited]):
            self.save()

    def after_command(self, began_ns: int, *, has_committed: bool) -> list[Rewrite]:
        """What changed since then. The caller adds what is to be judged to `rewrites`, and saves."""
        old_head, earlier = self.head or "", dict(self._seen)
        self.head, paths = gitstate.status(self._root)
        if has_committed and old_head and self.head != old_head:
            paths += gitstate.between(self._root, f"{old_head}..{self.head}")
        changed = self._note([*earlier, *self._without_records(paths)])
        changed = [path for path in changed if self._written_at(path) >= began_ns]
        # After a checkout or a pull, what was clean is measured from the new commit.
        commit = old_head if has_committed else self.head
        committed = gitstate.contents(self._root, commit, [path for path in changed if path not in earlier])
        rewrites = []
        for path in changed:
            before = earlier[path].version if path in earlier else self._keep(path, committed.get(path))
            if before != self._seen[path].version:
                rewrites.append(Rewrite(path, before, self._seen[path].version))
        return rewrites

    def change(self, rewrite: Rewrite) -> Change:
        """Without lines, unless both versions were kept."""
        path, before, after, is_named = rewrite
        copies = [bytes_at(self._folder / version) if version else b"" for version in (before, after)]
        old, new = ("" if None in copies else text_of(copy or b"") for copy in copies)
        return Change(path, old if before else None, new if after else None, is_written=not is_named)

    def until_now(self, rewrite: Rewrite) -> Rewrite:
        self._note([rewrite.path])
        return rewrite._replace(after=self._seen[rewrite.path].version)

    def save(self) -> None:
        # Events may overlap, and none of them waits for a lock.
        draft = self._made_folder / uuid.uuid4().hex
        draft.write_text(json.dumps([self._turn, self.head, self._seen, self.rewrites]), encoding="utf-8")
        os.replace(draft, self._notes)

    def end(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def _notes(self) -> Path:
        return self._folder / "notes.json"

    @lazy_property
    def _made_folder(self) -> Path:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._folder

    def _without_records(self, paths: Iterable[str]) -> list[str]:
        return [
            path for path in paths if not self._project.is_record(os.path.normpath(f"{self._root}/{path}"))
        ]

    def _note(self, paths: Iterable[str]) -> list[str]:
        """Those that are not as they were last seen."""
        distinct, changed = dict.fromkeys(paths), []
        if len(distinct) > MAX_FILES:
            raise ErrataError(f"more than {MAX_FILES:,} files are changed or untracked")
        for path in distinct:
            file = f"{self._root}/{path}"
            stamp = _stamp(file)
            if path not in self._seen or self._seen[path].stamp != stamp:
                version = stamp if _is_opaque(file) else self._keep(path, bytes_at(file))
                self._seen[path] = Seen(stamp, version)
                changed.append(path)
        return changed

    def _keep(self, path: str, data: bytes | None) -> str:
        version = version_of(data)
        if data is not None and self._rulebook.reads_lines_of(path):
            (self._made_folder / version).write_bytes(data)
        return version

    def _written_at(self, path: str) -> int:
        """For a deleted file, the time of the folder that lost it."""
        for place in (self._root / path, *(self._root / path).parents):
            with contextlib.suppress(OSError):
                found = place.lstat()
                return max(found.st_mtime_ns, found.st_ctime_ns)
        return 0

    def _clear_out(self) -> None:
        """Also what a turn that was interrupted has left."""
        self.end()
        with contextlib.suppress(OSError):
            for folder in self._folder.parent.iterdir():
                if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)


def version_at(file: str) -> str:
    return _stamp(file) if _is_opaque(file) else version_of(bytes_at(file))


def version_of(data: bytes | None) -> str:
    if data is None:
        return ABSENT
    # git may hold other line ends than the work tree does.
    data = data.replace(b"\r\n", b"\n")
    return f"{zlib.crc32(data):08x}{len(data):x}"


def _stamp(file: str) -> str:
    try:
        found = os.lstat(file)
    except OSError:
        return ABSENT
    return f"{found.st_size:x}-{found.st_mtime_ns:x}-{found.st_ctime_ns:x}"


def _is_opaque(file: str) -> bool:
    """A link has no lines of its own, and may lead anywhere."""
    try:
        return os.path.islink(file) or os.path.getsize(file) > MAX_FILE
    except OSError:
        return False
