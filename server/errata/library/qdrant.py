"""The library in Qdrant: one collection, whose one named vector is that of the model in use."""

import contextlib
import json
import os
import threading
import uuid
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from qdrant_client import QdrantClient
from qdrant_client import models as api

from errata.errors import ErrataError
from errata.library.backend import Hit, Model, Publisher, StoredRecord
from errata.search.encoders import Matrix

_PREFIX = "errata-"
_PAGE = 2000
# A server in strict mode filters only on indexed fields.
_INDEXED = {"source", "machine", "id"}


class Qdrant:
    def __init__(self, url: str, key: str, collection: str) -> None:
        if not url:
            raise ErrataError("Set QDRANT_URL to the server's address.")
        self._collection = collection
        self._lock = threading.RLock()
        self._folder = url if os.path.isabs(url) else ""
        self._server = None
        if not self._folder:
            # Unless told otherwise, the client adds Qdrant's own port, which a proxy or a cloud may not have.
            port = 443 if url.lower().startswith("https://") else 6333
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self._server = QdrantClient(
                    url, port=port, api_key=key or None, timeout=30, check_compatibility=False
                )

    def count(self) -> int:
        with self._client() as client:
            return client.count(self._collection).count if self._is_ours(client) else 0

    def models(self, without: Publisher | None = None) -> set[Model]:
        others = api.Filter(must_not=[_of(without)] if without else None)
        return {Model(p["model_name"], p["model_key"]) for p in self._payloads(others, most=1)}

    def digests(self, source: Publisher) -> dict[str, str]:
        return {payload["id"]: payload["digest"] for payload in self._payloads(_of(source), ["id", "digest"])}

    def prepare(self, model: Model, dimensions: int) -> None:
        with self._client() as client:
            if self._vector_names(client) != [_PREFIX + model.key]:
                self._create(client, model, dimensions)
            # Each time, since an earlier run may have been cut short here. The local mode has no indexes.
            if self._server:
                for field in sorted(_INDEXED - client.get_collection(self._collection).payload_schema.keys()):
                    client.create_payload_index(self._collection, field, api.PayloadSchemaType.KEYWORD)

    def put(self, source: Publisher, model: Model, entries: Sequence[StoredRecord]) -> None:
        shared = {
            "source": source.name,
            "machine": source.machine,
            "model_name": model.name,
            "model_key": model.key,
        }
        points = [
            api.PointStruct(
                id=_point_id(source, entry.id),
                vector={_PREFIX + model.key: entry.vector.tolist()},
                payload=shared | {"id": entry.id, "digest": entry.digest, "body": entry.body},
            )
            for entry in entries
        ]
        with self._client() as client:
            client.upsert(self._collection, points)

    def remove(self, source: Publisher, ids: Sequence[str]) -> None:
        with self._client() as client:
            client.delete(self._collection, api.PointIdsList(points=[_point_id(source, id) for id in ids]))

    def nearest(self, model: Model, query: Matrix, limit: int, without: Sequence[Publisher]) -> list[Hit]:
        name = _PREFIX + model.key
        others = api.Filter(must_not=[_of(source) for source in without] or None)
        with self._client() as client:
            try:
                answer = client.query_points(
                    self._collection, query.tolist(), using=name, query_filter=others, limit=limit
                )
            except Exception:
                if name in (self._vector_names(client) or ()) and client.count(self._collection).count:
                    raise
                return []
        return [_hit(point.payload or {}, point.score) for point in answer.points]

    def find(self, id: str) -> list[Hit]:
        return list(map(_hit, self._payloads(api.Filter(must=[_is("id", id)]))))

    def close(self) -> None:
        if self._server:
            self._server.close()

    @contextlib.contextmanager
    def _client(self) -> Iterator[QdrantClient]:
        if self._server:
            yield self._server
            return
        # The client's local mode admits one process at a time, so it is held no longer than a call.
        with self._lock, contextlib.closing(QdrantClient(path=self._folder)) as client:
            yield client

    def _vector_names(self, client: QdrantClient) -> list[str] | None:
        """None if there is no such collection."""
        if not client.collection_exists(self._collection):
            return None
        vectors = client.get_collection(self._collection).config.params.vectors
        return list(vectors) if isinstance(vectors, dict) else []

    def _is_ours(self, client: QdrantClient) -> bool:
        return any(name.startswith(_PREFIX) for name in self._vector_names(client) or ())

    def _create(self, client: QdrantClient, model: Model, dimensions: int) -> None:
        if client.collection_exists(self._collection):
            if not self._is_ours(client) or client.count(self._collection).count:
                raise ErrataError(
                    f"{self._collection} holds other data. Set QDRANT_COLLECTION to a new name."
                )
            client.delete_collection(self._collection)
        vector = api.VectorParams(size=dimensions, distance=api.Distance.DOT)
        try:
            client.create_collection(self._collection, {_PREFIX + model.key: vector})
        except Exception:
            # Another repository's job may have been first.
            if self._vector_names(client) != [_PREFIX + model.key]:
                raise

    def _payloads(
        self, where: api.Filter, fields: list[str] | bool = True, most: int = 0
    ) -> list[dict[str, Any]]:
        # An empty collection may still lack the indexes that a filter needs.
        if not self.count():
            return []
        found: list[dict[str, Any]] = []
        offset = None
        with self._client() as client:
            while True:
                points, offset = client.scroll(
                    self._collection, where, most or _PAGE, offset=offset, with_payload=fields
                )
                found += (point.payload or {} for point in points)
                if most or offset is None:
                    return found


def _is(field: str, value: str) -> api.FieldCondition:
    return api.FieldCondition(key=field, match=api.MatchValue(value=value))


def _of(source: Publisher) -> api.Filter:
    return api.Filter(must=[_is("source", source.name), _is("machine", source.machine)])


def _point_id(source: Publisher, id: str) -> str:
    """Qdrant takes only numbers and UUIDs."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, json.dumps([source.name, source.machine, id])))


def _hit(payload: dict[str, Any], product: float = 0.0) -> Hit:
    return Hit(payload["source"], payload["id"], payload["body"], product)
