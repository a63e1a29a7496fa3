"""How a client starts this installation of the server, with none of the shell's variables."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

# Those that say where things are for every project. None is a secret: settings files get shared.
_FOLDERS = ("ERRATA_HOME", "HF_HOME", "HF_HUB_CACHE", "SSL_CERT_FILE", "XDG_CACHE_HOME", "XDG_STATE_HOME")
_AS_TYPED = ("ERRATA_DIR", "ERRATA_MODEL", "ERRATA_QUIET", "HF_HUB_OFFLINE")


def command(env: Mapping[str, str]) -> list[str]:
    # The plugin replaces its environment at each upgrade, and keeps a script that points at the new one.
    if os.name != "nt" and (data := env.get("CLAUDE_PLUGIN_DATA")):
        script = Path(data, "errata")
        if script.is_file() and Path(sys.prefix).resolve().is_relative_to(script.parent.resolve()):
            return [str(script), "serve"]
    # The flags keep PYTHONPATH and the working directory off the import path. -I would hide `pip --user`.
    return [sys.executable, "-E", "-P", "-m", "errata", "serve"]


def environment(env: Mapping[str, str]) -> dict[str, str]:
    found = {name: os.path.abspath(os.path.expanduser(env[name])) for name in _FOLDERS if env.get(name)}
    found |= {name: env[name] for name in _AS_TYPED if env.get(name)}
    if git := shutil.which("git", path=env.get("PATH")):
        system = (
            [rf"{env.get('SYSTEMROOT', 'C:/Windows')}\System32"] if os.name == "nt" else ["/usr/bin", "/bin"]
        )
        found["PATH"] = os.pathsep.join(dict.fromkeys([os.path.dirname(os.path.abspath(git)), *system]))
    return found


def is_temporary() -> bool:
    """Whether this installation lies in a cache, as under `uvx` and `pipx run`."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)
