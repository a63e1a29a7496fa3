"""What the tests take from the real machine. It is read on import, before HOME becomes a scratch folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

CHECKOUT = Path(__file__).parents[2]
UV = find_uv_bin()

_REAL = dict(os.environ)
_CACHE = user_cache_path("errata-tests")
_NPM_PACKAGES = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.3"),
    "copilot": ("@github/copilot", "1.0.102"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "mcpb": ("@anthropic-ai/mcpb", "2.1.2"),
    "mcp-inspector-cli": ("@modelcontextprotocol/inspector-cli", "1.0.5"),
}
_NETWORK = ("SSL_", "UV_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


def run(*command, **options):
    """The standard output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, timeout=300, **options)
    assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


_UV_CACHE = run(UV, "cache", "dir", "--color", "never").strip()


def user_env(home):
    """The whole environment of a user who has uv, Python and git, and no `errata` on the PATH."""
    programs = home / "bin"
    if not programs.exists():
        programs.mkdir(parents=True)
        (programs / "uv").symlink_to(UV)
        (programs / "python3").symlink_to(Path(sys.executable).resolve())
        (programs / "git").symlink_to(shutil.which("git"))
    return {
        **{name: value for name, value in _REAL.items() if name.upper().startswith(_NETWORK)},
        "NO_PROXY": "127.0.0.1",
        "PATH": os.pathsep.join([str(programs), os.defpath]),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "UV_CACHE_DIR": _UV_CACHE,
        "UV_PYTHON_DOWNLOADS": "never",
        "ERRATA_MODEL": "none",
    }


def pip_env(home):
    """For a tool that installs with pip: the machine's mirror and cache, and our pins."""
    return {
        **user_env(home),
        **{name: value for name, value in _REAL.items() if name.startswith("PIP_")},
        "PIP_CACHE_DIR": str(_CACHE / "pip"),
        "PIP_CONSTRAINT": (CHECKOUT / "constraints.txt").as_uri(),
        "PIP_NO_COMPILE": "0",  # pip reads this one backwards.
    }


def copy_checkout(target):
    """What a clone would hold if everything were committed."""
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT, env=_REAL
    )
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, target / name)
    return target


def node_env(home):
    """For the programs from npm that are scripts."""
    env = user_env(home)
    if not (home / "bin/node").exists():
        (home / "bin/node").symlink_to(shutil.which("node"))
    return env


def pinned(program):
    """The path of a program from npm, in its pinned version, which the first caller installs."""
    package, version = _NPM_PACKAGES[program]
    if shutil.which("npm") is None:
        stop = pytest.fail if _REAL.get("NO_SKIPPING") else pytest.skip
        stop(f"The tests with {package} need Node.js and npm.")
    folder = _CACHE / f"{package.partition('/')[2]}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    executable = folder / "node_modules/.bin" / program
    with FileLock(folder / "lock"):
        if not (folder / "ready").exists():
            run("npm", "install", "--no-audit", "--prefix", folder, f"{package}@{version}", env=_REAL)
            # npm says nothing when it could not fetch this platform's binary.
            run(executable, "--help", env=node_env(folder / "home"))
            (folder / "ready").touch()
    return executable


def pinned_client():
    return pinned("claude")
