"""From a word of a shell command to the file that it names."""

import os
import re
import sys
from pathlib import Path

from errata.shell.command import Command
from errata.shell.state import entered

_PROJECT_ROOT = re.compile(r"\$\(\s*git rev-parse --show-toplevel\s*\)|\$\{?CLAUDE_PROJECT_DIR\b\}?")
_EXPANSION = re.compile(r"\$[\w({]")
_EXPANSION_AS_NAME = re.compile(r"(?:^|/)\$(?:\w+|\{.*|\(.*)$")
_WINDOWS_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_GIT_BASH_DRIVE = re.compile(r"^(?:/cygdrive)?/([A-Za-z])(?:[/\\]|$)")


def spelled(word: str, command: Command, cwd: str) -> str | None:
    """The absolute path, links not followed; None if only the running shell could tell."""
    if "\0" in word:
        return None
    named = native(entered(command.folder, word, command.variables))
    # In a transcript from Windows, or under WSL, it is no name in the working directory.
    if _WINDOWS_DRIVE.match(named) and sys.platform != "win32":
        return None
    path = os.path.join(cwd, named)
    *above, below_root = _PROJECT_ROOT.split(path)
    if above:
        path = f"{_root_above(cwd)}{below_root}"
    if "\0" in path or path.startswith("/dev/") or _is_unknown(path, cwd):
        return None
    return path


def native(path: str) -> str:
    """On Windows, the shell is Git Bash, which calls `C:/Users` `/c/Users`."""
    if sys.platform == "win32":
        return _GIT_BASH_DRIVE.sub(lambda found: f"{found[1].upper()}:/", path)
    return path


def _root_above(folder: str) -> str:
    for candidate in (Path(folder), *Path(folder).parents):
        if os.path.exists(candidate / ".git"):
            return str(candidate)
    return folder


def _is_unknown(path: str, cwd: str) -> bool:
    """`$id.tsx` may be a real name, but hardly `$f`, or `$OUT/a` where there is no such folder."""
    if not _EXPANSION.search(path.removeprefix(cwd)):
        return False
    if _EXPANSION_AS_NAME.search(path):
        return not os.path.exists(path)
    return not os.path.exists(os.path.dirname(path))
