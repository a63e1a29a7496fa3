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
CLIENT_VERSION = "2.1.358"
UV = find_uv_bin()

_REAL = dict(os.environ)
_CLIENT = user_cache_path("errata-tests") / f"claude-code-{CLIENT_VERSION}"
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
        "PIP_CACHE_DIR": str(_CLIENT.parent / "pip"),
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


def pinned_client():
    """The path of the pinned Claude Code, which the first caller installs."""
    if shutil.which("npm") is None:
        stop = pytest.fail if _REAL.get("CI") else pytest.skip
        stop("The tests with the real Claude Code need Node.js and npm.")
    _CLIENT.mkdir(parents=True, exist_ok=True)
    executable = _CLIENT / "node_modules/.bin/claude"
    with FileLock(_CLIENT / "lock"):
        if not (_CLIENT / "ready").exists():
            run(
                "npm",
                "install",
                "--prefix",
                _CLIENT,
                f"@anthropic-ai/claude-code@{CLIENT_VERSION}",
                env=_REAL,
            )
            assert CLIENT_VERSION in run(executable, "--version", env=user_env(_CLIENT / "home"))
            (_CLIENT / "ready").touch()
    return executable
