"""Answers the events that the hook command, `relay.py`, hands to this server.

A note that only this user can read holds the address and two secrets. The command knocks with one, the
server answers with the other, and only then is the event sent.
"""

import contextlib
import json
import os
import secrets
import socket
import sys
import tempfile
import threading
import time
from pathlib import Path

from errata import relay
from errata.clients.install import launch
from errata.clients.registry import CLIENTS
from errata.errors import ErrataError
from errata.hooks import command
from errata.hooks.runner import Hooks
from errata.store.project import Project

# For macOS, which allows the least.
_LONGEST_ADDRESS = 100
_SECONDS_TO_SEND = 5.0
_TEMPORARY = "errata-channel-"


class Channel:
    def __init__(self, hooks: Hooks, project: Project) -> None:
        self._hooks = hooks
        self._project = project
        self._variables = command.deciding(os.environ)
        self._knock, self._password = secrets.token_hex(16).encode(), secrets.token_hex(16).encode()
        # The command tries the newest first.
        self._note = launch.channel_folder(project.settings) / f"{int(time.time())}-{os.getpid()}.note"
        self._held: int | None = None

    def __enter__(self) -> None:
        """Where that fails, as in a read-only home, the command answers by itself."""
        folder, root = self._note.parent, self._project.root or self._project.settings.start
        with contextlib.suppress(OSError):
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            _remove_the_dead(folder)
            listener, address = _listen(self._note.with_suffix(""))
            self._held = os.open(self._note, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            _hold(self._held, wait=True)
            fields = [relay.installation(), bytes(root), address, self._knock, self._password]
            os.write(self._held, b"\0".join(fields))
            threading.Thread(target=self._accept, args=[listener], name="errata-channel", daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        if self._held is not None:
            os.close(self._held)
            with contextlib.suppress(OSError, IndexError):
                _remove(self._note)

    def _accept(self, listener: socket.socket) -> None:
        with listener, contextlib.suppress(OSError):
            while True:
                connection, _ = listener.accept()
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        """Hanging up without an answer leaves the event to another server, or to the command."""
        with (
            connection,
            contextlib.suppress(OSError, ValueError, ErrataError),
            connection.makefile("rb") as sent,
        ):
            connection.settimeout(_SECONDS_TO_SEND)
            if not secrets.compare_digest(sent.read(len(self._knock)), self._knock):
                return
            connection.sendall(self._password)
            header, _, event = sent.read().partition(b"\0\0")
            client, folder, *variables = os.fsdecode(header).split("\0")
            if self._would_agree(client, Path(folder), dict(each.split("=", 1) for each in variables)):
                answer = self._hooks.answer(command.read_event(event.decode(errors="replace"), client))
                connection.sendall(f"{json.dumps(answer)}\n".encode())

    def _would_agree(self, client: str, folder: Path, variables: dict[str, str]) -> bool:
        """Whether the command, answering by itself, would have this server's project and settings."""
        if client not in CLIENTS or Project.find(self._project.settings, folder).root != self._project.root:
            return False
        return command.deciding(variables | command.server_variables(CLIENTS[client])) == self._variables


def _listen(file: Path) -> tuple[socket.socket, bytes]:
    if not hasattr(socket, "AF_UNIX"):
        listener = socket.create_server(("127.0.0.1", 0))
        return listener, b"%d" % listener.getsockname()[1]
    if len(bytes(file)) > _LONGEST_ADDRESS:
        file = Path(tempfile.mkdtemp(prefix=_TEMPORARY, dir="/tmp"), "socket")
    listener = socket.create_server(str(file), family=socket.AF_UNIX)
    file.chmod(0o600)
    return listener, bytes(file)


def _hold(note: int, *, wait: bool) -> None:
    """A lock that ends with its process. Windows needs none: it lets nobody delete a file that is open."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(note, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_the_dead(folder: Path) -> None:
    """A server that is killed leaves its note behind."""
    for note in folder.glob("*.note"):
        with contextlib.suppress(OSError, IndexError):
            with note.open("rb") as file:
                _hold(file.fileno(), wait=False)
                # Its server locks it before writing.
                is_abandoned = bool(file.read(1))
            if is_abandoned:
                _remove(note)


def _remove(note: Path) -> None:
    file = Path(os.fsdecode(note.read_bytes().split(b"\0")[2]))
    note.unlink()
    if file.is_absolute():
        file.unlink(missing_ok=True)
    if file.parent.name.startswith(_TEMPORARY):
        file.parent.rmdir()
