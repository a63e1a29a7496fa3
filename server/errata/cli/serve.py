import contextlib
import importlib
import os
import sys

from errata.memory import Memory


def run() -> None:
    """Run the MCP server on standard input and output."""
    from errata.agent.server import Server

    if sys.platform == "win32":
        _import_native_libraries()
    with contextlib.suppress(KeyboardInterrupt):
        Server(Memory()).run()
    # A download may hang in a thread that nothing can stop. Every write is whole or absent, so just leave.
    os._exit(0)


def _import_native_libraries() -> None:
    """On Windows, loading one while a thread waits on standard input has been reported to hang."""
    for name in ("numpy", "tokenizers", "model2vec", "onnxruntime"):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
