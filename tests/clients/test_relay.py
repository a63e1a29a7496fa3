"""The installed hook command, beside servers that are alive, dead, stuck or not its own."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from errata import relay
from errata.clients.install import launch
from errata.hooks.runner import Hooks
from errata.server.channel import Channel
from errata.settings import Settings
from tests.conftest import git, write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The command is run by a POSIX shell.")
RULE = "---\nchecks: [{target: command, forbid: '^npm i'}]\n---\n# Use pnpm\n"


class Counting(Hooks):
    answered = 0

    def answer(self, raw):
        self.answered += 1
        return super().answer(raw)


@pytest.fixture
def hook(errata, home, project):
    """Runs the command that was installed, and returns its answer."""
    write(project / ".errata/rules/pnpm.md", RULE)
    errata("install", "gemini")
    settings = json.loads((home / ".gemini/settings.json").read_bytes())
    installed = settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"]

    def run(text=None, *, session="one", script="npm i", change=lambda command: command, **options):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": script}}
        event = {"hook_event_name": "BeforeTool", "session_id": session, "cwd": str(project), **call}
        sent = json.dumps(event).encode() if text is None else text
        done = subprocess.run(
            change(installed), shell=True, input=sent, capture_output=True, check=True, **options
        )
        return json.loads(done.stdout)

    return run


@pytest.fixture
def server(hook, memory):
    hooks = Counting(memory)
    with Channel(hooks, memory.project):
        yield hooks


def notes():
    return sorted(launch.channel_folder(Settings.from_env()).glob("*.note"))


def change_note(index, value):
    (note,) = notes()
    fields = note.read_bytes().split(b"\0")
    fields[index] = value
    note.write_bytes(b"\0".join(fields))


def test_a_server_the_command_alone_and_errata_hook_give_one_answer(hook, memory):
    alone, hooks = hook(session="alone"), Counting(memory)
    with Channel(hooks, memory.project):
        served = hook(session="served")
    by_name = hook(session="named", change=lambda _: f"{sys.executable} -m errata hook --client gemini")
    assert (alone["decision"], hooks.answered, notes()) == ("deny", 1, [])
    assert alone == served == by_name


def test_a_large_event_and_half_an_emoji_are_served(hook, server):
    assert "\ufffd" in hook(script=f"npm i \ud83d # {'x' * 2**19}")["reason"]
    assert server.answered == 1


def test_only_this_user_can_open_the_channel_and_only_with_the_secret(server):
    (note,) = notes()
    address = note.read_bytes().split(b"\0")[2]
    paths = (note, note.parent, Path(os.fsdecode(address)))
    assert [path.stat().st_mode & 0o077 for path in paths] == [0, 0, 0]
    with contextlib.closing(relay.connect(address)) as connection:
        connection.sendall(b"0" * 32)
        connection.settimeout(30)
        assert connection.recv(1) == b""


def test_without_unix_sockets_as_on_windows_a_port_on_loopback_serves(hook, memory, monkeypatch):
    monkeypatch.delattr(socket, "AF_UNIX")
    hooks = Counting(memory)
    with Channel(hooks, memory.project):
        assert notes()[0].read_bytes().split(b"\0")[2].isdigit()
        assert (hook()["decision"], hooks.answered) == ("deny", 1)


def test_an_older_server_is_passed_over(hook, server):
    change_note(0, b"an earlier installation")
    assert (hook()["decision"], server.answered) == ("deny", 0)


def test_a_server_with_other_settings_is_passed_over(hook, server):
    assert (hook(env=os.environ | {"ERRATA_OFF": "1"}), server.answered) == ({}, 0)


def test_the_server_of_an_enclosing_project_is_passed_over(hook, server, project):
    git(project, "init", "--quiet", "inner")
    hook(cwd=project / "inner")
    assert server.answered == 0


def test_a_stranger_at_a_dead_servers_address_is_sent_no_event(hook, server):
    received = []

    def pretend():
        with listener.accept()[0] as connection:
            connection.recv(32)
            connection.sendall(b"0" * 32)
            received.append(connection.recv(100))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        change_note(2, b"%d" % listener.getsockname()[1])
        stranger = threading.Thread(target=pretend)
        stranger.start()
        assert hook()["decision"] == "deny"
        stranger.join()
    assert received == [b""]


def test_a_suspended_or_killed_server_is_passed_over_and_its_note_is_cleared(hook, memory):
    with subprocess.Popen(
        [sys.executable, "-m", "errata", "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        process.stdin.flush()
        process.stdout.readline()
        (note,) = notes()
        for stop in (signal.SIGSTOP, signal.SIGKILL):
            process.send_signal(stop)
            assert hook()["decision"] == "deny"
            if stop == signal.SIGSTOP:
                with Channel(Hooks(memory), memory.project):
                    assert note.exists()
    with Channel(Hooks(memory), memory.project):
        assert not note.exists()


def test_the_variables_of_the_servers_entry_hold_for_the_hook_too(hook, home):
    file = home / ".gemini/settings.json"
    write(
        file, file.read_text(encoding="utf-8").replace('"ERRATA_MODEL"', '"ERRATA_OFF": "1", "ERRATA_MODEL"')
    )
    assert hook() == {}


@pytest.mark.parametrize("text", [b"", b"\xff[", b"[" * 100_000])
def test_input_that_is_no_event_lets_the_call_through_and_says_so(hook, server, text):
    assert list(hook(text)) == ["systemMessage"]


@pytest.mark.parametrize("gone", [sys.executable, relay.__file__])
def test_an_installation_that_is_gone_denies_nothing_and_says_so(hook, gone):
    answer = hook(change=lambda command: command.replace(gone, f"{gone}-gone"))
    assert answer == {"systemMessage": "Errata cannot start. Run: errata install gemini"}


def test_an_unknown_client_is_named_without_a_failing_status(errata):
    assert errata("hook", "--client").code == 0
    ran = errata("hook", "--client", "zed", stdin="{}")
    assert (ran.code, "--client takes one of" in ran.json["systemMessage"]) == (0, True)
