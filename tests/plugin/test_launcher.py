import json
import os
import shutil
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from launcher.environment import locate
from tests.plugin import machine
from tests.plugin.client import Claude
from tests.plugin.miniature import PACKAGE, Miniature, write

RECONNECT = "/mcp reconnect plugin:errata:errata"


@pytest.fixture
def plugin(tmp_path):
    return Miniature(tmp_path / "내 플러그인 folder")


@pytest.fixture
def converse(client, plugin):
    """Hold a conversation in the real client, with the miniature loaded."""
    claude = Claude(client, plugin.home / ".claude", plugin.home, plugin.project)
    plugin.data = claude.config / "plugins/data/errata-inline"
    return lambda **env: claude.run("Hello.", args=["--plugin-dir", plugin.root], env=env)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def shown_at_a_prompt(server):
    params = {"name": "hook", "arguments": {"hook_event_name": "UserPromptSubmit"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    print(json.dumps(request), file=server.stdin, flush=True)
    return json.loads(json.loads(server.stdout.readline())["result"]["content"][0]["text"])["systemMessage"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)


def test_a_first_start_installs_the_runtime_pins_and_serves_in_the_project(plugin):
    before = contents(plugin.root)
    report = plugin.report()
    assert report["packages"] == {"errata-mcp": "0.1.0", "iniconfig": "2.0.0"}
    assert report["arguments"] == ["serve"]
    assert report["cwd"] == report["project"] == str(plugin.project)
    assert Path(report["prefix"]).is_relative_to(plugin.data)
    assert contents(plugin.root) == before


def test_the_command_line_runs_from_a_plain_shell(plugin):
    beside_python = Path(plugin.report()["prefix"], "bin/errata")
    for command in [plugin.data / "errata", beside_python]:
        report = json.loads(machine.run(command, "show", "a b", cwd=plugin.home, env={"PATH": os.defpath}))
        assert (report["arguments"], report["cwd"]) == (["show", "a b"], str(plugin.home))


def test_other_clients_hooks_get_a_script_that_outlasts_an_upgrade(plugin):
    for code in ("first", "second"):
        write(plugin.root, {"server/errata/relay.py": f"import sys; print('{code}', *sys.argv[1:])"})
        plugin.report()
        assert machine.run(plugin.data / "errata-relay", "gemini") == f"{code} gemini\n"


def test_a_later_start_needs_neither_the_network_nor_the_uv_cache(plugin, tmp_path):
    first = plugin.report()
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        assert (
            plugin.report(HTTPS_PROXY=proxy, HTTP_PROXY=proxy, UV_CACHE_DIR=str(tmp_path / "empty")) == first
        )


def test_an_upgrade_brings_new_code_and_new_pins_and_leaves_the_old_environment_whole(plugin):
    old = plugin.report()
    write(plugin.root, {"server/errata/__init__.py": PACKAGE.replace("first", "second")})
    assert plugin.report()["code"] == "second"

    plugin.root = plugin.root.rename(plugin.root.with_name("1.2.4"))
    write(plugin.root, {"constraints.txt": "iniconfig==2.1.0\n"})
    assert plugin.report()["packages"]["iniconfig"] == "2.1.0"
    assert json.loads(machine.run(plugin.data / "errata"))["packages"]["iniconfig"] == "2.1.0"
    assert json.loads(machine.run(Path(old["prefix"], "bin/errata")))["code"] == "first"


def test_an_install_removes_environments_that_have_long_been_unused(plugin):
    write(plugin.data, {"envs/stale/ready": "", "envs/recent/ready": ""})
    os.utime(plugin.data / "envs/stale/ready", (0, 0))
    plugin.report()
    assert not (plugin.data / "envs/stale").exists()
    assert (plugin.data / "envs/recent").exists()


def test_an_environment_that_lost_its_python_is_built_again(plugin):
    first = plugin.report()
    python = Path(first["prefix"], "bin/python")
    python.unlink()
    python.symlink_to("uninstalled")
    assert plugin.report() == first


def test_starts_at_the_same_time_share_one_install(plugin):
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: plugin.report(), range(3)))
    assert reports[0] == reports[1] == reports[2]
    assert (plugin.data / "install.log").read_text(encoding="utf-8").count(": installing ") == 1


def test_the_python_setup_of_the_project_is_neither_used_nor_touched(plugin):
    venv = plugin.project / ".venv"
    machine.run("uv", "venv", "--python", sys.executable, venv, env=plugin.env)
    trap = "raise SystemExit('a module of the project ran')"
    files = {
        "pyproject.toml": "[project]\nname = 'shop'\nrequires-python = '<3'\n[tool.uv]\nno-index = true",
        "uv.toml": "required-version = '<0.1'",
        ".python-version": "2.7",
        "constraints.txt": "iniconfig==1.1.1",
    }
    write(
        plugin.project, files | dict.fromkeys(["errata.py", "json.py", "launcher.py", "hatchling.py"], trap)
    )
    before = contents(plugin.project)
    report = plugin.report(
        VIRTUAL_ENV=str(venv),
        PATH=f"{venv / 'bin'}{os.pathsep}{plugin.env['PATH']}",
        PYTHONPATH=str(plugin.project),
        UV_PYTHON="2.7",
        UV_CONSTRAINT="pins.txt",
        UV_ENV_FILE=".env",
        UV_PROJECT=str(plugin.project),
        UV_PROJECT_ENVIRONMENT=str(venv),
    )
    assert report["packages"] == {"errata-mcp": "0.1.0", "iniconfig": "2.0.0"}
    assert contents(plugin.project) == before


def test_a_slow_install_survives_a_killed_server_and_the_user_is_told_how_to_connect(plugin):
    gate = plugin.hold_installs()
    with plugin.started(MCP_TIMEOUT="100") as server:
        assert "still installing" in shown_at_a_prompt(server)
    gate.touch()
    wait_until(lambda: list(plugin.data.glob("envs/*/ready")))

    gate.unlink()
    write(plugin.root, {"constraints.txt": "iniconfig==2.1.0\n"})
    with plugin.started(MCP_TIMEOUT="100") as server:
        assert "still installing" in shown_at_a_prompt(server)
        gate.touch()
        wait_until(lambda: "still installing" not in shown_at_a_prompt(server))
        assert shown_at_a_prompt(server) == f"Errata is installed. To connect it, run {RECONNECT}"


def test_a_slow_install_outlives_the_real_client_which_does_not_lock_the_server_out(plugin, converse):
    gate = plugin.hold_installs()
    [line] = converse(MCP_TIMEOUT="6000").shown
    assert "Errata is still installing" in line
    gate.touch()
    wait_until(lambda: list(plugin.data.glob("envs/*/ready")))

    converse()
    assert (plugin.data / "errata").exists()


def test_a_failed_install_names_its_log_and_is_tried_again(plugin):
    log = plugin.data / "install.log"
    with plugin.started(UV_OFFLINE="1", UV_NO_CACHE="1") as server:
        line = shown_at_a_prompt(server)
    assert line == f"Errata could not be installed: see {log}. To try again, run {RECONNECT}"
    assert "network" in log.read_text(encoding="utf-8").lower()
    assert plugin.report()["arguments"] == ["serve"]


def test_a_data_folder_that_cannot_be_made_is_reported(plugin):
    plugin.data.write_bytes(b"")
    with plugin.started() as server:
        assert shown_at_a_prompt(server).startswith("Errata could not start (")


def test_without_uv_the_user_is_told_how_to_install_it_and_then_how_to_connect(plugin, converse, tmp_path):
    (tmp_path / "only-sh").mkdir()
    (tmp_path / "only-sh/sh").symlink_to(shutil.which("sh"))
    [line] = converse(PATH=str(tmp_path / "only-sh")).shown
    assert "Errata needs uv. Install it with `curl" in line

    [line] = converse().shown
    assert line.endswith(RECONNECT)


@pytest.mark.parametrize(
    ("folder", "version", "cause"),
    [
        (".local/bin", "0.9.0", "in ~/.local/bin but not on Claude Code's PATH"),
        ("on-path", "0.5.31", "needs uv 0.6.10"),
        ("on-path", "0.6.9 (3d9460278 2025-03-20)", "needs uv 0.6.10"),
        ("on-path", "0.6.10", "could not get a Python"),
    ],
)
def test_a_uv_that_is_too_old_or_off_the_path_is_named_as_the_cause(home, folder, version, cause):
    write(home, {f"{folder}/uv": f'#!/bin/sh\n[ "$1" = --version ] && echo "uv {version}"\n'})
    (home / folder / "uv").chmod(0o755)
    env = {"HOME": str(home), "PATH": str(home / "on-path")}
    said = machine.run(shutil.which("sh"), machine.CHECKOUT / "launcher/check.sh", env=env)
    assert cause in json.loads(said)["systemMessage"]


def test_without_a_python_the_user_is_told_how_to_get_one(plugin, converse):
    [line] = converse(UV_MANAGED_PYTHON="1", UV_PYTHON_INSTALL_DIR=str(plugin.home / "none")).shown
    assert "uv python install" in line


@pytest.mark.parametrize(
    ("name", "value", "extra"),
    [
        ("ERRATA_LIBRARY", "postgresql://me@localhost/x", "postgres"),
        ("ERRATA_LIBRARY", "qdrant", "qdrant"),
        ("ERRATA_MODEL", "openai:text-embedding-3-small", "openai"),
    ],
)
def test_a_setting_that_needs_an_extra_gets_an_environment_with_it(tmp_path, monkeypatch, name, value, extra):
    plain = locate(machine.CHECKOUT, tmp_path)
    monkeypatch.setenv(name, value)
    wider = locate(machine.CHECKOUT, tmp_path)
    assert (plain.extras, wider.extras) == ((), (extra,))
    assert plain.folder != wider.folder
