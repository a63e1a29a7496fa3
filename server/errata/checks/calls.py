"""What a tool call would do: the commands that it runs and the files that it changes."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from errata.budget import Budget, OverBudget
from errata.checks import edits, locating, patches
from errata.checks.changes import Change, text_at
from errata.checks.edits import argument
from errata.shell import parser, writers
from errata.shell.command import Command
from errata.shell.runners import innermost

SHELL_TOOLS = ("Bash", "PowerShell", "Monitor")
_READERS = ("cat", "head", "tail", "less", "more", "bat", "nl", "sed", "awk", "grep", "rg", "read")
_MOST_READ = 20
# What is still read of a script that is too large to be parsed whole.
_OPENING = 2000

Read = Callable[[str], str | None]


@dataclass
class Call:
    """Files are named by their real paths, inside the project or not."""

    cwd: str
    read: Read = text_at
    """Gives a file's text before the call; None if there is no such file."""
    script: str = ""
    commands: list[Command] = field(default_factory=list)
    writes: dict[str, Change] = field(default_factory=dict)
    reads: list[str] = field(default_factory=list)
    tool: str = ""
    """`NAME ARGUMENTS`, if it neither runs a command nor changes a file."""
    touched: list[list[str]] = field(default_factory=list)
    """For each command, the files that it writes, moves or deletes."""
    unknown: set[str] = field(default_factory=set)
    """The files into which a command puts text that the call does not spell out."""
    gone: set[str] = field(default_factory=set)
    writes_unnamed: bool = False
    """Whether it writes a file that only the running shell could name."""
    is_cut_short: bool = False
    _copies: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """For each file that it has copied to a new one, that one."""
    _real_paths: dict[str, str] = field(default_factory=dict, repr=False, compare=False)

    def locate(self, word: str, command: Command) -> str | None:
        """The file that a command's word names; None if only the running shell could tell."""
        path = locating.spelled(word, command, self.cwd)
        if path and path not in self._real_paths:
            self._real_paths[path] = os.path.realpath(path)
        return path and self._real_paths[path]

    def text(self, file: str) -> str | None:
        """With what the call has written so far."""
        return self._so_far(file).after

    def run(self, command: Command, budget: Budget) -> None:
        files: list[str] = []
        self.commands.append(command)
        self.touched.append(files)
        for file, target in self._taken_by(command):
            budget.spend()
            self._take(file, target or self._copy_as_move(file))
            files.append(file)
        copies = dict(self._copied_by(command))
        for file, text, appends in self._written_by(command):
            budget.spend()
            self._put(file, text, appends=appends)
            files.append(file)
        # A copy that is written again is a file of its own.
        self._copies = {file: copy for file, copy in self._copies.items() if copy not in files} | copies
        self.reads += self._read_by(command)

    def write(self, file: str, after: str | None) -> None:
        self.writes[file] = replace(self._so_far(file), after=after)
        self.gone.discard(file)

    def patch(self, part: patches.FilePatch) -> None:
        source = os.path.realpath(os.path.join(self.cwd, part.path))
        target = os.path.realpath(os.path.join(self.cwd, part.moved_to or part.path))
        before, after = part.applied(self.text(source))
        if source in self.writes:
            before = self.writes[source].before
        if target == source:
            self.writes[source] = Change(source, before, after)
        else:
            self.writes[source] = _moved_away(source)
            self.writes[target] = Change(target, before, after, moved_from=source)

    def _written_by(self, command: Command) -> Iterator[tuple[str, str | None, bool]]:
        """Each file, the text that goes into it if that is known, and whether it is appended."""
        outputs = [(output, command.printed) for output in command.outputs]
        outputs += ((output, None) for output in command.logs)
        outputs += writers.named_by(command, partial(self.locate, command=command))
        for output, text in outputs:
            if file := self.locate(output.file, command):
                yield file, text, output.appends
            elif not output.file.startswith("/dev/"):
                self.writes_unnamed = True

    def _taken_by(self, command: Command) -> Iterator[tuple[str, str | None]]:
        """Each plain file that is deleted or moved, and where it goes."""
        spelled = partial(locating.spelled, command=command, cwd=self.cwd)
        for source, target in writers.taken_by(command, spelled):
            file = os.path.realpath(source)
            # Removing a link leaves its file alone.
            if not os.path.islink(source) and not os.path.isdir(file) and self.text(file) is not None:
                yield file, target and os.path.realpath(target)

    def _copied_by(self, command: Command) -> Iterator[tuple[str, str]]:
        for source, copy in writers.copied_by(command, partial(self.locate, command=command)):
            if self.text(copy) is None:
                yield source, copy

    def _read_by(self, command: Command) -> Iterator[str]:
        running = innermost(command)
        if not running.words or running.words[0] not in _READERS:
            return
        words = [word for word in running.words[1:_MOST_READ] if len(word) < 1000]
        named = writers.matching(words, partial(self.locate, command=running))
        yield from filter(os.path.isfile, islice(named, _MOST_READ))

    def _put(self, file: str, text: str | None, *, appends: bool) -> None:
        present = self.text(file) or ""
        if text is None:
            self.unknown.add(file)
            text = present
        elif appends and present:
            text = present.removesuffix("\n") + "\n" + text
        self.write(file, text)

    def _copy_as_move(self, file: str) -> str | None:
        """To copy a file and then delete it is to move it. Gives the copy, as yet to be written."""
        copy = self._copies.pop(file, None)
        if copy is None or copy in self.gone:
            return None
        del self.writes[copy]
        return copy

    def _take(self, file: str, target: str | None) -> None:
        """Delete the file, or move it to `target`."""
        if target == file:
            return
        change = self._so_far(file)
        is_new = change.before is None
        self.gone.add(file)
        if target and self.text(target) is None:
            origin = change.moved_from or file
            self.writes[target] = replace(
                change, path=target, moved_from="" if is_new or origin == target else origin
            )
        # What this very call created was still written, and stays to be judged.
        if is_new:
            return
        if not target:
            self.writes[file] = replace(change, after=None)
        elif change.moved_from:
            self.writes[file] = Change(file, None, None)
        else:
            self.writes[file] = _moved_away(file)

    def _so_far(self, file: str) -> Change:
        if file in self.writes:
            return self.writes[file]
        text = self.read(file)
        return Change(file, text, text)


def understand(tool: str, given: Mapping[str, Any], cwd: str, seconds: float, read: Read = text_at) -> Call:
    call = Call(cwd, read)
    name = argument(given, "file_path") or argument(given, "notebook_path")
    file = ""
    if name and "\0" not in name:
        file = os.path.realpath(os.path.join(cwd, locating.native(name)))

    if tool in SHELL_TOOLS:
        _run_script(call, argument(given, "command"), seconds)
    elif tool == "apply_patch":
        for part in patches.parse(argument(given, "command").replace("\0", "")):
            call.patch(part)
    elif file and tool == "Write":
        call.write(file, argument(given, "content"))
    elif file and tool in ("Edit", "MultiEdit"):
        call.writes[file] = edits.edited(file, read(file), _edits_in(given))
    elif file and tool == "NotebookEdit":
        call.writes[file] = edits.cell_edited(file, read(file), given)
    else:
        call.tool = described(tool, given)
        if file:
            call.reads.append(file)
        elif tool == "Grep" and given.get("output_mode") == "content":
            call.reads += _searched_file(argument(given, "path"), cwd)
    return call


def described(tool: str, given: object) -> str:
    return f"{tool} {json.dumps(given, sort_keys=True, ensure_ascii=False)}"


def _run_script(call: Call, script: str, seconds: float) -> None:
    call.script, budget = script, Budget(seconds)
    try:
        for command in parser.commands(script, budget):
            call.run(command, budget)
    except OverBudget:
        call.is_cut_short = True
    if call.is_cut_short and not call.commands:
        _run_opening(call, Budget(seconds))


def _run_opening(call: Call, budget: Budget) -> None:
    """The commands that are complete before the cut."""
    with contextlib.suppress(OverBudget):
        for command in parser.commands(call.script[:_OPENING], budget):
            if command.nodes and command.nodes[0].end_byte >= _OPENING:
                return
            call.run(command, budget)


def _searched_file(path: str, cwd: str) -> list[str]:
    file = os.path.join(cwd, locating.native(path))
    return [os.path.realpath(file)] if os.path.isfile(file) else []


def _edits_in(given: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    listed = given.get("edits")
    if not isinstance(listed, list):
        return [given]
    return [edit for edit in listed if isinstance(edit, dict)]


def _moved_away(file: str) -> Change:
    """Lines that only move with their file are neither added nor removed."""
    return Change(file, "", None)
