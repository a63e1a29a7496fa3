"""Reading from the library, and publishing to it."""

import hashlib
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from filelock import FileLock

from errata.breaker import Breaker
from errata.errors import ErrataError
from errata.lazy import lazy_property
from errata.library import entries
from errata.library.backend import Backend, Hit, Model, Publisher, StoredRecord, discreet, open_backend
from errata.records.display import one_line
from errata.records.record import Record
from errata.search.match import Match
from errata.store.backlog import Progress
from errata.store.catalog import Catalog
from errata.store.project import Project
from errata.store.writer import write_atomically

if TYPE_CHECKING:
    from errata.search.embeddings import Embeddings
    from errata.search.encoders import Encoder, Matrix

_SAME_MODEL = " Set ERRATA_MODEL to the library's."
_HITS = 10
# Among thousands of records, some are close to any prompt by chance.
_MOST_RECALLED = 3
_BATCH = 200
# What is written here was meant for here, so it wins a tie.
_HANDICAP = 0.5


@dataclass(frozen=True)
class Publication:
    source: str
    sent: list[str]
    removed: list[str]
    unchanged: int = 0


class Library:
    def __init__(self, project: Project, warn: Callable[[str], None]) -> None:
        self._project, self._settings, self._warn = project, project.settings, warn
        self._breaker = Breaker("The library does not answer, so only local records are recalled", warn)
        self._is_vetted = False

    @lazy_property
    def _backend(self) -> Backend:
        return open_backend(self._settings)

    @lazy_property
    def project_source(self) -> Publisher:
        return Publisher(self._project.name)

    @lazy_property
    def central_source(self) -> Publisher:
        file = self._settings.state / "machine"
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # Two servers that start at once must agree on it.
        with FileLock(file.with_suffix(".lock"), timeout=10):
            if not (file.exists() and file.read_bytes().strip()):
                write_atomically(file, secrets.token_hex(8).encode())
        return Publisher(self._settings.publish_as, file.read_text(encoding="utf-8").strip())

    def connect(self, embeddings: "Embeddings | None") -> None:
        """Ahead of the first recall, which has no time for it."""
        if embeddings and not embeddings.encoder.is_remote:
            self.nearest(embeddings, "ready", 10)
        else:
            self.get("", 10)

    def recall(
        self, embeddings: "Embeddings | None", query: str, catalog: Catalog, seconds: float
    ) -> list[Match]:
        """Best first, and without copies of local records or of one another."""
        if embeddings is None:
            return []
        found: dict[object, Match] = {}
        for hit in self.nearest(embeddings, query, seconds):
            record = entries.record_of(hit)
            if record and catalog.applies(record) and record.title_key() not in catalog.titles:
                match = Match(record, embeddings.closeness(hit.product) - _HANDICAP, 0)
                found.setdefault(record.title_key(), match)
        return list(found.values())[:_MOST_RECALLED]

    def nearest(self, embeddings: "Embeddings | None", query: str, seconds: float) -> list[Hit]:
        if embeddings is None or not len(vectors := embeddings.query(query)):
            return []
        return self._breaker.call(lambda: self._search(embeddings, vectors[0]), seconds) or []

    def get(self, reference: str, seconds: float) -> Record | None:
        """By `source:id`, or by an id that only one source has."""
        name = reference.strip().strip("[]")
        hits = self._breaker.call(lambda: self._find(name.rpartition(":")[2]), seconds) or []
        found = {f"{hit.source}:{hit.id}": hit for hit in hits if name in (hit.id, f"{hit.source}:{hit.id}")}
        if len(found) > 1:
            raise ErrataError(f"Several sources have that id. Give one of: {one_line(', '.join(found), 300)}")
        return next(map(entries.record_of, found.values()), None)

    def count(self) -> int:
        with discreet(self._settings):
            return self._backend.count()

    def mismatch(self, encoder: "Encoder", without: Publisher | None = None) -> str:
        """What is wrong, if the library holds another model's vectors."""
        with discreet(self._settings):
            others = {model.name for model in self._backend.models(without) if model.key != encoder.key}
        if not others:
            return ""
        theirs = one_line(", ".join(sorted(others)), 200)
        return (
            f"The library holds vectors of {theirs}, and this is another model, {encoder.name}." + _SAME_MODEL
        )

    def publish(
        self,
        source: Publisher,
        records: Iterable[Record],
        embeddings: "Embeddings",
        *,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Publication:
        """Each batch stands by itself, so a run that is cut off is finished by the next."""
        if mismatch := self.mismatch(embeddings.encoder, without=source):
            raise ErrataError(mismatch)
        model = Model(embeddings.encoder.name, embeddings.encoder.key)
        wanted = {r.id: entries.advice(r, keep_project=bool(source.machine)) for r in records}
        bodies = {id: entries.body_of(record) for id, record in wanted.items()}
        digests = {
            id: f"{model.key} {hashlib.sha256(body.encode()).hexdigest()[:16]}" for id, body in bodies.items()
        }
        with discreet(self._settings):
            present = self._backend.digests(source)
            changed = [id for id in wanted if present.get(id) != digests[id]]
            gone = [id for id in present if id not in wanted]
            publication = Publication(source.name, changed, gone, len(wanted) - len(changed))
            if dry_run:
                return publication
            of_another_model = [id for id in changed if not present.get(id, model.key).startswith(model.key)]
            self._remove(source, gone + of_another_model)
            for start in range(0, len(changed), _BATCH):
                ids = changed[start : start + _BATCH]
                vectors = embeddings.wholes([wanted[id] for id in ids])
                if start == 0:
                    self._backend.prepare(model, len(vectors[0]))
                self._backend.put(
                    source,
                    model,
                    [
                        StoredRecord(id, digests[id], bodies[id], v)
                        for id, v in zip(ids, vectors, strict=True)
                    ],
                )
                if progress:
                    progress("Publishing", start + len(ids), len(changed))
        return publication

    def withdraw(self, source: Publisher, *, dry_run: bool = False) -> Publication:
        with discreet(self._settings):
            ids = list(self._backend.digests(source))
            if not dry_run:
                self._remove(source, ids)
        return Publication(source.name, [], ids)

    def close(self) -> None:
        if "_backend" in vars(self):
            self._backend.close()

    def _remove(self, source: Publisher, ids: Sequence[str]) -> None:
        for start in range(0, len(ids), _BATCH):
            self._backend.remove(source, ids[start : start + _BATCH])

    def _find(self, id: str) -> list[Hit]:
        with discreet(self._settings):
            return self._backend.find(id)

    def _search(self, embeddings: "Embeddings", vector: "Matrix") -> list[Hit]:
        # The files here are newer than what was published of them.
        own = [self.project_source]
        if self._settings.publish_as:
            own.append(self.central_source)
        with discreet(self._settings):
            hits = self._backend.nearest(
                Model(embeddings.encoder.name, embeddings.encoder.key), vector, _HITS, own
            )
        if not (hits or self._is_vetted):
            self._is_vetted = True
            if mismatch := self.mismatch(embeddings.encoder):
                self._warn(mismatch)
        return hits
