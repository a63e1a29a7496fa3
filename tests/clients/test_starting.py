"""Each configuration is started as its client would, by a client that shares no code with the server."""

import json
import shlex
import sys

import pytest

from errata import __version__
from errata.clients.install.machine import Machine
from errata.clients.registry import CLIENTS
from errata.tools import TOOLS
from tests.conftest import write
from tests.plugin import machine


@pytest.fixture
def inspect(home):
    """The MCP Inspector's answer from a server, which starts outside the project and without the shell."""
    inspector = machine.pinned("mcp-inspector-cli")

    def ask(server, method, *options, placeholders=None):
        text = json.dumps({"mcpServers": {"errata": server}})
        for name, value in (placeholders or {}).items():
            text = text.replace(f"${{{name}}}", json.dumps(str(value))[1:-1])
        server = json.loads(text)["mcpServers"]["errata"]
        # Through `env`, since the Inspector would look for its own Node.js on the server's PATH.
        variables = [f"{name}={value}" for name, value in server["env"].items()]
        start = write(
            home / "start",
            f"#!/bin/sh\nexec {shlex.join(['env', *variables, server['command'], *server['args']])}\n",
        )
        start.chmod(0o755)
        # It reads its version from the parent of the working directory.
        folder = inspector.resolve().parent
        return json.loads(
            machine.run(
                inspector,
                "--cli",
                start,
                "--method",
                method,
                *options,
                cwd=folder,
                env=machine.node_env(home),
            )
        )

    return ask


def installed(errata, client):
    errata("install", client)
    file = CLIENTS[client].settings_file(Machine.this())
    return json.loads(file.read_bytes())["mcpServers"]["errata"]


@pytest.mark.parametrize("client", ["cursor", "windsurf", "claude-desktop"])
def test_a_written_configuration_lists_the_tools(errata, inspect, client):
    listed = inspect(installed(errata, client), "tools/list")
    assert [tool["name"] for tool in listed["tools"]] == [*TOOLS, "hook"]


def test_cursors_placeholder_leads_the_server_to_the_project(errata, inspect, project):
    write(project / ".errata/rules/tone.md", "No exclamation marks.")
    server, known = installed(errata, "cursor"), {"workspaceFolder": project}
    search = ("--tool-name", "search", "--tool-arg", "keyword=exclamation", "limit=1")
    assert "[tone]" in inspect(server, "tools/call", *search, placeholders=known)["content"][0]["text"]


def test_the_bundle_is_valid_and_starts_from_an_unpacked_copy(inspect, home, project, tmp_path):
    mcpb, env = machine.pinned("mcpb"), machine.node_env(home)
    bundle, folder = tmp_path / "errata.mcpb", tmp_path / "Claude Extensions/errata"
    machine.run(sys.executable, machine.CHECKOUT / "mcpb/build.py", bundle, env=env)
    machine.run(mcpb, "unpack", bundle, folder, env=env)
    assert "validation passes" in machine.run(mcpb, "validate", folder / "manifest.json", env=env)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert manifest["version"] == __version__
    # The host installs first, which on a cold cache outlasts the Inspector's patience.
    machine.run("uv", "sync", cwd=folder, env=env)
    pins = (machine.CHECKOUT / "constraints.txt").read_text(encoding="utf-8").split()
    installed = machine.run("uv", "pip", "freeze", cwd=folder, env=env).splitlines()
    assert [line for line in installed if line not in pins and not line.startswith("errata-mcp")] == []

    server, unset = manifest["server"]["mcp_config"], {"__dirname": folder}
    assert "# Record a correction" in str(
        inspect(server, "prompts/get", "--prompt-name", "log", placeholders=unset)
    )
    write(project / ".errata/rules/tone.md", "No exclamation marks.")
    chosen = unset | {"user_config.project": project}
    assert "[tone]" in str(
        inspect(server, "resources/read", "--uri", "errata://briefing", placeholders=chosen)
    )
