"""Checks over a past conversation, with no work tree: of the files, only what its calls say is known."""

from collections.abc import Mapping, Sequence
from typing import Any

from errata.checks import calls
from errata.checks.action import Action, Ending
from errata.checks.calls import Call
from errata.checks.check import Check
from errata.checks.judge import Verdict, judge
from errata.checks.surroundings import OfCall
from errata.session.progress import ABSENT, Progress
from errata.session.state import checksum
from errata.shell.command import Command
from errata.store.project import Project

_SECONDS = 2.0


class Replay:
    """One conversation. Give it each event in order, with paths that lie in the project."""

    def __init__(self, checks: Sequence[Check], project: Project) -> None:
        self._checks, self._project = checks, project
        self._following = [check for check in checks if check.target.follows_work]
        self._progress = Progress()
        self._texts: dict[str, str] = {}
        self._uncommitted: dict[str, None] = {}

    def prompt(self) -> None:
        self._progress.begin_turn()

    def know(self, file: str, text: str) -> None:
        """What a file holds now, by its real path. Without this, a Write is taken to create its file."""
        self._texts[file] = text

    def before(self, tool: str, given: Mapping[str, Any], cwd: str, branch: str) -> Verdict:
        call = calls.understand(tool, given, cwd, _SECONDS, self._texts.get)
        return judge(self._checks, self._around(call).action(branch), _SECONDS)

    def after(self, tool: str, given: Mapping[str, Any], cwd: str, ending: Ending) -> None:
        is_shell = tool in calls.SHELL_TOOLS
        if (is_shell and not self._following) or (not is_shell and ending.succeeded is False):
            return
        call = calls.understand(tool, given, cwd, _SECONDS, self._texts.get)
        around = self._around(call)
        for file, change in call.writes.items():
            if path := around.judged_path(file):
                self._note_write(call, file, path)
            if file in call.unknown or file in call.gone or change.after is None:
                self._texts.pop(file, None)
            elif file in self._texts or change.before is None:
                self._texts[file] = change.after
        action = around.action("")
        self._progress.ran(self._following, action, ending)
        if ending.succeeded and any(each.git_verb == "commit" for each in action.commands):
            self._uncommitted.clear()

    def stop(self, reply: str, branch: str) -> Verdict:
        return judge(
            self._checks, Action(branch, reply=reply, ends_turn=True, history=self._progress), _SECONDS
        )

    def _note_write(self, call: Call, file: str, path: str) -> None:
        change = call.writes[file]
        if change.before is None and file not in call.unknown:
            self._progress.found(path, ABSENT)
        is_gone = change.after is None or file in call.gone
        self._progress.left({path: ABSENT if is_gone else checksum(f"{call.script}{change.after}")})
        self._uncommitted[path] = None

    def _around(self, call: Call) -> OfCall:
        return _Remembered(call, self._project, self._progress, list(self._uncommitted))


class _Remembered(OfCall):
    """In place of git: the branch is the conversation, and a commit takes all that came before it."""

    def __init__(self, call: Call, project: Project, progress: Progress, uncommitted: Sequence[str]) -> None:
        super().__init__(call, project, progress)
        self._progress, self._uncommitted = progress, uncommitted

    def uncommitted(self, command: Command) -> Sequence[str]:
        return self._uncommitted

    def committed(self, command: Command, *, last_only: bool = False) -> Sequence[str]:
        return self._progress.changed()
