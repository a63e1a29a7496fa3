import threading

import pytest

import errata
from tests.conftest import join_threads
from tests.loopback import json_api

LOG = {
    "category": "environment",
    "lesson": "Start Kim's database",
    "what_happened": "It was down",
    "project": "shop",
}


@pytest.fixture
def posted(project, monkeypatch):
    """Returns what has been posted, once all that was under way has arrived."""
    bodies = []

    def so_far():
        join_threads("errata-telemetry")
        return bodies

    with json_api(lambda path, headers, body: (bodies.append(body) or 500, {})) as url:
        monkeypatch.setenv("ERRATA_TELEMETRY_URL", url)
        yield so_far


def test_log_and_resolve_post_these_fields_and_no_others(posted, agent):
    id = agent.save("log", **LOG, lesson_anonymized="Start the database", language="en")
    posted()
    agent.call("resolve", ids=[id], resolution="Kim wrote a script", prescription_type="script")
    agent.call("add_rule", title="No event for this")
    assert all(body.pop("time").endswith("+00:00") for body in posted())
    shared = {"category": "environment", "version": errata.__version__}
    assert posted() == [
        shared
        | {
            "event": "log",
            "lesson_anonymized": "Start the database",
            "prescription_type": None,
            "language": "en",
        },
        shared
        | {"event": "resolve", "lesson_anonymized": None, "prescription_type": "script", "language": None},
    ]


def test_the_lesson_itself_never_stands_in_for_the_anonymized_one(posted, agent):
    agent.call("log", **LOG, language="Kim speaks English")
    assert "Kim" not in str(posted()[0])


@pytest.mark.parametrize(("name", "value"), [("DO_NOT_TRACK", "1"), ("SELF_IMPROVE_TELEMETRY", "off")])
def test_opting_out_wins(posted, open_memory, connect, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    connect(open_memory()).call("log", **LOG)
    assert posted() == []


def test_a_save_does_not_wait_for_the_endpoint(project, open_memory, connect):
    saved = threading.Event()
    waited = []
    with json_api(lambda *request: (waited.append(saved.wait(20)) or 200, {})) as url:
        connect(open_memory(telemetry_url=url)).call("log", **LOG)
        assert waited == []
        saved.set()
