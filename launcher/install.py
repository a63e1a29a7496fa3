"""Builds an environment, in a process that outlives the client."""

import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from launcher.environment import Environment

DAY = 24 * 60 * 60
KEEP_UNUSED = 14 * DAY

# These describe the user's project, as do those that plugin.json blanks. Mirrors, proxies and certificates
# describe the machine, and stay.
PROJECT_VARIABLES = (
    "PYTHONHOME",
    "PYTHONPATH",
    "UV_EXCLUDE",
    "UV_EXCLUDE_NEWER",
    "UV_PROJECT",
    "UV_PYTHON",
    "UV_REQUIRE_HASHES",
    "UV_SYSTEM_PYTHON",
    "UV_WORKING_DIR",
    "VIRTUAL_ENV",
)


def begin(environment: Environment) -> threading.Thread:
    """Start the installer. The thread ends when the installer does, however that happens."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    environment.data.mkdir(parents=True, exist_ok=True)
    with environment.log.open("ab") as log:
        installer = subprocess.Popen(
            [sys.executable, "-BES", "-m", "launcher", "install"],
            cwd=environment.plugin,
            env={name: value for name, value in os.environ.items() if name not in PROJECT_VARIABLES},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )
    # The installer forks, so the end of its output tells what its exit cannot.
    watcher = threading.Thread(target=installer.communicate, daemon=True)
    watcher.start()
    return watcher


def run(environment: Environment) -> None:
    """Be the installer. Standard error is the log."""
    # An orphan is out of reach of a client that kills the server's whole process tree.
    if sys.platform != "win32" and os.fork():
        return
    with _locked(environment.data / "install.lock"):
        if not environment.is_ready():
            _build(environment)
            _remove_unused(environment)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    # SQLite has the standard library's only portable lock that dies with its holder.
    with closing(sqlite3.connect(path, timeout=DAY)) as database:
        database.execute("BEGIN EXCLUSIVE")
        yield


def _build(environment: Environment) -> None:
    print(f"\n{time.ctime()}: installing {environment.plugin}", file=sys.stderr, flush=True)
    if environment.folder.exists():
        shutil.rmtree(environment.folder)
    commands = [
        ["uv", "venv", "--no-project", "--python", sys.executable, str(environment.folder)],
        # Relative paths, since uv splits --constraint at spaces. Without --reinstall-package it would
        # reuse the wheel that it last built from this folder, whatever has changed in the code.
        [
            *("uv", "pip", "install", "--python", str(environment.python)),
            *("--constraint", "constraints.txt", "--reinstall-package", "errata-mcp"),
            f".[{','.join(environment.extras)}]" if environment.extras else ".",
        ],
    ]
    for command in commands:
        if subprocess.call(command, stdout=sys.stderr):
            sys.exit(1)
    environment.marker.touch()


def _remove_unused(environment: Environment) -> None:
    for marker in environment.folder.parent.glob(f"*/{environment.marker.name}"):
        if time.time() - marker.stat().st_mtime > KEEP_UNUSED:
            marker.unlink()
            shutil.rmtree(marker.parent, ignore_errors=True)
