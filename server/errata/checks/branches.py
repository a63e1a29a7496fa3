"""The branch on which each command of a call runs."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from errata.checks.action import Subject
from errata.errors import ErrataError
from errata.lazy import lazy_property
from errata.shell import wrappers
from errata.shell.command import Command
from errata.shell.runners import innermost
from errata.shell.state import with_variables
from errata.store.git import git
from errata.store.project import Project

_CREATING = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_DETACHING = frozenset(("-d", "--detach"))
_TRACKING = frozenset(("-t", "--track"))
_RESTORING = frozenset(("--", "-p", "--patch", "--ours", "--theirs", "HEAD", ".", ""))
_PREVIOUS = "-"
_JOINED = re.compile(r"-[qft]*([bBcC])(.*)|(--[a-z-]+)=(.+)")


class WorkTree:
    """Asks git at most once for its branches, and once for its files."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def takes_for_file(self, name: str, path: str) -> bool:
        """Whether `git checkout NAME` would restore a file. A branch of that name comes first."""
        if name in self._branches:
            return False
        return os.path.lexists(path) or f"\0{self.project.relative(path)}/" in self._tracked

    @lazy_property
    def _branches(self) -> list[str]:
        return self._ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()

    @lazy_property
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
    # For each work tree, by the branch that it starts on: the branches that it has been on.
    visited: dict[str | None, list[str | None]] = {}
    for command in commands:
        if not command.words:
            continue
        start = elsewhere(command)
        branches = visited.setdefault(start, [start])
        found.append(Subject(command.text, branch=branches[-1], plain=_without_git_options(command)))

        running = innermost(command)
        words = wrappers.without_git_options(running.words)
        branch = _switched_to(words, running.variables)
        if branch == _PREVIOUS:
            branches += branches[-2:-1]
        elif branch is not None and not (branch and _may_name_file(words) and is_file(branch, running)):
            branches.append(branch)
    return found


def starts_a_branch_here(arguments: Sequence[str]) -> bool:
    """Whether `git checkout` or `git switch`, so called, only gives the present commit a new name."""
    words = _apart(arguments)
    return not set(words).isdisjoint(_CREATING) and len(_names(words)) == 1 and "--orphan" not in words


def _without_git_options(command: Command) -> str:
    """Empty if it has none."""
    if not wrappers.git_options(command.words):
        return ""
    return replace(command, words=wrappers.without_git_options(command.words)).text


def _switched_to(words: Sequence[str], variables: Mapping[str, str]) -> str | None:
    """Empty for a detached head, or a branch whose name cannot be told. None if it stays."""
    match words:
        case ["gh", "pr", "checkout", *_] | ["gt", "create" | "checkout", *_]:
            return ""
        case ["git", "switch" | "checkout", *arguments, "--"] | ["git", "switch" | "checkout", *arguments]:
            return _named_branch([with_variables(word, variables) for word in _apart(arguments)])
        case ["git", "branch", "-m" | "-M" | "--move", name]:
            return name
        case ["git", "rebase", upstream, name] if not upstream.startswith("-") and not name.startswith("-"):
            return name
    return None


def _apart(arguments: Sequence[str]) -> list[str]:
    """`-qb fix`, `-bfix` and `--create=fix` are each given as the option and its value."""
    words = []
    for word in arguments:
        if joined := _JOINED.fullmatch(word):
            letter, attached, option, value = joined.groups()
            words.append(option or f"-{letter}")
            if attached or option in _CREATING:
                words.append(attached or value)
        else:
            words.append(word)
    return words


def _names(arguments: Sequence[str]) -> list[str]:
    return [word for word in arguments if word == _PREVIOUS or not word.startswith("-")]


def _named_branch(arguments: Sequence[str]) -> str | None:
    for flag, name in pairwise(arguments):
        if flag in _CREATING:
            return name
    if _DETACHING.intersection(arguments):
        return ""
    names = _names(arguments)
    if len(names) != 1 or _RESTORING.intersection(arguments) or "*" in names[0]:
        return None
    if "$" in names[0]:
        return ""
    if _TRACKING.intersection(arguments):
        return names[0].partition("/")[2]
    return names[0]


def _may_name_file(words: Sequence[str]) -> bool:
    only_for_branches = {*_CREATING, *_DETACHING, *_TRACKING, "--"}
    return words[1] == "checkout" and only_for_branches.isdisjoint(_apart(words))
