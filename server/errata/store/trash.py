"""Every version of a record that a tool took away, kept so that it can be put back."""

import contextlib
import datetime as dt
import hashlib
import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.records.reading import read
from errata.records.record import Kind, Record, id_starts
from errata.store.listing import kind_of
from errata.store.project import Project
from errata.store.writer import write_atomically


@dataclass(frozen=True)
class Trashed:
    id: str
    title: str
    reason: str
    time: dt.datetime
    file: Path
    """Where it goes back to."""
    copy: Path
    kind: Kind

    def record(self) -> Record:
        """The record as it was."""
        return read(self.copy.read_bytes(), self.kind, str(self.file))[0] or Record(
            self.kind, self.title, self.id
        )


class Trash:
    """Each version is the file itself, beside a note of where it came from."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @contextlib.contextmanager
    def keeping(self, versions: Iterable[tuple[Record, bytes]], reason: str) -> Iterator[None]:
        """Around the change that takes these versions away. One that fails leaves none of them here."""
        with contextlib.ExitStack() as on_failure:
            for record, data in versions:
                on_failure.callback(_drop, self.keep(record, data, reason))
            yield
            on_failure.pop_all()

    def keep(self, record: Record, data: bytes, reason: str) -> Path:
        file = Path(record.file)
        folder = max((f for f in self._project.folders if file.is_relative_to(f)), key=lambda f: len(f.parts))
        now = time.time_ns()
        note = {
            "id": record.id,
            "title": record.title,
            "reason": reason,
            "time": now / 1e9,
            "file": file.relative_to(folder).as_posix(),
        }
        # On Windows the clock stands still for milliseconds, and the names are the order.
        while (stem := self._bin(folder) / str(now)).with_suffix(".md").exists():
            now += 1
        write_atomically(copy := stem.with_suffix(".md"), data)
        try:
            write_atomically(stem.with_suffix(".json"), json.dumps(note, indent=1).encode())
        except OSError:
            _drop(copy)
            raise
        return copy

    def contents(self) -> list[Trashed]:
        """Newest first."""
        found = []
        for folder in self._project.folders:
            for path in self._bin(folder).glob("*.json"):
                with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                    note = json.loads(path.read_bytes())
                    when = dt.datetime.fromtimestamp(note["time"]).astimezone()
                    file, copy = folder / note["file"], path.with_suffix(".md")
                    found.append(
                        Trashed(
                            note["id"],
                            note["title"],
                            note["reason"],
                            when,
                            file,
                            copy,
                            kind_of(str(file), folder),
                        )
                    )
        return sorted(found, key=lambda trashed: trashed.copy.name, reverse=True)

    def find(self, id: str, back: int = 1) -> Trashed:
        """A version of the record with this id, or with the only id that starts so. The newest is 1."""
        wanted, contents = id.strip().strip("[]").lower(), self.contents()
        starts = id_starts(wanted)
        found = [trashed for trashed in contents if trashed.id.lower() == wanted]
        found = found or [trashed for trashed in contents if wanted and trashed.id.lower().startswith(starts)]
        if len(ids := sorted({trashed.id for trashed in found})) > 1:
            raise ErrataError(f"`{id}` fits several records in the trash. Give one of: {', '.join(ids[:8])}")
        if not found:
            raise ErrataError(f"Nothing in the trash has the id `{excerpt(id, 80)}`. Check the id.")
        if not 0 < back <= len(found):
            raise ErrataError(
                f"The trash holds versions 1 to {len(found)} of `{found[0].id}`. Choose one of them."
            )
        return found[back - 1]

    def release(self, trashed: Trashed) -> None:
        """Drop a version that is back in its place."""
        _drop(trashed.copy)

    def _bin(self, folder: Path) -> Path:
        project = self._project
        # Worktrees share a bin, so that removing one does not take its trash along.
        owner = project.repository if folder == project.folder and project.holds_its_records else folder
        name = hashlib.sha256(bytes(owner or folder)).hexdigest()[:16]
        return project.settings.state / "trash" / name


def _drop(copy: Path) -> None:
    copy.with_suffix(".json").unlink(missing_ok=True)
    copy.unlink(missing_ok=True)
