"""How a client starts this installation's server and hook, with none of the shell's variables."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from errata import relay
from errata.clients.install.machine import Machine
from errata.settings import Settings

PROJECT = "CLAUDE_PROJECT_DIR"
# Those that say where things are for every project. None is a secret: settings files get shared.
_FOLDERS = ("ERRATA_HOME", "HF_HOME", "HF_HUB_CACHE", "SSL_CERT_FILE", "XDG_CACHE_HOME", "XDG_STATE_HOME")
_AS_TYPED = ("ERRATA_DIR", "ERRATA_MODEL", "ERRATA_QUIET", "HF_HUB_OFFLINE")
# These keep PYTHONPATH and the working directory off the import path. -I would hide `pip --user`.
_ISOLATED = ("-E", "-P")
_HOOK_COMMAND = re.compile(r"errata[/\\]relay\.py|\berrata-relay\b")


def command(env: Mapping[str, str]) -> list[str]:
    if script := _plugin_script(env, "errata"):
        return [script, "serve"]
    return [sys.executable, *_ISOLATED, "-m", "errata", "serve"]


def hook_command(client: str, machine: Machine) -> str:
    """For a shell. Clients take a failure for a denial, so it succeeds even when Errata has been deleted."""
    script = _plugin_script(machine.env, "errata-relay")
    program = [script] if script else [sys.executable, *_ISOLATED, "-SXutf8", relay.__file__]
    words = [*program, client, str(channel_folder(Settings.from_env(machine.env)))]
    if machine.platform == "win32":
        quoted = " ".join("'" + word.replace("'", "''") + "'" for word in words)
        return f"& {quoted}; exit 0"
    complaint = json.dumps({"systemMessage": f"Errata cannot start. Run: errata install {client}"})
    return f"{shlex.join(words)} || echo {shlex.quote(complaint)}"


def is_hook_command(text: str) -> bool:
    return bool(_HOOK_COMMAND.search(text))


def channel_folder(settings: Settings) -> Path:
    """Where running servers tell the hook command how to reach them."""
    return settings.state / "servers"


def environment(env: Mapping[str, str]) -> dict[str, str]:
    found = {name: os.path.abspath(os.path.expanduser(env[name])) for name in _FOLDERS if env.get(name)}
    found |= {name: env[name] for name in _AS_TYPED if env.get(name)}
    if git := shutil.which("git", path=env.get("PATH")):
        folders = [os.path.dirname(os.path.abspath(git))]
        if os.name == "nt":
            folders.append(rf"{env.get('SYSTEMROOT', 'C:/Windows')}\System32")
        else:
            folders += ("/usr/bin", "/bin")
        found["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    return found


def is_temporary() -> bool:
    """Whether this installation lies in a cache, as under `uvx` and `pipx run`."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def _plugin_script(env: Mapping[str, str], name: str) -> str:
    """The plugin replaces its environment at each upgrade, and keeps scripts that point at the new one."""
    if os.name == "nt" or not (data := env.get("CLAUDE_PLUGIN_DATA")):
        return ""
    script = Path(data, name)
    is_ours = script.is_file() and Path(sys.prefix).resolve().is_relative_to(script.parent.resolve())
    return str(script) if is_ours else ""
