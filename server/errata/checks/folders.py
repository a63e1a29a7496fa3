"""In which folders a check on commands holds: those of its package, and those that `cwd` names."""

from errata.checks.action import Action, Invocation
from errata.checks.check import Check
from errata.records import globs
from errata.shell import wrappers
from errata.shell.command import Command

_ROOT = (".", "./", "/")


def runs_in(cwd: tuple[str, ...], check: Check, action: Action, command: Command) -> bool:
    if not (cwd or check.base.below):
        return True
    path = action.surroundings.path_of(wrappers.git_folder(command.words), command)
    folder = path and check.base.inner(path)
    if not folder:
        return False
    left_out = [glob[1:] for glob in cwd if glob.startswith("!")]
    wanted = [glob for glob in cwd if not glob.startswith("!")] or ["**"]
    if any(_names(glob, folder) for glob in left_out):
        return False
    return any(_names(glob, folder) for glob in wanted)


def is_git_elsewhere(invocation: Invocation, action: Action) -> bool:
    """Whether git runs in a repository that holds none of the project's files, such as a scratch one."""
    if not invocation.git_verb:
        return False
    command, around = invocation.layers[-1].command, action.surroundings
    folder = wrappers.git_folder(command.words)
    return around.is_outside(folder, command) and not around.holds_project(folder, command)


def _names(glob: str, folder: str) -> bool:
    """Unlike in `paths`, `.` is the root alone, and `web/**` includes `web` itself."""
    if glob in ("**", "./**", "/**"):
        return True
    if glob in _ROOT or folder == ".":
        return glob in _ROOT and folder == "."
    if glob.endswith("/**"):
        glob = "/" + glob.removesuffix("/**").removeprefix("./")
    return globs.matches([glob.rstrip("/")], folder)
