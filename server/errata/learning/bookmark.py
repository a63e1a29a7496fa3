"""What `scan --new` has read in a project. It is kept as hashes, so it holds nobody's words."""

import contextlib
import hashlib
import os
from collections.abc import Iterable, Iterator

from errata.clients.transcripts import Message, Transcript
from errata.errors import explain
from errata.learning.history import Warn, formats
from errata.learning.ownership import Owner, Ownership
from errata.store.project import Project


class ScanBookmark:
    """It goes by content and not by the clock, since transcripts are copied, synced and forked."""

    def __init__(self, project: Project) -> None:
        self._file = project.settings.state / "scanned" / _key(str(project.repository or project.folder))
        self._read: set[str] = set()
        self._reading: list[str] = []
        with contextlib.suppress(OSError):
            self._read = set(self._file.read_text(encoding="ascii", errors="replace").split())

    def has_read(self, transcript: Transcript) -> bool:
        """Whether it was read to its present end."""
        return _key_of(transcript) in self._read

    def pass_over(self, transcripts: Iterable[Transcript]) -> None:
        """Call it before they are read, so that what is added meanwhile stays new."""
        self._reading += map(_key_of, transcripts)

    def new(self, said: Iterable[Message]) -> Iterator[Message]:
        for message in said:
            key = _key(message.identity)
            if key not in self._read:
                self._reading.append(key)
                yield message

    def save(self, warn: Warn) -> None:
        """Only appends, so that two scans at once lose nothing."""
        if not self._reading:
            return
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with self._file.open("a", encoding="ascii") as file:
                file.write("".join(f"\n{key}" for key in self._reading))
        except OSError as error:
            warn(f"The next --new will read these again: {explain(error)}")


def unread_conversations(project: Project, at_most: int = 100) -> int:
    """How many `scan --new` would read. To be quick, it counts only those begun under the root."""
    if not project.root:
        return 0
    bookmark, ownership = ScanBookmark(project), Ownership(project)
    count = 0
    for kind, home in formats(project.settings).items():
        for transcript in kind.near(home, project.root):
            if count == at_most:
                break
            with contextlib.suppress(OSError):
                if bookmark.has_read(transcript):
                    continue
                if ownership.of_folder(transcript.start().folder) is Owner.THIS_PROJECT:
                    count += 1
    return count


def _key_of(transcript: Transcript) -> str:
    size = transcript.path.stat().st_size if os.path.exists(transcript.path) else 0
    return _key(f"{transcript.path} {size}")


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
