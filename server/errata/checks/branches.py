"""The branch on which each command of a call runs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from errata.checks.action import Subject
from errata.errors import ErrataError
from errata.shell import wrappers
from errata.shell.parser import Command
from errata.store.project import Project, git

_CREATING = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


class WorkTree:
    def __init__(self, project: Project) -> None:
        self.project = project

    def takes_for_file(self, name: str, path: str) -> bool:
        """Whether `git checkout NAME` would restore a file. A branch of that name comes first."""
        if name in self._branches:
            return False
        return os.path.lexists(path) or f"\0{self.project.relative(path)}/" in self._tracked

    @cached_property
    def _branches(self) -> list[str]:
        return self._ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()

    @cached_property
    def _tracked(self) -> str:
        """Each path between a NUL and a slash, so that one search finds a file or a folder."""
        return "\0" + self._ask("ls-files", "-z").replace("\0", "/\0")

    def _ask(self, *arguments: str) -> str:
        try:
            return os.fsdecode(git(self.project.root, *arguments)) if self.project.root else ""
        except ErrataError:
            return ""


def subjects(
    commands: Sequence[Command],
    elsewhere: Callable[[Command], str | None] = lambda command: None,
    is_file: Callable[[str, Command], bool] = lambda name, command: False,
) -> list[Subject]:
    """After `git switch -c fix &&`, a push is no longer on main. Nor is one in another work tree."""
    found: list[Subject] = []
    visited: dict[str | None, list[str | None]] = {}
    for command in commands:
        if not command.words:
            continue
        words, start = wrappers.without_git_options(command.words), elsewhere(command)
        history = visited.setdefault(start, [start])
        plain = replace(command, words=words).text if words != tuple(command.words) else ""
        found.append(Subject(command.text, branch=history[-1], plain=plain))
        branch = _switched_to(words)
        if branch == "-":
            history += history[-2:-1]
        elif branch is not None and not (_may_name_file(words) and is_file(branch, command)):
            history.append(branch)
    return found


def _switched_to(words: Sequence[str]) -> str | None:
    """Empty for a detached head. None if the branch stays, or only the running shell could tell."""
    if tuple(words[:2]) not in (("git", "switch"), ("git", "checkout")):
        return None
    arguments = list(words[2:-1] if words[-1] == "--" else words[2:])
    if created := next((name for flag, name in pairwise(arguments) if flag in _CREATING), None):
        return created
    if {"-d", "--detach"} & {*arguments}:
        return ""
    names = [word for word in arguments if word == "-" or not word.startswith("-")]
    if len(names) != 1 or {"--", "-p", "--patch", "--ours", "--theirs", "HEAD", ".", ""} & {*arguments}:
        return None
    if any(sign in names[0] for sign in "$`*"):
        return None
    return names[0].partition("/")[2] if {"-t", "--track"} & {*arguments} else names[0]


def _may_name_file(words: Sequence[str]) -> bool:
    return words[1] == "checkout" and not {*_CREATING, "-d", "--detach", "-t", "--track", "--"} & {*words}
