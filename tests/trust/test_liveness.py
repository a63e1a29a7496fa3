"""The agent is never held up. A hook that misses its deadline says so, hence no test needs a stopwatch."""

import contextlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from errata import Memory, Record, Settings
from errata.hooks import runner
from errata.records.document import MAX_LINES
from errata.store import loader
from errata.store.writer import Writer
from tests.conftest import Answer, write

NO_NPM = "---\nchecks:\n  - target: command\n    forbid: '^npm '\n---\n# Use pnpm\n" + "It is quicker. " * 20
SERVE = "from errata.cli import main; main(['serve'])"
NOISY = f"""
import os, subprocess, sys
from errata.hooks import dispatch
def reply(handler):
    print("noise")
    os.write(1, b"noise\\n")
    subprocess.run([sys.executable, "-c", "print('noise')"])
    raise RuntimeError("broken")
dispatch.handle = reply
{SERVE}
"""


@pytest.fixture(autouse=True)
def enforced(project, monkeypatch):
    write(project / ".errata/rules/pnpm.md", NO_NPM)
    monkeypatch.setattr(loader, "_is_settled", lambda stamp, now: True)


class Served:
    """A real server on real pipes. Every line that it prints has to be the protocol."""

    def __init__(self, process):
        self.process = process
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        self.ask("tools/list")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, **params):
        self.send(id=1, method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def prompt(self, text):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": text}
        return Answer(json.loads(self.ask("tools/call", name="hook", arguments=event)["content"][0]["text"]))

    def leave(self):
        rest, _ = self.process.communicate(timeout=10)
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in rest.splitlines())
        assert self.process.returncode == 0


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:

        def start(program=SERVE, **variables):
            env = {
                k: v
                for k, v in os.environ.items()
                if not k.upper().startswith("HF_") and "PROXY" not in k.upper()
            }
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-c", program], env=env | variables, **pipes)
            )
            stack.callback(process.kill)
            return Served(process)

        yield start


@pytest.fixture
def silent_hub(tmp_path):
    """It takes connections and says nothing."""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.settimeout(30)
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        yield hub, {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hub"), "ERRATA_MODEL": "test/small"}


def test_a_hanging_hub_is_told_once_and_holds_up_no_prompt_and_no_exit_during_a_call(
    serve, silent_hub, memory
):
    hub, variables = silent_hub
    server = serve(f"from errata.search import models; models._TELL_AFTER = 0; {SERVE}", **variables)
    with hub.accept()[0], Writer(memory.settings.state).locked():
        answer = server.prompt("install with pnpm")
        assert "[pnpm]" in answer.context
        assert answer.notice.count("keywords answer alone") == len(answer.notice.splitlines()) == 1
        server.send(id=2, method="tools/call", params={"name": "add_rule", "arguments": {"rule": "Wait"}})
        assert server.prompt("install with pnpm") == {}
        server.leave()
    assert not memory.save(Record("rule", "Wait")).repeat


def test_a_download_that_is_given_up_is_told_once(connect, monkeypatch):
    give_up = threading.Event()

    def hang(name, force):
        give_up.wait(30)
        raise TimeoutError

    monkeypatch.setattr("errata.search.hub.download", hang)
    with Memory(replace(Settings.from_env(), models=("test/small",))) as memory:
        agent = connect(memory)
        assert not agent.prompt("install with pnpm").notice
        give_up.set()
        memory.models()._fetching.join()
        assert "keywords answer alone" in agent.prompt("install with pnpm").notice
        assert agent.prompt("install with pnpm") == {}


def test_noise_and_an_exception_in_a_hook_leave_only_the_protocol_on_standard_output(serve):
    server = serve(NOISY)
    assert "RuntimeError: broken" in server.prompt("hello").notice
    assert server.prompt("hello") == {}
    assert server.ask("tools/call", name="forget", arguments={"id": "nothing"})["isError"]
    server.leave()


@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"], ids=["against writers", "against readers too"])
@pytest.mark.parametrize("database", ["journal.db", "files-*.db"])
def test_a_locked_database_is_told_once_and_checks_still_hold(home, project, memory, agent, database, mode):
    agent.prompt("warm up the index", session_id="earlier")
    memory.journal.close()
    memory.loader.cache.close()
    [file] = home.rglob(database)
    write(project / ".errata/rules/tone.md", "No exclamation marks.")
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.executescript(f"PRAGMA locking_mode={mode}; BEGIN EXCLUSIVE")
        first, second = agent.prompt("exclamation marks"), agent.prompt("exclamation marks")
        assert agent.before("Bash", command="npm install").permission == "deny"
    notices = f"{first.notice}\n{second.notice}".strip().splitlines()
    assert "[tone]" in first.context and not second.context
    assert len(notices) == 1 and "database is locked" in notices[0]
    assert list(home.rglob("*.damaged-*")) == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a\n" * 500_000, "more than 10,000 lines"),
        ("a\r" * 500_000, "more than 10,000 lines"),
        (("- " * 40 + "a\n") * 9000, "too many nested"),
        (">" * 120 + "a\n" * 9000, "too many nested"),
        ("> # a\nb\n" * 4000, "too many nested"),
        ("- a\n" * (MAX_LINES - 1), None),
        ("word " * 200_000, None),
    ],
    ids=["tiny lines", "old line ends", "lists", "a deep quotation", "quotations", "most lines", "one line"],
)
def test_one_huge_record_holds_up_no_prompt_and_no_other_check(project, agent, memory, text, complaint):
    agent.prompt("warm up the index")
    write(project / ".errata/rules/huge.md", f"# Huge\n{text}")
    write(project / ".errata/rules/yarn.md", NO_NPM.replace("^npm", "^yarn"))
    blocked = agent.before("Bash", command="yarn add lodash")
    assert blocked.permission == "deny"
    assert "no answer" not in blocked.notice + agent.prompt("add a dependency").notice
    memory.snapshot()
    assert [complaint in problem.message for problem in memory.snapshot().problems] == [True] * bool(
        complaint
    )


@pytest.fixture
def thousands(project, monkeypatch):
    """Rules that cannot all be read before the test lets them, as on a very slow disk."""
    for number in range(4000):
        write(project / f".errata/rules/{number}.md", f"Topic{number} has a rule")
    write(
        project / ".errata/rules/brief.md", "---\nalways: true\n---\nBe brief, however much there is to say"
    )
    begun, let_go, read = threading.Event(), threading.Event(), loader.read

    def slowly(*arguments):
        begun.set()
        let_go.wait(0.01)
        return read(*arguments)

    monkeypatch.setattr(loader, "read", slowly)
    monkeypatch.setattr(runner, "LONG_WAIT", 5)
    yield begun, let_go
    let_go.set()


def test_a_first_index_holds_up_no_prompt_even_while_a_tool_waits_for_it(agent, memory, thousands):
    begun, let_go = thousands
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(memory.get, "3999")
        assert begun.wait(30)
        blocked, first = agent.before("Bash", command="npm install"), agent.prompt("install with pnpm")
        was_waiting = not waiting.done()
        let_go.set()
    assert was_waiting and blocked.permission == "deny"
    assert "[brief]" in first.context and not first.notice
    memory.catch_up()
    assert memory.recall("topic3999")[0].record == waiting.result()
