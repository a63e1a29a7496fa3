import contextlib
import io
import json
import os
import subprocess
import threading
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import HealthCheck, settings

from errata import Memory, Settings
from errata.cli import main
from errata.search.encoders import OnnxEncoder
from errata.search.models import Models

MINILM = "Xenova/all-MiniLM-L6-v2"

_IN_CI = bool(os.environ.get("NO_SKIPPING"))
# The one thing that tests share with the real user: models are downloaded once.
_MODEL_CACHE = os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface")
os.environ["HF_HOME"] = _MODEL_CACHE

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def unavailable(reason):
    """A contributor may lack a tool; CI may not."""
    (pytest.fail if _IN_CI else pytest.skip)(reason)


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write(path, text):
    """Save a file as a person would, byte for byte."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def join_threads(name):
    """Wait for the work that Errata has left to the background."""
    for thread in threading.enumerate():
        if thread.name == name:
            thread.join()


def snapshot(*folders):
    """The bytes of every file, to show that nothing changed."""
    return {
        path: path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and ".git" not in path.parts and not path.name.endswith("-shm")
    }


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A user who has never run Errata, and who uses keywords alone unless a test picks a model."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(
            ("ERRATA_", "CLAUDE_", "XDG_", "GIT_", "CODEX_", "OPENAI_", "DO_NOT_TRACK", "SELF_IMPROVE_")
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("ERRATA_MODEL", "none")
    monkeypatch.chdir(folder)
    return folder.resolve()


@pytest.fixture
def project(home, tmp_path, monkeypatch):
    """An empty git repository called `shop`, which is the working directory."""
    folder = tmp_path.resolve() / "shop"
    folder.mkdir()
    git(folder, "init", "--quiet", "--initial-branch", "main")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def open_memory(home):
    """Opens a Memory, as another process would; keyword arguments replace settings."""
    opened = []

    def open_one(**changes):
        opened.append(Memory(replace(Settings.from_env(), **changes), download=False))
        return opened[-1]

    yield open_one
    for memory in opened:
        memory.close()


@pytest.fixture
def memory(project, open_memory):
    return open_memory()


@pytest.fixture(scope="session")
def minilm_on_disk():
    models = Models([MINILM], download=True, warn=print)
    if models.wait(240) is None:
        unavailable(f"{MINILM} could not be downloaded: {models.failures}")


_VECTORS = {}


@pytest.fixture
def minilm(minilm_on_disk, home, monkeypatch):
    """Selects the real model. List it before `memory`."""
    encode = OnnxEncoder._mean_of_tokens

    # Each new user encodes the same texts for calibration, which would take most of a test's time.
    def encode_once(encoder, text):
        if (encoder.key, text) not in _VECTORS:
            _VECTORS[encoder.key, text] = encode(encoder, text)
        return _VECTORS[encoder.key, text]

    monkeypatch.setattr(OnnxEncoder, "_mean_of_tokens", encode_once)
    monkeypatch.setenv("ERRATA_MODEL", MINILM)
    return MINILM


@pytest.fixture
def errata(home, capsys, monkeypatch):
    """Runs the command line in this process, and returns its exit code and what it printed."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        capsys.readouterr()
        code = main(list(map(str, arguments)))
        return Ran(code, *capsys.readouterr())

    return run


@dataclass(frozen=True)
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def connect(home):
    """Connects the SDK's client to a new server over a Memory."""
    with contextlib.ExitStack() as stack:

        def connect_one(memory):
            from mcp import Client

            from errata.server.protocol import Server

            portal = stack.enter_context(start_blocking_portal())
            return Agent(
                portal, stack.enter_context(portal.wrap_async_context_manager(Client(Server(memory))))
            )

        yield connect_one


@pytest.fixture
def agent(memory, connect):
    return connect(memory)


class Agent:
    """The model's side of the protocol, and the client's hooks."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def refused(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    def save(self, tool, /, **arguments):
        """The id of the record that the call saved."""
        return self.call(tool, **arguments).partition("]")[0][1:]

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def hook(self, name, /, **fields):
        """Send an event as an `mcp_tool` hook does: every field as text."""
        event = {"hook_event_name": name, "session_id": "one", "cwd": os.getcwd(), **fields}
        texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in event.items()}
        return Answer(json.loads(self.call("hook", **texts)))

    def prompt(self, text, **fields):
        return self.hook("UserPromptSubmit", prompt=text, **fields)

    def before(self, tool, /, **tool_input):
        return self.hook("PreToolUse", tool_name=tool, tool_input=tool_input)


class Answer(dict):
    """A hook's JSON."""

    @property
    def context(self):
        return self.get("hookSpecificOutput", {}).get("additionalContext", "")

    @property
    def permission(self):
        return self.get("hookSpecificOutput", {}).get("permissionDecision")

    @property
    def reason(self):
        return self.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    @property
    def notice(self):
        return self.get("systemMessage", "")
