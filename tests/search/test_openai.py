"""The official client against a stand-in that follows the API's reference, with MiniLM's vectors."""

import base64
import socket
import threading

import numpy as np
import pytest

from errata import ErrataError, Record, breaker
from errata.budget import Deadline
from errata.search.models import Models
from errata.search.openai_encoder import OpenAIEncoder
from tests.conftest import MINILM, join_threads, write
from tests.loopback import json_api

MODEL, KEY = "text-embedding-3-small", "key-for-the-stand-in"


class Api:
    def __init__(self):
        self.encode = Models([MINILM], download=False, warn=print).encoder().encode
        self.inputs, self.faults, self.open = [], [], threading.Event()
        self.most_texts, self.omits_zero = 2048, False
        self.open.set()

    def __call__(self, path, headers, body):
        self.open.wait()
        texts = body["input"]
        sizes = [len(text.encode()) for text in texts]
        if self.faults:
            return self.error(self.faults.pop(), "Try again later.")
        if headers["Authorization"] != f"Bearer {KEY}":
            return self.error(401, f"Incorrect API key provided: {headers['Authorization']}")
        if (path, body["model"]) != ("/v1/embeddings", MODEL):
            return self.error(404, "The model does not exist.")
        if len(texts) > 2048 or not 0 < min(sizes) <= max(sizes) <= 8192 or sum(sizes) > 300_000:
            return self.error(400, "Invalid input.")
        if len(texts) > self.most_texts:
            return self.error(413, "The batch is too large.")
        self.inputs.append(texts)
        data = [
            {"object": "embedding", "index": index, "embedding": base64.b64encode(row.tobytes()).decode()}
            for index, row in enumerate(self.encode(texts))
        ]
        if self.omits_zero:
            del data[0]["index"]
        return 200, {
            "object": "list",
            "data": data[::-1],
            "model": MODEL,
            "usage": {"prompt_tokens": 1, "total_tokens": 1},
        }

    def error(self, status, message):
        return status, {
            "error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}
        }


@pytest.fixture
def api(minilm, project, monkeypatch):
    write(project / ".errata/rules/money.md", "Keep prices in integer cents")
    write(project / ".errata/rules/pnpm.md", "Install packages with pnpm")
    with json_api(stand_in := Api()) as url:
        monkeypatch.setenv("ERRATA_MODEL", f"openai:{MODEL}")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield stand_in
        stand_in.open.set()
        join_threads("errata-remote")


def best(memory, query):
    return [match.record.id for match in memory.recall(query, 1)]


def test_records_are_found_by_meaning_and_are_sent_only_once(api, open_memory):
    assert best(open_memory(), "how much money does it cost") == ["money"]
    api.inputs.clear()
    assert best(open_memory(), "add an npm dependency, password=" + "hunter2abc") == ["pnpm"]
    assert api.inputs == [["add an npm dependency, password=[masked]"]]


def test_batches_stay_within_the_limits_and_keep_their_order(api):
    api.encode = lambda texts: np.array([[len(text), 1] for text in texts], np.float32)
    rows = OpenAIEncoder(f"openai:{MODEL}").encode(["", *["ab"] * 2100, *["한" * 4000] * 40])
    assert len(api.inputs) == 3
    assert (rows[:, 0] / rows[:, 1]).round().tolist() == [1, *[2] * 2100, *[2666] * 40]


def test_a_server_with_small_batches_and_no_index_zero_works(api):
    api.most_texts, api.omits_zero = 32, True
    api.encode = lambda texts: np.array([[len(text), 1] for text in texts], np.float32)
    rows = OpenAIEncoder(f"openai:{MODEL}").encode(["a" * length for length in range(1, 257)])
    assert (rows[:, 0] / rows[:, 1]).round().tolist() == list(range(1, 257))
    assert [len(texts) for texts in api.inputs] == [32] * 8


def test_a_server_that_takes_no_text_is_not_blamed_on_the_key(api):
    api.most_texts = 0
    with pytest.raises(ErrataError, match="413; the server refuses even one text"):
        OpenAIEncoder(f"openai:{MODEL}").encode(["a", "b", "c"])


def test_a_socks_proxy_is_tried(api, monkeypatch):
    for name in ("NO_PROXY", "no_proxy", "HTTP_PROXY", "http_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{refusing.getsockname()[1]}")
        encoder = OpenAIEncoder(f"openai:{MODEL}")
        encoder._client.max_retries = 0
        with pytest.raises(ErrataError, match="APIConnectionError"):
            encoder.encode(["a"])


def test_rate_limits_and_server_errors_are_retried(api, memory):
    api.faults = [429, 500, 503]
    assert (best(memory, "how much money does it cost"), memory.warnings) == (["money"], [])


def test_a_wrong_key_leaves_keywords_and_is_not_printed(api, open_memory, errata, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "wrong-sesame")
    memory = open_memory()
    assert best(memory, "install packages") == best(memory, "install packages") == ["pnpm"]
    assert memory.save(Record("rule", "Saving still works")).record.id
    [warning] = memory.warnings
    doctor = errata("doctor")
    assert ("401; check OPENAI_API_KEY" in warning, doctor.code) == (True, 1)
    assert "sesame" not in warning + doctor.out


def test_keywords_answer_while_it_hangs_and_vectors_again_afterwards(api, memory, connect, monkeypatch):
    monkeypatch.setattr(breaker, "_FIRST_REST", 1e-9)
    memory.catch_up()
    agent = connect(memory)
    api.open.clear()
    answer = agent.prompt("install packages with something")
    assert ("[pnpm]" in answer.context, "keywords answer alone" in answer.notice) == (True, True)
    assert agent.prompt("install more packages").notice == ""
    api.open.set()
    for _ in range(2):
        join_threads("errata-remote")
        agent.prompt("install packages again")
    assert best(memory, "how much money does it cost") == ["money"]


def test_a_large_store_is_embedded_in_few_requests(api, project, errata):
    for number in range(300):
        write(project / f".errata/rules/n{number}.md", f"Shelf {number}")
    assert errata("index").out == f"Indexed 302 records, with openai:{MODEL}.\n"
    assert [len(texts) for texts in api.inputs[-2:]] == [256, 46]


def test_index_fails_when_the_server_does_not_know_the_model(api, errata, project, monkeypatch):
    write(project / ".errata/rules/late.md", "Delayed package")
    monkeypatch.setenv("ERRATA_MODEL", "openai:unknown")
    ran = errata("index")
    assert (ran.code, ran.out) == (1, "")
    assert ran.err.count("\n") == 1 and "404" in ran.err


def test_a_recall_works_while_the_keywords_are_still_being_indexed(api, memory, monkeypatch):
    monkeypatch.setattr("errata.search.index.SLICE", -1)
    monkeypatch.setattr(memory, "catch_up_in_background", lambda: None)
    monkeypatch.setattr(Deadline, "has_passed", True)
    monkeypatch.setattr("errata.store.loader.SLICE", 60)
    assert best(memory, "prices in cents") == ["money"]
