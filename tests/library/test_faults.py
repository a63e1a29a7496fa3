import contextlib
import os
import socket

import psycopg
import pytest

from benchmarks.postgres import PASSWORD
from errata import Record, breaker
from errata.exchange.publishing import publish
from errata.library import entries
from errata.library.backend import Hit, Model, Publisher
from tests.conftest import join_threads, write
from tests.library.test_sharing import LESSON, TASK, recalled

pytestmark = pytest.mark.usefixtures("minilm")
IN_A_SCHEMA = "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions"


def test_with_the_database_stopped_no_prompt_fails_and_it_is_used_again_later(
    on_postgres, database, memory, elsewhere, connect, monkeypatch
):
    monkeypatch.setattr(breaker, "_FIRST_REST", 1e-9)
    shared = memory.save(Record("lesson", LESSON)).record
    publish(memory)
    blog = elsewhere()
    local = blog.save(Record("rule", "Log each payment webhook")).record
    agent = connect(blog)
    assert shared.id in agent.call("recall_corrections", task=TASK)
    database.stop()
    try:
        answers = [agent.prompt(TASK) for _ in range(4)]
        join_threads("errata-remote")
    finally:
        database.start()
    assert local.id in answers[0].context
    assert ["library does not answer" in answer.notice for answer in answers] == [True, False, False, False]
    assert PASSWORD not in answers[0].notice
    agent.prompt(TASK)
    join_threads("errata-remote")
    assert shared.id in agent.call("recall_corrections", task=TASK)


def test_a_silent_server_is_waited_for_once(project, monkeypatch, open_memory, connect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("ERRATA_LIBRARY", f"postgresql://me@127.0.0.1:{silent.getsockname()[1]}/x")
        monkeypatch.setattr(breaker, "_FIRST_REST", 1000)
        write(project / ".errata/lessons/sig.md", LESSON)
        agent = connect(open_memory())
        answers = [agent.call("recall_corrections", task=TASK) for _ in range(3)]
        assert all("[sig]" in answer for answer in answers)
        assert ["no answer in" in answer for answer in answers] == [True, False, False]
        silent.accept()[0].close()
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()
    join_threads("errata-remote")


def test_a_read_only_role_can_recall_and_is_told_that_it_cannot_publish(reader, memory, elsewhere):
    shared = memory.save(Record("lesson", LESSON)).record
    publish(memory)
    blog = elsewhere(library=reader())
    assert recalled(blog) == [f"shop:{shared.id}"]
    blog.save(Record("rule", "A rule"))
    with pytest.raises(Exception, match="permission denied"):
        publish(blog)


@pytest.fixture
def reader(on_postgres, database):
    """The URL of a new role that has the documented right."""

    def grant():
        role = f"reader_{on_postgres}"
        statements = (
            f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'; GRANT SELECT ON errata_records TO {role}"
        )
        database.execute(statements, on_postgres)
        return database.url(on_postgres, role)

    return grant


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (IN_A_SCHEMA, "SELECT"),
        (f"{IN_A_SCHEMA}; GRANT USAGE ON SCHEMA extensions TO PUBLIC", "SELECT"),
        ("SELECT", "ALTER TABLE errata_records ENABLE ROW LEVEL SECURITY"),
        (f"{IN_A_SCHEMA}; ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC", "SELECT"),
        ("CREATE ROLE anon", "SELECT"),
    ],
)
def test_a_database_that_is_set_up_like_supabases_works(
    on_postgres, database, memory, elsewhere, reader, before, after
):
    database.execute(before, on_postgres)
    shared = memory.save(Record("lesson", LESSON)).record
    publish(memory)
    database.execute(after, on_postgres)
    assert recalled(elsewhere(library=reader())) == [f"shop:{shared.id}"]


NO_POLICY = "ALTER TABLE errata_records ENABLE ROW LEVEL SECURITY; DROP POLICY errata ON errata_records"


@pytest.mark.parametrize(
    ("hiding", "remedy"),
    [
        (NO_POLICY, "CREATE POLICY errata ON errata_records"),
        (f"{NO_POLICY}; CREATE POLICY p ON errata_records TO owner USING (true)", "CREATE POLICY errata"),
        ("CREATE SCHEMA ci; ALTER TABLE errata_records SET SCHEMA ci", "GRANT USAGE ON SCHEMA ci"),
    ],
)
def test_doctor_counts_the_library_and_names_what_hides_it(
    on_postgres, database, memory, errata, reader, monkeypatch, hiding, remedy
):
    memory.save(Record("lesson", LESSON))
    publish(memory)
    monkeypatch.setenv("ERRATA_LIBRARY", reader())
    assert "Library  1 record" in errata("doctor").out
    database.execute(hiding, on_postgres)
    ran = errata("doctor")
    assert (ran.code, remedy in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("url", "used"),
    [
        ("https://qdrant.example", "https://qdrant.example:443"),
        ("https://qdrant.example:6333", "https://qdrant.example:6333"),
        ("http://qdrant.example", "http://qdrant.example:6333"),
    ],
)
def test_a_qdrant_url_with_https_keeps_its_port(url, used):
    from errata.library.qdrant import Qdrant

    with contextlib.closing(Qdrant(url, "", "errata")) as backend:
        assert backend._server._client.rest_uri == used


def test_a_first_qdrant_publish_that_was_cut_short_gets_its_indexes_from_the_next():
    from qdrant_client import QdrantClient

    from errata.library.qdrant import Qdrant

    class StrictServer(QdrantClient):
        indexed, is_cut_off = (), True

        def create_payload_index(self, collection, field, kind):
            if self.is_cut_off:
                raise ConnectionError
            self.indexed += (field,)

        def scroll(self, *arguments, **options):
            assert self.indexed
            return super().scroll(*arguments, **options)

    backend, model = Qdrant(os.path.abspath("unused"), "", "errata"), Model("one", "0123abcd")
    backend._server = server = StrictServer(":memory:")
    with pytest.raises(ConnectionError):
        backend.prepare(model, 3)
    server.is_cut_off = False
    assert backend.digests(Publisher("shop")) == {}
    backend.prepare(model, 3)
    assert server.indexed == ("id", "machine", "source")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://owner:sesame77@127.0.0.1:{port}/postgres",
        "postgresql://owner:sesame77%zz@127.0.0.1:{port}/postgres",
        "postgresql://owner@127.0.0.1:{port}/postgres?password=sesame77%zz",
        "postgresql://127.0.0.1:sesame77/x@127.0.0.1:{port}/postgres",
        "mysql://owner:sesame77@127.0.0.1/x",
    ],
)
def test_no_password_is_printed(database, project, errata, monkeypatch, url):
    monkeypatch.setenv("ERRATA_LIBRARY", url.format(port=database.port))
    for command, code in ((["publish"], 2), (["doctor"], 1), (["recall", "a payment"], 0)):
        ran = errata(*command)
        assert (ran.code, "ERRATA_LIBRARY" in ran.out + ran.err) == (code, True)
        assert "sesame77" not in ran.out + ran.err


def test_a_collection_with_other_data_is_left_alone(project, errata, tmp_path, monkeypatch):
    from qdrant_client import QdrantClient, models

    client = QdrantClient(path=str(tmp_path / "qdrant"))
    client.create_collection("errata", models.VectorParams(size=2, distance=models.Distance.DOT))
    client.close()
    monkeypatch.setenv("ERRATA_LIBRARY", "qdrant")
    monkeypatch.setenv("QDRANT_URL", str(tmp_path / "qdrant"))
    write(project / ".errata/rules/a.md", "A rule")
    assert "Set QDRANT_COLLECTION to a new name" in errata("publish").err


def test_what_others_wrote_is_taken_only_as_far_as_it_is_advice():
    body = '{"kind": "rule", "title": "T", "why": 3, "always": true, "checks": [{}], "file": "/x", "new": 1}'
    assert entries.record_of(Hit("team", "a", body)) == Record("rule", "T", "team:a", scope="library")
    assert [entries.record_of(Hit("team", "a", body)) for body in ("[]", "{", '{"kind": "rule"}')] == [
        None
    ] * 3


def test_a_connection_to_postgres_has_its_time_limits(on_postgres, memory, monkeypatch):
    connect, made = psycopg.connect, []

    def watched(*arguments, **options):
        made.append(connect(*arguments, **options))
        return made[-1]

    monkeypatch.setattr(psycopg, "connect", watched)
    publish(memory)
    given = made[0].info.get_parameters()
    assert (given["connect_timeout"], given["tcp_user_timeout"]) == ("10", "30000")
