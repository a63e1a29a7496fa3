"""A call as an action, in the work tree in which it is made."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from errata.budget import Budget
from errata.checks import branches, gitstate
from errata.checks.action import Action, History, Invocation, Subject, Surroundings
from errata.checks.calls import Call
from errata.checks.changes import Change, text_at, text_of
from errata.lazy import lazy_property
from errata.shell import parser, wrappers
from errata.shell.command import Command
from errata.shell.looking import only_looks
from errata.shell.runners import behind_runners, innermost
from errata.shell.state import entered
from errata.store.project import Project

_MOST_EARLIER_FILES = 50
_MAKING_A_WORK_TREE = (("git", "worktree"), ("git", "clone"), ("git", "init"))


def action_of(call: Call, project: Project, history: History | None = None) -> Action:
    return OnDisk(call, project, history).action(project.branch())


def imagined(script: str, budget: Budget) -> Action:
    """A shell call that starts at the root of an empty project, as in a check's examples."""
    commands = [command for command in parser.commands(script, budget) if command.words]
    invocations = list(map(_invocation, commands, branches.subjects(commands)))
    return Action(script=script, commands=invocations, surroundings=_AtTheRoot())


class _AtTheRoot(Surroundings):
    def path_of(self, word: str, command: Command) -> str | None:
        path = posixpath.normpath(entered(command.folder, word, command.variables).replace("\\", "/"))
        return None if path.partition("/")[0] in ("", "..") else path

    def holds_project(self, word: str, command: Command) -> bool:
        path = posixpath.normpath(entered(command.folder, word, command.variables))
        return set(path.split("/")) <= {"", ".", ".."}


class OfCall(Surroundings):
    """What the call itself tells, with no look at git."""

    def __init__(self, call: Call, project: Project, history: History | None) -> None:
        self.call, self.project, self.history = call, project, history

    def action(self, branch: str) -> Action:
        call = self.call
        running = [pair for pair in zip(call.commands, call.touched, strict=True) if pair[0].words]
        subjects = branches.subjects(call.commands, self.branch_of, self.is_file)
        commands = [
            _invocation(command, subject, list(filter(None, map(self.judged_path, files))))
            for (command, files), subject in zip(running, subjects, strict=True)
        ]
        return Action(
            branch,
            call.script,
            commands,
            list(self._changes()),
            call.tool,
            folder=self.project.relative(call.cwd) if call.tool else ".",
            history=self.history,
            surroundings=self,
        )

    def path_of(self, word: str, command: Command) -> str | None:
        file = self.call.locate(word, command)
        return file and self.project_of(file).relative(file)

    def is_outside(self, word: str, command: Command) -> bool:
        return bool(self.project.root and self.call.locate(word, command) and not self.path_of(word, command))

    def holds_project(self, word: str, command: Command) -> bool:
        folder, root = self.call.locate(word, command), self.project.root
        return bool(folder and root and root.is_relative_to(folder))

    def text_of(self, word: str, command: Command) -> str | None:
        file = self.call.locate(word, command)
        if not file or file in self.call.unknown:
            return None
        # A program that is given its name first may write it.
        earlier = takewhile(lambda other: other.nodes != command.nodes, self.call.commands)
        if any(word in other.words and not only_looks(other) for other in earlier):
            return None
        return self.call.text(file)

    def judged_path(self, file: str) -> str | None:
        """Records are left out: a check's own examples would break it."""
        project = self.project_of(file)
        return None if project.is_record(file) else project.relative(file)

    def project_of(self, file: str) -> Project:
        """The work tree of this repository that holds the file."""
        return self.project

    def branch_of(self, command: Command) -> str | None:
        """If the command runs in another work tree."""
        return None

    def is_file(self, name: str, command: Command) -> bool:
        """Whether `git checkout NAME` restores a file."""
        return "." in os.path.basename(name)

    def _changes(self) -> Iterator[Change]:
        for file, change in self.call.writes.items():
            path = self.judged_path(file)
            source = self.judged_path(change.moved_from) if change.moved_from else None
            holder = self.project_of(file)
            branch = None if holder is self.project else holder.branch()
            if path and change.moved_from and not source:
                # A file that is moved in from outside is new, and one that is moved out is deleted.
                yield Change(path, None, change.after, branch=branch)
            elif path:
                yield Change(path, change.before, change.after, source or "", branch=branch)
            elif source:
                yield Change(source, change.before, None)


class OnDisk(OfCall):
    """git is asked only when a check needs its answer, and once."""

    def __init__(self, call: Call, project: Project, history: History | None) -> None:
        super().__init__(call, project, history)
        self._trees: dict[str, branches.WorkTree] = {}
        self._listed: dict[tuple[Path, object], list[str]] = {}

    def uncommitted(self, command: Command) -> Sequence[str]:
        return self._paths(command, gitstate.uncommitted)

    def committed(self, command: Command, *, last_only: bool = False) -> Sequence[str]:
        return self._paths(command, gitstate.in_last_commit if last_only else gitstate.on_branch)

    def earlier_changes(self) -> Sequence[Change]:
        return self._earlier

    def project_of(self, file: str) -> Project:
        if self._is_in_this_tree(file):
            return self.project
        found = self._tree_at(file if os.path.isdir(file) else os.path.dirname(file)).project
        if found.root != self.project.root and found.git_dir and found.repository == self.project.repository:
            return found
        return self.project

    def branch_of(self, command: Command) -> str | None:
        if not any(layer.words[0] in ("git", "gh") for layer in (command, *behind_runners(command))):
            return None
        if self._makes_a_work_tree and not self._folder_of(command):
            return ""
        other = self._tree_of(command).project
        return other.branch() if other.git_dir and other.root != self.project.root else None

    def is_file(self, name: str, command: Command) -> bool:
        path = self.call.locate(os.path.join(wrappers.git_folder(command.words), name), command)
        return path is not None and self._tree_of(command).takes_for_file(name, path)

    @lazy_property
    def _makes_a_work_tree(self) -> bool:
        """Of a folder that is not there yet, the branch cannot be told."""
        running = (wrappers.without_git_options(innermost(each).words) for each in self.call.commands)
        return any(words[:2] in _MAKING_A_WORK_TREE for words in running)

    @lazy_property
    def _earlier(self) -> list[Change]:
        root = self.project.root
        if not (root and self.project.git_dir and self.history):
            return []
        paths = self.history.changed_in_turn()[-_MOST_EARLIER_FILES:]
        committed = gitstate.contents(root, "HEAD", paths)
        return [Change(path, text_of(committed.get(path, b"")), text_at(root / path)) for path in paths]

    def _is_in_this_tree(self, path: str) -> bool:
        """The usual answer, for the price of a look at each folder on the way."""
        inside = f"{self.project.root}{os.sep}"
        while path.startswith(inside) and not os.path.lexists(os.path.join(path, ".git")):
            path = os.path.dirname(path)
        return path == str(self.project.root)

    def _paths(self, command: Command, listing: Callable[[Path], list[str]]) -> list[str]:
        project = self._tree_of(command).project
        if not (project.root and project.git_dir) or project.repository != self.project.repository:
            return []
        if (project.root, listing) not in self._listed:
            paths = [
                path for path in listing(project.root) if not project.is_record(str(project.root / path))
            ]
            self._listed[project.root, listing] = paths
        return self._listed[project.root, listing]

    def _tree_of(self, command: Command) -> branches.WorkTree:
        return self._tree_at(self._folder_of(command) or str(self.project.root or self.call.cwd))

    def _folder_of(self, command: Command) -> str | None:
        folder = self.call.locate(wrappers.git_folder(command.words), command)
        return folder if folder and os.path.isdir(folder) else None

    def _tree_at(self, folder: str) -> branches.WorkTree:
        if folder not in self._trees:
            project = self.project
            if not self._is_in_this_tree(folder):
                project = Project.find(project.settings, Path(folder))
            self._trees[folder] = branches.WorkTree(project)
        return self._trees[folder]


def _invocation(command: Command, subject: Subject, writes: Sequence[str] = ()) -> Invocation:
    layers = behind_runners(command)
    behind = [
        Invocation(layer, inner._replace(branch=subject.branch))
        for layer, inner in zip(layers, branches.subjects(layers), strict=True)
    ]
    return Invocation(command, subject, behind, writes)
