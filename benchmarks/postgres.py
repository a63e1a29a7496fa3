"""A PostgreSQL server of our own, with pgvector, on loopback. The tests use it too."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psycopg

PROGRAMS = os.environ.get("POSTGRES_BIN", "")
HOW_TO_INSTALL = (
    "run `micromamba create -p DIR -c conda-forge postgresql pgvector`, and set POSTGRES_BIN=DIR/bin"
)
PASSWORD = "only-for-loopback"
# PostgreSQL refuses to run as root.
_USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


@dataclass(frozen=True)
class Server:
    folder: Path
    port: int

    def url(self, database: str = "postgres", user: str = "owner") -> str:
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement: str, database: str = "postgres") -> None:
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement.encode())

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        options += " -c shared_buffers=512MB -c maintenance_work_mem=1GB"
        self.run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options)

    def stop(self) -> None:
        self.run("pg_ctl", "stop", "--wait", "-D", "data", "--mode", "immediate")

    def run(self, program: str, *arguments: str) -> None:
        command = [Path(PROGRAMS, program), *arguments]
        subprocess.run(
            command, cwd=self.folder, user=_USER, check=True, stdout=subprocess.DEVNULL, env={"LC_ALL": "C"}
        )


def is_installed() -> bool:
    return bool(PROGRAMS)


@contextlib.contextmanager
def running() -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="errata-postgres-") as name, socket.socket() as probe:
        folder = Path(name)
        if _USER:
            shutil.chown(folder, _USER)
        probe.bind(("127.0.0.1", 0))
        server = Server(folder, probe.getsockname()[1])
        probe.close()
        (folder / "password").write_text(PASSWORD, encoding="utf-8")
        server.run(
            "initdb",
            "-D",
            "data",
            "-U",
            "owner",
            "--pwfile",
            "password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-sync",
        )
        server.start()
        try:
            yield server
        finally:
            with contextlib.suppress(subprocess.CalledProcessError):
                server.stop()
