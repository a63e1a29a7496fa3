"""What a tool call would do: the commands that it runs and the files that it changes."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from errata.budget import Budget, OverBudget
from errata.checks import branches, patches
from errata.checks.action import Action
from errata.checks.changes import MAX_TEXT, Change, text_at
from errata.shell import parser, wrappers, writers
from errata.shell.parser import Command
from errata.shell.state import entered
from errata.store.project import Project

SHELL_TOOLS = ("Bash", "PowerShell")
_ROOT = re.compile(r"\$\(\s*git rev-parse --show-toplevel\s*\)|\$\{?CLAUDE_PROJECT_DIR\b\}?")
_READERS = ("cat", "head", "tail", "less", "more", "bat", "nl", "sed")


@dataclass
class Call:
    cwd: str
    script: str = ""
    commands: list[Command] = field(default_factory=list)
    writes: dict[str, Change] = field(default_factory=dict)
    """By the file's real path, inside the project or not."""
    reads: list[str] = field(default_factory=list)
    is_cut_short: bool = False

    def locate(self, file: str, command: Command) -> str | None:
        """The real path of a file that the command names; None if only the running shell could tell."""
        path = self._spelled(file, command)
        return path and os.path.realpath(path)

    def _spelled(self, file: str, command: Command) -> str | None:
        if "\0" in file:
            return None
        path = os.path.join(self.cwd, entered(command.folder, file, command.variables))
        if below_root := _ROOT.split(path)[1:]:
            folders = (Path(self.cwd), *Path(self.cwd).parents)
            path = f"{next((f for f in folders if os.path.exists(f / '.git')), self.cwd)}{below_root[-1]}"
        unknown = re.search(r"\$[\w({]", path.removeprefix(self.cwd)) and not os.path.exists(
            os.path.dirname(path)
        )
        # `$id.tsx` may be a real name, but hardly `$f`.
        unknown = unknown or (re.search(r"(?:^|/)\$(?:\w+|\{.*|\(.*)$", path) and not os.path.exists(path))
        return None if unknown or "\0" in path or path.startswith("/dev/") else path

    def written_by(self, command: Command) -> Iterator[tuple[str, str | None, bool]]:
        """Each file, the text that goes into it if that is known, and whether it is appended."""
        outputs = [(output, command.printed) for output in command.outputs]
        outputs += ((output, None) for output in command.logs)
        outputs += writers.named_by(command, partial(self.locate, command=command))
        for output, text in outputs:
            if file := self.locate(output.file, command):
                yield file, text, output.appends

    def taken_by(self, command: Command) -> Iterator[tuple[str, str | None]]:
        """Each plain file that is deleted or moved, and where it goes."""
        for source, target in writers.taken_by(command, partial(self._spelled, command=command)):
            file = os.path.realpath(source)
            # Removing a link leaves its file alone.
            if not os.path.islink(source) and not os.path.isdir(file) and self._exists(file):
                yield file, target and os.path.realpath(target)

    def action(self, project: Project) -> Action:
        tree_at = cache(lambda folder: branches.WorkTree(Project.find(project.settings, Path(folder))))

        def tree_of(command: Command) -> branches.WorkTree:
            folder = self.locate(wrappers.git_folder(command.words), command)
            return tree_at(folder if folder and os.path.isdir(folder) else project.root or self.cwd)

        def branch_of(command: Command) -> str | None:
            other = tree_of(command).project if command.words[0] == "git" else project
            return other.branch() if other.git_dir and other.root != project.root else None

        def is_file(name: str, command: Command) -> bool:
            path = self.locate(os.path.join(wrappers.git_folder(command.words), name), command)
            return path is not None and tree_of(command).takes_for_file(name, path)

        commands = branches.subjects(self.commands, branch_of, is_file)
        return Action(project.branch(), self.script, commands, list(self._changes_in(project)))

    def _changes_in(self, project: Project) -> Iterator[Change]:
        """Records are left out: a check's own examples would break it."""

        def judged(file: str) -> str | None:
            return project.relative(file) if file and not project.is_record(file) else None

        for file, change in self.writes.items():
            path, source = judged(file), judged(change.moved_from)
            if path:
                # A file that is moved in from outside is new, and one that is moved out is deleted.
                before = None if change.moved_from and not source else change.before
                yield Change(path, before, change.after, source or "")
            elif source:
                yield Change(source, change.before, None)

    def write(self, file: str, after: str | None) -> None:
        self.writes[file] = replace(self._so_far(file), after=after)

    def take(self, file: str, target: str | None) -> None:
        """Delete the file, or move it to `target`."""
        change = self._so_far(file)
        if target == file:
            return
        if target and not self._exists(target):
            origin = "" if change.before is None else change.moved_from or file
            self.writes[target] = replace(change, path=target, moved_from="" if origin == target else origin)
        # What this very call created was still written, and stays to be judged.
        if change.before is not None:
            # Lines that only move with their file are neither added nor removed.
            gone = Change(file, None if change.moved_from else "", None)
            self.writes[file] = gone if target else replace(change, after=None)

    def _so_far(self, file: str) -> Change:
        if file in self.writes:
            return self.writes[file]
        text = text_at(file)
        return Change(file, text, text)

    def _exists(self, file: str) -> bool:
        return self.writes[file].after is not None if file in self.writes else os.path.exists(file)

    def text(self, file: str) -> str:
        return self._so_far(file).after or ""


def understand(tool: str, given: Mapping[str, Any], cwd: str, seconds: float) -> Call:
    call, name = Call(cwd), _text(given, "file_path") or _text(given, "notebook_path")
    if tool in SHELL_TOOLS:
        _run(call, _text(given, "command"), Budget(seconds))
    elif tool == "apply_patch":
        _patch(call, _text(given, "command"))
    elif name and "\0" not in name:
        file = os.path.realpath(os.path.join(cwd, name))
        if tool == "Write":
            call.write(file, _text(given, "content"))
        elif tool in ("Edit", "MultiEdit"):
            edits = given.get("edits")
            call.writes[file] = _edited(file, edits if isinstance(edits, list) else [given])
        elif tool == "NotebookEdit":
            call.writes[file] = _cell_edited(file, given)
        else:
            call.reads.append(file)
    return call


def imagined(script: str, budget: Budget) -> Action:
    """A shell call that runs nowhere, as in a check's examples."""
    return Action(script=script, commands=branches.subjects(list(parser.commands(script, budget))))


def _run(call: Call, script: str, budget: Budget) -> None:
    call.script = script
    try:
        for command in parser.commands(script, budget):
            call.commands.append(command)
            for file, target in call.taken_by(command):
                budget.spend()
                call.take(file, target)
            for file, text, appends in call.written_by(command):
                present = call.text(file)
                if text is not None and appends and present and not present.endswith("\n"):
                    present += "\n"
                call.write(file, present if text is None else present * appends + text)
            if command.words and command.words[0] in _READERS:
                files = (call.locate(word, command) for word in command.words[1:20] if len(word) < 1000)
                call.reads += (file for file in files if file and os.path.isfile(file))
    except OverBudget:
        call.is_cut_short = True


def _patch(call: Call, patch: str) -> None:
    for part in patches.parse(patch.replace("\0", "")):
        source, target = (
            os.path.realpath(os.path.join(call.cwd, name)) for name in (part.path, part.moved_to or part.path)
        )
        earlier = call.writes.get(source)
        before, after = part.applied(earlier.after if earlier else text_at(source))
        before = earlier.before if earlier else before
        if target == source:
            call.writes[source] = Change(source, before, after)
        else:
            # Lines that only move with their file are neither added nor removed.
            call.writes[source] = Change(source, "", None)
            call.writes[target] = Change(target, before, after, moved_from=source)


def _edited(file: str, edits: Sequence[Any]) -> Change:
    """On the file itself, since a replacement may be a part of a line."""
    pairs = [
        (_text(e, "old_string"), _text(e, "new_string"), e.get("replace_all"))
        for e in edits
        if isinstance(e, dict)
    ]
    before = text_at(file)
    after = (before or "").replace("\r\n", "\n")
    for old, new, everywhere in pairs:
        count = after.count(old) if old and everywhere in (True, "true") else 1
        if old not in after or len(after) + count * (len(new) - len(old)) > MAX_TEXT:
            return Change(file, "\n".join(pair[0] for pair in pairs), "\n".join(pair[1] for pair in pairs))
        after = after.replace(old, new, count)
    return Change(file, before, after)


def _cell_edited(file: str, given: Mapping[str, Any]) -> Change:
    notebook, mode = text_at(file), given.get("edit_mode")
    try:
        cells = [] if mode == "insert" else json.loads(notebook or "")["cells"]
        wanted = given.get("cell_id")
        old = "".join(next(c["source"] for i, c in enumerate(cells) if wanted in (c.get("id"), f"cell-{i}")))
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError):
        old = ""
    return Change(
        file, None if notebook is None else old, "" if mode == "delete" else _text(given, "new_source")
    )


def _text(given: Mapping[str, Any], key: str) -> str:
    value = given.get(key)
    return value if isinstance(value, str) else ""
