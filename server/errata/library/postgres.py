"""The library in PostgreSQL, with pgvector: one table, and an HNSW index for the model in use."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import psycopg
from psycopg import sql

from errata.library.store import Entry, Hit, Model, Source
from errata.search.encoders import Matrix

T = TypeVar("T")

_TABLE = """
CREATE EXTENSION IF NOT EXISTS vector;
CREATE TABLE errata_records (
    source text, machine text, id text, digest text NOT NULL, body text NOT NULL,
    model_name text NOT NULL, model_key text NOT NULL, embedding vector NOT NULL,
    PRIMARY KEY (source, machine, id)
);
CREATE INDEX ON errata_records (id);
DO $$ BEGIN
    -- Supabase would otherwise serve the table to anyone who has the project's public key.
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'anon') THEN
        REVOKE ALL ON errata_records FROM anon, authenticated;
    END IF;
END $$;
"""
_UPSERT = """
INSERT INTO errata_records VALUES (%s, %s, %s, %s, %s, %s, %s, %s::vector)
ON CONFLICT (source, machine, id) DO UPDATE SET digest = excluded.digest, body = excluded.body,
    model_name = excluded.model_name, model_key = excluded.model_key, embedding = excluded.embedding
"""
# pgvector indexes no longer vectors; they are searched exactly.
_MOST_INDEXED = 2000
# With pgvector's defaults for this and for the index, a third of the best ten were missed among 100,000.
_CANDIDATES = 1000
# A connection that died in silence, as after sleep, would otherwise hold up every retry for minutes.
_TIMEOUTS: dict[str, Any] = {
    "connect_timeout": 10,
    "tcp_user_timeout": 30_000,
    "keepalives_idle": 20,
    "keepalives_interval": 5,
}


class Postgres:
    def __init__(self, url: str) -> None:
        # A recall must not queue behind a publish.
        self._recalling, self._publishing = _Connection(url), _Connection(url)

    def models(self, without: Source | None = None) -> set[Model]:
        query = (
            "SELECT DISTINCT model_name, model_key FROM errata_records WHERE (source, machine) <> (%s, %s)"
        )
        source = without or Source("")
        return {Model(*row) for row in self._publishing.rows(query, source.name, source.machine)}

    def digests(self, source: Source) -> dict[str, str]:
        query = "SELECT id, digest FROM errata_records WHERE source = %s AND machine = %s"
        return dict(self._publishing.rows(query, source.name, source.machine))

    def prepare(self, model: Model, dimensions: int) -> None:
        index = f"errata_records_{model.key}"
        create = sql.SQL(
            "CREATE INDEX {} ON errata_records USING hnsw ((embedding::vector({})) vector_ip_ops)"
            " WITH (m = 24, ef_construction = 256) WHERE model_key = {}"
        ).format(sql.Identifier(index), dimensions, model.key)

        def work(db: psycopg.Connection[Any]) -> None:
            with db.transaction():
                # Many repositories' CI jobs may start at once. Only the first needs the right to create.
                db.execute("SELECT pg_advisory_xact_lock(hashtext('errata_records'))")
                if db.execute("SELECT to_regclass('errata_records')").fetchone() == (None,):
                    db.execute(_TABLE)
                if dimensions <= _MOST_INDEXED and db.execute(
                    "SELECT to_regclass(%s)", [index]
                ).fetchone() == (None,):
                    db.execute(create)

        self._publishing.run(work)

    def put(self, source: Source, model: Model, entries: Sequence[Entry]) -> None:
        rows = [
            (source.name, source.machine, e.id, e.digest, e.body, model.name, model.key, _text(e.vector))
            for e in entries
        ]

        def work(db: psycopg.Connection[Any]) -> None:
            with db.transaction():
                db.cursor().executemany(_UPSERT, rows)

        self._publishing.run(work)

    def remove(self, source: Source, ids: Sequence[str]) -> None:
        query = "DELETE FROM errata_records WHERE source = %s AND machine = %s AND id = ANY(%s) RETURNING id"
        self._publishing.rows(query, source.name, source.machine, list(ids))

    def nearest(self, model: Model, query: Matrix, limit: int, without: Sequence[Source]) -> list[Hit]:
        # Literals, so that the planner sees the partial index, and both statements make one round trip.
        others = (sql.SQL("AND (source, machine) <> ({}, {})").format(s.name, s.machine) for s in without)
        statements = sql.SQL(
            "SET LOCAL hnsw.ef_search = {};"
            " SELECT source, id, body, embedding::vector({}) <#> {}::vector AS distance FROM errata_records"
            " WHERE model_key = {} {} ORDER BY distance LIMIT {}"
        ).format(_CANDIDATES, len(query), _text(query), model.key, sql.SQL(" ").join(others), limit)
        return [
            Hit(source, id, body, -distance)
            for source, id, body, distance in self._recalling.rows(statements)
        ]

    def find(self, id: str) -> list[Hit]:
        return [
            Hit(*row)
            for row in self._recalling.rows("SELECT source, id, body FROM errata_records WHERE id = %s", id)
        ]

    def close(self) -> None:
        self._recalling.close()
        self._publishing.close()


class _Connection:
    """Opened on first use, and again after it was lost."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._lock = threading.Lock()
        self._connection: psycopg.Connection[Any] | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def rows(self, query: Any, *values: object) -> list[Any]:
        def work(db: psycopg.Connection[Any]) -> list[Any]:
            cursor = db.execute(query, values or None)
            cursor.nextset()
            return cursor.fetchall()

        try:
            return self.run(work)
        except psycopg.errors.UndefinedTable:
            return []

    def run(self, work: Callable[[psycopg.Connection[Any]], T]) -> T:
        with self._lock:
            if self._connection and not self._connection.closed:
                try:
                    return work(self._connection)
                except psycopg.OperationalError:
                    # A connection that lay idle may have been dropped. All work here can be done twice.
                    if not self._connection.closed:
                        raise
            # No prepared statements: a pooler such as Supabase's hands each transaction to another session.
            self._connection = psycopg.connect(
                self._url,
                autocommit=True,
                prepare_threshold=None,
                connect_timeout=10,
                tcp_user_timeout=30_000,
            )
            return work(self._connection)


def _text(vector: Matrix) -> str:
    return f"[{','.join(f'{value:.6g}' for value in vector.tolist())}]"
