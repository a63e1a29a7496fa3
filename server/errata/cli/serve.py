import contextlib
import ctypes
import importlib
import os
import sys

from errata import telemetry
from errata.memory import Memory
from errata.settings import Settings

_SECONDS_TO_SEND = 1.5
# Beside a busy thread, each system call of another costs this long a wait. Python's default is 0.005.
_SWITCH_INTERVAL = 0.0002
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def run() -> None:
    """Run the MCP server on standard input and output."""
    from errata.server.channel import Channel
    from errata.server.protocol import Server

    if sys.platform == "win32":
        _import_native_libraries()
    elif sys.platform == "linux":
        _keep_the_heap_small()
    sys.setswitchinterval(_SWITCH_INTERVAL)
    with contextlib.suppress(KeyboardInterrupt):
        memory = Memory()
        server = Server(memory)
        with Channel(server.hooks, memory.project):
            server.run()
        if server.mirror:
            server.mirror.close(_SECONDS_TO_SEND)
        telemetry.flush(_SECONDS_TO_SEND)
    # A download may hang in a thread that nothing can stop. Every write is whole or absent, so just leave.
    os._exit(0)


def _import_native_libraries() -> None:
    """On Windows, loading one while a thread waits on standard input has been reported to hang."""
    for_the_library = ("psycopg", "qdrant_client") if Settings.from_env().library else ()
    for name in (
        "numpy",
        "tokenizers",
        "model2vec",
        "onnxruntime",
        "regex",
        "tree_sitter_bash",
        *for_the_library,
    ):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)


def _keep_the_heap_small() -> None:
    """glibc gives each thread a heap of its own, and keeps what loading a model left free in it."""
    with contextlib.suppress(AttributeError, OSError):
        tune = ctypes.CDLL(None).mallopt
        tune(_M_ARENA_MAX, 1)
        tune(_M_MMAP_THRESHOLD, 2**20)
