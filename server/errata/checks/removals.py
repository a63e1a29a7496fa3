"""Which of some files a command would take away or overwrite, also as part of a folder or through git."""

import fnmatch
import os
import re
from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from errata.checks.calls import Call
from errata.errors import ErrataError
from errata.shell import wrappers
from errata.shell.command import Command
from errata.shell.find import Find
from errata.shell.writers import LEAVES_FILES, Locate
from errata.store.git import fields, git
from errata.store.project import Project

_REMOVERS = ("rm", "unlink", "rmdir", "trash", "shred", "truncate", "del", "Remove-Item")
_MOVERS = ("mv", "Move-Item", "Rename-Item")
_OVERWRITERS = ("cp", "ln", "install", "rsync")
_MOST_OPERANDS = 200
_WILDCARD = re.compile(r"[*?[{]")
_EXCLUDING = re.compile(r"^:(?:[!^]|\(exclude\))")
_BRACES = re.compile(r"\{[^{}]*\}")


def among(files: Collection[str], command: Command, call: Call, project: Project) -> list[str]:
    """`files` are real paths."""
    if not command.words:
        return []
    name, *arguments = wrappers.without_git_options(command.words)
    folder = wrappers.git_folder(command.words)

    def locate(word: str) -> str | None:
        return call.locate(word if folder == "." else os.path.join(folder, word), command)

    if name == "git" and arguments:
        return _by_git(files, arguments[0], arguments[1:], locate, project)
    if name == "find":
        return _by_find(files, Find(command.words), locate)
    return _by_program(files, name, _operands(arguments), locate)


def _by_program(files: Collection[str], name: str, operands: Sequence[str], locate: Locate) -> list[str]:
    reached = partial(_reached, files, locate)
    if name in _REMOVERS:
        return reached(operands)
    if name in _MOVERS:
        return reached(operands[:-1]) + reached(operands[-1:], with_contents=False)
    if name in _OVERWRITERS:
        return reached(operands[-1:], with_contents=False)
    if name == "chmod":
        return reached(operands, with_contents=False)
    return []


def _by_find(files: Collection[str], find: Find, locate: Locate) -> list[str]:
    if not find.removes_files:
        return []
    found = []
    for start in find.starts:
        depth = len(Path(locate(start) or "").parts)
        for file in _reached(files, locate, [start]):
            if find.removes(start, Path(*Path(file).parts[depth:])):
                found.append(file)
    return found


def _by_git(
    files: Collection[str], verb: str, arguments: Sequence[str], locate: Locate, project: Project
) -> list[str]:
    flags, operands = _flags(arguments), _operands(arguments)
    if flags & LEAVES_FILES:
        return []
    match verb:
        case "rm":
            return _in_pathspecs(files, operands, locate, project)
        case "mv":
            return _by_program(files, verb, operands, locate)
        case "clean":
            excluded = _values(arguments, "-e", "--exclude")
            paths = [word for word in operands if word not in excluded] or ["."]
            question = ["ls-files", "--others", *(f"--exclude={glob}" for glob in excluded)]
            if "-X" in flags:
                question.append("--ignored")
            if "-x" not in flags:
                question.append("--exclude-standard")
            return _listed_by_git(_in_pathspecs(files, paths, locate, project), project, question)
        case "reset" if "--hard" in flags:
            return _differing(list(files), project, operands[:1] or ["HEAD"])
        case "restore" if flags & {"--worktree", "-W"} or not flags & {"--staged", "-S"}:
            source = _values(arguments, "-s", "--source")[:1]
            return _restored(files, source, operands, locate, project)
        case "checkout" if operands:
            is_path = arguments[0] == "--" or os.path.exists(locate(operands[0]) or "")
            return _restored(files, [] if is_path else operands[:1], operands, locate, project)
    return []


def _restored(
    files: Collection[str], source: Sequence[str], paths: Sequence[str], locate: Locate, project: Project
) -> list[str]:
    """`git checkout -- .` is common, and mostly leaves the rules as they are."""
    aimed = [path for path in paths if project.is_record(f"{locate(path)}{os.sep}")]
    if reached := _reached(files, locate, aimed):
        return reached
    return _differing(_in_pathspecs(files, paths, locate, project), project, source)


def _in_pathspecs(
    files: Collection[str], words: Sequence[str], locate: Locate, project: Project
) -> list[str]:
    """To git, a wildcard crosses folders and takes hidden names, `:/` is the root, and `:!` leaves out."""
    taken: set[str] = set()
    left_out: set[str] = set()
    for word in words:
        plain = _EXCLUDING.sub("", word)
        path = locate(f"{project.root}{plain[1:]}" if plain.startswith(":/") else plain)
        if path:
            matched = (
                file for file in files if Path(file).is_relative_to(path) or fnmatch.fnmatch(file, path)
            )
            (taken if plain == word else left_out).update(matched)
    return sorted(taken - left_out)


def _differing(files: Sequence[str], project: Project, source: Sequence[str]) -> list[str]:
    """Those that are not as they are in the source: a commit, or without one, the index."""
    question = ["diff", "--name-only", "--no-renames", "--diff-filter=AM", "--end-of-options", *source]
    return _listed_by_git(files, project, question)


def _listed_by_git(files: Sequence[str], project: Project, question: Sequence[str]) -> list[str]:
    folders = list(filter(None, map(project.relative, {os.path.dirname(file) for file in files})))
    if not (folders and project.root and project.git_dir):
        return []
    try:
        listed = git(project.root, question[0], "-z", *question[1:], "--", *folders)
    except ErrataError:
        # The command will fail as the question did.
        return []
    paths = {str(project.root / name) for name in fields(listed)}
    return [file for file in files if file in paths]


def _reached(
    files: Collection[str], locate: Locate, words: Sequence[str], *, with_contents: bool = True
) -> list[str]:
    found: list[str] = []
    for path in filter(None, map(locate, words)):
        # Most files are ruled out by one comparison.
        start = _WILDCARD.split(path)[0]
        found += (file for file in files if file.startswith(start) and _reaches(path, file, with_contents))
    return found


def _reaches(pattern: str, file: str, with_contents: bool) -> bool:
    """As in the shell, a wildcard stays within one name and passes over hidden ones."""
    wanted, parts = Path(pattern).parts, Path(file).parts
    if len(wanted) > len(parts) or (len(wanted) < len(parts) and not with_contents):
        return False
    return all(map(_fits, wanted, parts))


def _fits(glob: str, name: str) -> bool:
    is_visible = glob.startswith(".") or not name.startswith(".")
    return glob == name or (is_visible and fnmatch.fnmatch(name, _BRACES.sub("*", glob)))


def _operands(arguments: Sequence[str]) -> list[str]:
    return [word for word in arguments[:_MOST_OPERANDS] if not word.startswith("-")]


def _flags(arguments: Sequence[str]) -> set[str]:
    """`-fd` is given as `-f` and `-d`."""
    flags = set()
    for word in arguments:
        if word.startswith("--"):
            flags.add(word)
        elif word.startswith("-") and word[1:].isalpha():
            flags.update(f"-{letter}" for letter in word[1:])
    return flags


def _values(arguments: Sequence[str], short: str, long: str) -> list[str]:
    values = []
    for before, word in pairwise(["", *arguments]):
        if before in (short, long):
            values.append(word)
        elif word.startswith(f"{long}="):
            values.append(word.partition("=")[2])
    return values
