"""The library in PostgreSQL, with pgvector: one table, and an HNSW index for the model in use."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import psycopg
from psycopg import sql

from errata.errors import ErrataError
from errata.library.backend import Hit, Model, Publisher, StoredRecord
from errata.search.encoders import Matrix

T = TypeVar("T")

# To the end of the transaction. Supabase keeps pgvector in a schema that is not on every role's path.
_FIND_PGVECTOR = """
SELECT set_config('search_path', current_setting('search_path') || ', ' || extnamespace::regnamespace, true)
FROM pg_extension WHERE extname = 'vector';
"""
# It leaves access to GRANT alone, should row-level security be switched on.
_POLICY = "CREATE POLICY errata ON errata_records USING (true)"
# Role 0 is PUBLIC.
_HAS_A_POLICY = """
SELECT 1 FROM pg_policy, unnest(polroles) AS role
WHERE polrelid = 'errata_records'::regclass AND (role = 0 OR pg_has_role(role, 'USAGE'))
"""
_ITS_SCHEMA = "SELECT relnamespace::regnamespace::text FROM pg_class WHERE relname = 'errata_records'"
_TABLE = f"""
CREATE EXTENSION IF NOT EXISTS vector;
{_FIND_PGVECTOR}
CREATE TABLE errata_records (
    source text, machine text, id text, digest text NOT NULL, body text NOT NULL,
    model_name text NOT NULL, model_key text NOT NULL, embedding vector NOT NULL,
    PRIMARY KEY (source, machine, id)
);
CREATE INDEX ON errata_records (id);
{_POLICY};
DO $$ DECLARE role name; BEGIN
    -- Supabase would otherwise serve the table to anyone who has the project's public key.
    FOR role IN SELECT rolname FROM pg_roles WHERE rolname IN ('anon', 'authenticated') LOOP
        EXECUTE format('REVOKE ALL ON errata_records FROM %I', role);
    END LOOP;
END $$;
"""
_INDEX = """
CREATE INDEX {name} ON errata_records USING hnsw ((embedding::vector({dimensions})) vector_ip_ops)
WITH (m = 24, ef_construction = 256) WHERE model_key = {key}
"""
# For readers who may not use pgvector's schema. The names in such a body are looked up once, by its creator.
_DISTANCE = """
CREATE FUNCTION {name}(embedding vector, query text) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN embedding::vector({dimensions}) <#> query::vector;
GRANT EXECUTE ON FUNCTION {name} TO PUBLIC
"""
_UPSERT = """
INSERT INTO errata_records VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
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
        self._may_use_pgvector = True

    def count(self) -> int:
        query = "SELECT count(*), row_security_active('errata_records') FROM errata_records"
        counted = self._publishing.rows(query)
        if not counted and (schemas := self._publishing.rows(_ITS_SCHEMA)):
            schema = schemas[0][0]
            raise ErrataError(
                f"The library lies in the schema {schema}, where this role does not look."
                f" Run GRANT USAGE ON SCHEMA {schema} for the role, and add the schema to its search_path."
            )
        [(count, is_filtered)] = counted or [(0, False)]
        if is_filtered and not count and not self._publishing.rows(_HAS_A_POLICY):
            raise ErrataError(f"Row-level security hides the library. As its owner, run: {_POLICY}")
        return int(count)

    def models(self, without: Publisher | None = None) -> set[Model]:
        query = (
            "SELECT DISTINCT model_name, model_key FROM errata_records WHERE (source, machine) <> (%s, %s)"
        )
        source = without or Publisher("")
        return {Model(*row) for row in self._publishing.rows(query, source.name, source.machine)}

    def digests(self, source: Publisher) -> dict[str, str]:
        query = "SELECT id, digest FROM errata_records WHERE source = %s AND machine = %s"
        return dict(self._publishing.rows(query, source.name, source.machine))

    def prepare(self, model: Model, dimensions: int) -> None:
        def work(db: psycopg.Connection[Any]) -> None:
            def lacks(kind: str, name: str) -> bool:
                return db.execute(f"SELECT to_{kind}(%s)", [name]).fetchone() == (None,)

            def create(statement: str, name: str) -> None:
                db.execute(
                    sql.SQL(statement).format(name=sql.Identifier(name), dimensions=dimensions, key=model.key)
                )

            with db.transaction():
                # Many repositories' CI jobs may start at once. Only the first needs the right to create.
                db.execute("SELECT pg_advisory_xact_lock(hashtext('errata_records'))")
                db.execute(_TABLE if lacks("regclass", "errata_records") else _FIND_PGVECTOR)
                if dimensions <= _MOST_INDEXED and lacks("regclass", index := f"errata_records_{model.key}"):
                    create(_INDEX, index)
                if lacks("regproc", distance := _distance_function(model)):
                    # Most readers do without, and PostgreSQL 13 does not know the form.
                    with contextlib.suppress(psycopg.ProgrammingError), db.transaction():
                        create(_DISTANCE, distance)

        self._publishing.run(work)

    def put(self, source: Publisher, model: Model, entries: Sequence[StoredRecord]) -> None:
        rows = [
            (source.name, source.machine, e.id, e.digest, e.body, model.name, model.key, _text(e.vector))
            for e in entries
        ]

        def work(db: psycopg.Connection[Any]) -> None:
            with db.transaction():
                db.cursor().executemany(_UPSERT, rows)

        self._publishing.run(work)

    def remove(self, source: Publisher, ids: Sequence[str]) -> None:
        query = "DELETE FROM errata_records WHERE source = %s AND machine = %s AND id = ANY(%s) RETURNING id"
        self._publishing.rows(query, source.name, source.machine, list(ids))

    def nearest(self, model: Model, query: Matrix, limit: int, without: Sequence[Publisher]) -> list[Hit]:
        # Literals, so that the planner sees the partial index, and all statements make one round trip.
        others = sql.SQL(" ").join(
            sql.SQL("AND (source, machine) <> ({}, {})").format(each.name, each.machine) for each in without
        )

        def search(distance: sql.Composed) -> list[Hit]:
            statements = sql.SQL(
                _FIND_PGVECTOR + "SET LOCAL hnsw.ef_search = {};"
                " SELECT source, id, body, {} AS distance FROM errata_records"
                " WHERE model_key = {} {} ORDER BY distance LIMIT {}"
            ).format(_CANDIDATES, distance, model.key, others, limit)
            return [Hit(source, id, body, -far) for source, id, body, far in self._recalling.rows(statements)]

        if self._may_use_pgvector:
            try:
                return search(
                    sql.SQL("embedding::vector({}) <#> {}::vector").format(len(query), _text(query))
                )
            except psycopg.errors.UndefinedObject:
                self._may_use_pgvector = False
        try:
            return search(
                sql.SQL("{}(embedding, {})").format(sql.Identifier(_distance_function(model)), _text(query))
            )
        except psycopg.errors.UndefinedFunction:
            self._may_use_pgvector = True
            if model.key not in {each.key for each in self.models()}:
                return []
            raise ErrataError("This role needs GRANT USAGE on the schema that holds pgvector.") from None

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
            while cursor.nextset():
                continue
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
                self._url, autocommit=True, prepare_threshold=None, **_TIMEOUTS
            )
            return work(self._connection)


def _distance_function(model: Model) -> str:
    return f"errata_distance_{model.key}"


def _text(vector: Matrix) -> str:
    return f"[{','.join(f'{value:.6g}' for value in vector.tolist())}]"
