import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from errata.search.models import Models
from errata.settings import MINILM, POTION
from tests.conftest import write

# The hub's client reads its settings on import, hence a process of its own.
USER = """
import json, sys
from errata import Memory
with Memory() as memory:
    def found(query):
        return "late" in [match.record.id for match in memory.recall(query)]
    print(json.dumps([found("package"), found("late parcel")]), flush=True)
    sys.stdin.read()
    encoder = memory.models().wait(60)
    print(json.dumps([encoder and encoder.name, found("late parcel")]))
"""


class Hub(BaseHTTPRequestHandler):
    """Has the models in `public`, and `test/private` for a token. It answers only once its gate is open."""

    def do_HEAD(self):
        self.server.asked.set()
        self.server.gate.wait(60)
        self.server.requests.append(self.path)
        file = self.server.folder / self.path.rpartition("/")[2]
        self.server.headers.append(str(self.headers).lower())
        models = (
            [*self.server.public, "test/private"] if self.headers["Authorization"] else self.server.public
        )
        found = self.path[1:].partition("/resolve/")[0] in models and file.is_file()
        data = file.read_bytes() if found else b""
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", next(iter(re.findall("[0-9a-f]{40}", self.path)), "a" * 40))
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("Content-Length", str(len(data)))
        if not found:
            self.send_header("X-Error-Code", "RepoNotFound")
        with contextlib.suppress(ConnectionError):
            self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(small_model):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.requests, server.gate = small_model, [], threading.Event()
        server.asked, server.headers, server.public = threading.Event(), [], ["test/small"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.gate.set()
        server.shutdown()


def start(hub, cache, *arguments, **variables):
    env = {k: v for k, v in os.environ.items() if not (k.startswith("HF_") or k.lower().endswith("_proxy"))}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(cache)}
    env |= {"ERRATA_MODEL": "test/missing,test/small", **variables}
    hub.gate.clear()
    hub.requests.clear()
    return subprocess.Popen(
        [sys.executable, *arguments], env=env, **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    )


def command(hub, cache, name, **variables):
    """All that it prints."""
    with start(hub, cache, "-m", "errata", name, **variables) as process:
        hub.gate.set()
        return b"".join(process.communicate()).decode()


def use(hub, cache):
    """What is found while the hub is silent, and after it has answered."""
    with start(hub, cache, "-c", USER) as user:
        meanwhile = json.loads(user.stdout.readline())
        hub.gate.set()
        user.stdin.close()
        return meanwhile, json.loads(user.stdout.read())


def test_a_model_is_fetched_behind_keywords_used_offline_and_fetched_again_if_cut_off(hub, project, tmp_path):
    write(project / ".errata/rules/late.md", "Delayed package")
    cache, keywords_then_model = tmp_path / "hub", ([True, False], ["test/small", True])
    assert use(hub, cache) == keywords_then_model
    assert next(path for path in hub.requests if "/resolve/" in path).startswith("/test/missing/")

    assert use(hub, cache) == ([True, True], ["test/small", True])
    assert hub.requests == []

    [weights] = cache.glob("**/snapshots/*/model.safetensors")
    os.truncate(weights, 1000)
    assert use(hub, cache) == keywords_then_model


@pytest.mark.parametrize(("model", "needs_token"), [("test/small", False), ("test/private", True)])
def test_a_download_sends_no_telemetry_and_a_token_only_if_needed(hub, project, tmp_path, model, needs_token):
    user = {"ERRATA_MODEL": model, "HF_TOKEN": "token-for-the-stand-in", "AI_AGENT": "some-agent"}
    assert f"with {model}" in command(hub, tmp_path / "hub", "index", **user)
    assert all("/resolve/" in path for path in hub.requests)
    assert not any("agent/" in headers for headers in hub.headers)
    assert "authorization" not in hub.headers[0]
    assert ("authorization" in hub.headers[-1]) == needs_token


def test_the_defaults_are_pinned_and_a_machine_keeps_the_one_it_had_first(hub, project, tmp_path):
    cache, hub.public = tmp_path / "hub", [POTION]
    assert f"{MINILM} could not be had, so {POTION} is used" in command(hub, cache, "index", ERRATA_MODEL="")
    assert all(re.search("/resolve/[0-9a-f]{40}/", path) for path in hub.requests)

    hub.public = [MINILM]
    assert f"with {MINILM}" in command(hub, cache, "index", ERRATA_MODEL=MINILM)
    assert f"{POTION}. {MINILM} recalls better" in command(hub, cache, "doctor", ERRATA_MODEL="")


def test_a_default_that_was_fetched_unpinned_is_kept(hub, project, tmp_path, small_model):
    folder = tmp_path / "hub/hub" / f"models--{POTION.replace('/', '--')}"
    shutil.copytree(small_model, folder / "snapshots" / ("b" * 40))
    write(folder / "refs/main", "b" * 40)
    assert f"with {POTION}" in command(hub, tmp_path / "hub", "index", ERRATA_MODEL="")
    assert hub.requests == []


def test_without_onnxruntime_the_default_is_the_static_model(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert Models((MINILM, POTION), download=False, warn=print).names == (POTION,)


def test_index_fails_when_nothing_can_be_kept(errata, project, home, memory):
    write(project / ".errata/rules/late.md", "Delayed package")
    write(memory.settings.cache, "a file, where the folder should be")
    # A file that has only just been written is not cached.
    time.sleep(0.03)
    ran = errata("index")
    assert (ran.code, ran.out) == (1, "")
    assert ran.err.count("\n") == 1 and "not indexed" in ran.err


@pytest.mark.parametrize("name", ["model", "./model", "{home}/missing"])
def test_an_unusable_folder_is_reported_and_the_next_model_is_used(small_model, home, name):
    warnings = []
    models = Models([name.format(home=home), str(small_model)], download=False, warn=warnings.append)
    assert models.encoder().name == str(small_model)
    assert len(warnings) == 1 and "cannot be used" in warnings[0]


def test_none_ends_the_list(small_model):
    assert Models(["None", str(small_model)], download=False, warn=print).encoder() is None


def test_the_server_exits_with_its_client_while_a_download_hangs(hub, project, tmp_path):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    with start(hub, tmp_path / "hub", "-m", "errata", "serve") as server:
        try:
            server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **m}).encode() + b"\n" for m in messages)
            server.stdin.flush()
            assert hub.asked.wait(60)
            server.communicate(timeout=8)
        finally:
            server.kill()
    assert server.returncode == 0
