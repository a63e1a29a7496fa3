"""Every version of a record that a tool took away, kept so that it can be put back."""

import contextlib
import datetime as dt
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.records.reading import read
from errata.records.record import Kind, Record, id_starts
from errata.store.catalog import Catalog
from errata.store.folders import Folder
from errata.store.identity import hashed_name
from errata.store.listing import kind_of
from errata.store.project import Project
from errata.store.writer import write_atomically

_SPARES = "spares"
_MISSING = "missing"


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

    @property
    def is_spare(self) -> bool:
        return self.reason == _MISSING

    def record(self) -> Record:
        """The record as it was."""
        record, _ = read(self.copy.read_bytes(), self.kind, str(self.file))
        return record or Record(self.kind, self.title, self.id, file=str(self.file))


class Trash:
    """Each version is the file itself, beside a note of where it came from.

    It also holds a spare of what was last saved in the repository, which `git clean` would take for good.
    A spare shows only while its record is missing.
    """

    def __init__(self, project: Project, catalog: Callable[[], Catalog]) -> None:
        self._project = project
        self._catalog = catalog

    @contextlib.contextmanager
    def keeping(self, versions: Iterable[tuple[Record, bytes]], reason: str) -> Iterator[None]:
        """Around the change that takes these versions away. One that fails leaves none of them here."""
        number = self._last_number()
        with contextlib.ExitStack() as on_failure:
            for record, data in versions:
                # The names are the order, and the clock may stand still or be set back.
                number = max(time.time_ns(), number + 1)
                copy = self._bin(self._project.folder_of(record.file)) / f"{number}.md"
                self._keep(copy, record, data, reason)
                on_failure.callback(_drop, copy)
            yield
            on_failure.pop_all()

    def keep_spare(self, record: Record, data: bytes | None) -> None:
        """None once the record is gone on purpose. A save does not fail for want of a spare."""
        folder = self._project.folder_of(record.file)
        if not folder.is_cloned:
            return
        copy = self._bin(folder) / _SPARES / f"{hashed_name(record.id)}.md"
        with contextlib.suppress(OSError):
            if data is None:
                _drop(copy)
            else:
                self._keep(copy, record, data, _MISSING)

    def contents(self) -> list[Trashed]:
        """Newest first."""
        versions: list[Trashed] = []
        spares: list[Trashed] = []
        for place, folder in self._bins().items():
            versions += self._noted_in(place, folder)
            spares += (each for each in self._noted_in(place / _SPARES, folder) if not each.file.exists())
        if spares:
            catalog = self._catalog()
            spares = [spare for spare in spares if not catalog.find(spare.id)]
        spares.sort(key=lambda trashed: trashed.time, reverse=True)
        return spares + sorted(versions, key=lambda trashed: trashed.copy.name, reverse=True)

    def find(self, id: str, back: int = 1) -> Trashed:
        """A version of the record with this id, or with the only id that starts so. The newest is 1."""
        found = versions_of(id, self.contents())
        ids = sorted({trashed.id for trashed in found})
        if len(ids) > 1:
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

    def _keep(self, copy: Path, record: Record, data: bytes, reason: str) -> None:
        folder, file = self._project.folder_of(record.file), Path(record.file)
        note = {
            "id": record.id,
            "title": record.title,
            "kind": record.kind,
            "reason": reason,
            "time": time.time(),
        }
        inside, root = file.relative_to(folder.path).as_posix(), self._project.owner_of(folder).root
        if root and folder.is_cloned and folder.base != root:
            note["path"] = f"{folder.base.relative_to(root).as_posix()}/{folder.path.name}/{inside}"
        else:
            note["file"] = inside
        if folder.is_inherited:
            note["in_main"] = True
        write_atomically(copy, data)
        try:
            write_atomically(copy.with_suffix(".json"), json.dumps(note, indent=1).encode())
        except OSError:
            _drop(copy)
            raise

    def _noted_in(self, place: Path, folder: Folder) -> Iterator[Trashed]:
        for path in place.glob("*.json"):
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                note = json.loads(path.read_bytes())
                when = dt.datetime.fromtimestamp(note["time"]).astimezone()
                file = folder.base / note["path"] if "path" in note else folder.path / note["file"]
                kind = note.get("kind") or kind_of(str(file), folder.path)
                if note.get("in_main") and (main := self._project.owner_of(folder).main_checkout):
                    file = main / file.relative_to(folder.base)
                yield Trashed(
                    note["id"], note["title"], note["reason"], when, file, path.with_suffix(".md"), kind
                )

    def _last_number(self) -> int:
        numbers = [0]
        for place in self._bins():
            with contextlib.suppress(OSError):
                stems = (name.partition(".")[0] for name in os.listdir(place))
                numbers += (int(stem) for stem in stems if stem.isdecimal())
        return max(numbers)

    def _bins(self) -> dict[Path, Folder]:
        """Each with the folder that its versions go back to: of a work tree's folders, that of the root."""
        return {self._bin(folder): folder for folder in self._project.folders if not folder.is_inherited}

    def _bin(self, folder: Folder) -> Path:
        # Worktrees share a bin, so that removing one does not take its trash along.
        owner = self._project.owner_of(folder).key if folder.is_cloned else str(folder.path)
        return self._project.settings.state / "trash" / hashed_name(owner)


def versions_of(id: str, contents: list[Trashed]) -> list[Trashed]:
    """Those with this id, else those whose id starts so."""
    wanted = id.strip().strip("[]").lower()
    exact = [trashed for trashed in contents if trashed.id.lower() in (wanted, id.lower())]
    if exact or not wanted:
        return exact
    return [trashed for trashed in contents if trashed.id.lower().startswith(id_starts(wanted))]


def _drop(copy: Path) -> None:
    copy.with_suffix(".json").unlink(missing_ok=True)
    copy.unlink(missing_ok=True)
