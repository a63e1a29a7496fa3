import os
import uuid

import pytest

from benchmarks import postgres
from tests.conftest import git, unavailable

# Read before the tests' own settings replace it.
_QDRANT = {name: os.environ.get(name, "") for name in ("QDRANT_URL", "QDRANT_API_KEY")}


@pytest.fixture(scope="session")
def database():
    if not postgres.is_installed():
        unavailable(f"These tests need PostgreSQL with pgvector: {postgres.HOW_TO_INSTALL}")
    with postgres.running() as server:
        yield server


@pytest.fixture
def on_postgres(database, home, monkeypatch):
    name = f"test_{uuid.uuid4().hex}"
    database.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("ERRATA_LIBRARY", database.url(name))
    return name


@pytest.fixture
def on_qdrant(home, tmp_path, monkeypatch):
    """The client's local mode, unless QDRANT_URL names a server."""
    collection = f"errata-test-{uuid.uuid4().hex}"
    monkeypatch.setenv("ERRATA_LIBRARY", "qdrant")
    monkeypatch.setenv("QDRANT_URL", _QDRANT["QDRANT_URL"] or str(tmp_path / "qdrant"))
    monkeypatch.setenv("QDRANT_COLLECTION", collection)
    yield
    if _QDRANT["QDRANT_URL"]:
        from qdrant_client import QdrantClient

        QdrantClient(_QDRANT["QDRANT_URL"], api_key=_QDRANT["QDRANT_API_KEY"] or None).delete_collection(
            collection
        )


@pytest.fixture(params=["on_postgres", "on_qdrant"])
def back_end(request):
    request.getfixturevalue(request.param)


@pytest.fixture
def elsewhere(tmp_path, open_memory):
    """Opens the Memory of another user, in another repository."""

    def open_one(name="blog", **changes):
        folder = tmp_path.resolve() / f"user of {name}"
        (folder / name).mkdir(parents=True, exist_ok=True)
        git(folder / name, "init", "--quiet")
        places = {place: folder / place for place in ("home", "cache", "state")}
        return open_memory(start=folder / name, **places, **changes)

    return open_one
