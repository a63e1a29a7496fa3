"""The real launcher and manifest around a tiny package, which installs fast and reports how it was run."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

from tests.plugin import machine

PYPROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "errata-mcp"
version = "0.1.0"
dependencies = ["iniconfig"]
optional-dependencies.dev = ["pluggy"]
scripts.errata = "errata:main"

[tool.hatch.build.targets.wheel]
packages = ["server/errata"]
"""

PACKAGE = """
import importlib.metadata, json, os, sys

def main():
    print(json.dumps({
        "code": "first",
        "arguments": sys.argv[1:],
        "cwd": os.getcwd(),
        "project": os.environ.get("CLAUDE_PROJECT_DIR"),
        "prefix": sys.prefix,
        "packages": {found.name: found.version for found in importlib.metadata.distributions()},
    }))
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


class Miniature:
    def __init__(self, folder):
        self.root = folder / "1.2.3"
        self.data = folder / "data"
        self.project = folder / "양초 가게"
        self.project.mkdir(parents=True)
        self.home = folder / "user"
        self.env = machine.user_env(self.home)
        for name in [".claude-plugin", "launcher"]:
            shutil.copytree(
                machine.CHECKOUT / name, self.root / name, ignore=shutil.ignore_patterns("*cache*")
            )
        files = {
            "pyproject.toml": PYPROJECT,
            "constraints.txt": "iniconfig==2.0.0\npluggy==1.5.0\n",
            "server/errata/__init__.py": PACKAGE,
            "server/errata/__main__.py": "from errata import main\nmain()\n",
        }
        write(self.root, files)

    @contextmanager
    def started(self, **env):
        """The server's process, started from the manifest as the client does it, and killed at the end."""
        variables = {
            "CLAUDE_PLUGIN_ROOT": str(self.root),
            "CLAUDE_PLUGIN_DATA": str(self.data),
            "CLAUDE_PROJECT_DIR": str(self.project),
        }
        server = json.loads((self.root / ".claude-plugin/plugin.json").read_bytes())["mcpServers"]["errata"]
        command = [server["command"], *server["args"]]
        for name, value in variables.items():
            command = [word.replace(f"${{{name}}}", value) for word in command]
        with subprocess.Popen(
            command,
            cwd=self.project,
            env=self.env | variables | {"MCP_TIMEOUT": "560000"} | env | server["env"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)

    def report(self, **env):
        """Start the server, and return what the package says about its process."""
        with self.started(**env) as process:
            output, _ = process.communicate(timeout=300)
        assert output, (self.data / "install.log").read_text(encoding="utf-8")
        return json.loads(output)

    def hold_installs(self):
        """Make `uv pip` wait until the returned file exists, or a minute has passed."""
        gate, uv = self.home / "gate", self.home / "bin/uv"
        uv.unlink()
        uv.write_text(
            f'#!/bin/sh\nn=0\nwhile [ "$1" = pip ] && [ ! -e "{gate}" ] && [ $((n += 1)) -lt 600 ]\n'
            f'do sleep 0.1; done\nexec "{machine.UV}" "$@"\n',
            encoding="utf-8",
        )
        uv.chmod(0o755)
        return gate
