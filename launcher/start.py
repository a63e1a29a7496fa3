"""Runs `errata serve`, after installing it if need be."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from launcher import RECONNECT, install, standby
from launcher.environment import Environment


def serve(environment: Environment, project: Path) -> None:
    try:
        if not environment.is_ready() and not _install_in_time(environment):
            return
        environment.marker.touch()
        _write_commands(environment)
        os.chdir(project)
        _become([*environment.errata, "serve"])
    except OSError as error:
        line = f"Errata could not start ({error}). Fix that, then run {RECONNECT}"
        standby.serve(lambda: line)


def _install_in_time(environment: Environment) -> bool:
    """Install. When that is slow or fails, stand in for the server to the end of the connection."""
    installer = install.begin(environment)
    installer.join(_patience())
    if environment.is_ready():
        return True

    def status() -> str:
        if installer.is_alive():
            return f"Errata is still installing, and is off until then. Its log is {environment.log}"
        if environment.is_ready():
            return f"Errata is installed. To connect it, run {RECONNECT}"
        return f"Errata could not be installed: see {environment.log}. To try again, run {RECONNECT}"

    standby.serve(status)
    return False


def _patience() -> float:
    """Half of the seconds that the client allows for a start; the server's own imports need the rest."""
    limit = os.environ.get("MCP_TIMEOUT", "")
    return (int(limit) if limit.isdecimal() else 30_000) / 2000


def _write_commands(environment: Environment) -> None:
    """Give skills, people and other clients' hooks paths that are the same after an upgrade."""
    # By this variable the command line finds the scripts, and names them in what it suggests.
    variable = f"export CLAUDE_PLUGIN_DATA={shlex.quote(str(environment.data))}"
    for name, words in (("errata", environment.errata), ("errata-relay", environment.relay)):
        command = environment.data / name
        script = f'#!/bin/sh\n{variable}\nexec {shlex.join(words)} "$@"\n'.encode()
        if not command.exists() or command.read_bytes() != script:
            draft = command.with_suffix(f".{os.getpid()}")
            draft.write_bytes(script)
            draft.chmod(0o755)
            draft.replace(command)


def _become(command: list[str]) -> None:
    if sys.platform == "win32":
        # There, exec ends this process, which the client takes for the server's death.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
