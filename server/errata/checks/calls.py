"""What a tool call would do: the commands that it runs and the files that it changes."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from errata.checks import shell
from errata.checks.budget import Budget, OverBudget
from errata.checks.changes import Change, text_at
from errata.checks.judge import Action, Subject
from errata.checks.shell import Command, Output
from errata.records.project import Project

SHELL_TOOLS = ("Bash", "PowerShell")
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

    def locate(self, file: str, folder: str = "") -> str | None:
        """The real path; None if only the running shell could tell."""
        base = os.path.join(self.cwd, folder)
        file = os.path.expanduser(re.sub(r"^\$(?:HOME|\{HOME\})(?=/)", "~", file))
        path = os.path.join(base, re.sub(r"^\$(?:PWD|\{PWD\}|\(pwd\))(?=/)", ".", file))
        unknown = re.search(r"\$[\w({]", path.removeprefix(self.cwd)) and not os.path.exists(
            os.path.dirname(path)
        )
        return None if unknown or "\0" in path or path.startswith("/dev/") else os.path.realpath(path)

    def written_by(self, command: Command) -> Iterator[tuple[str, str | None, bool]]:
        """Each file, the text that goes into it if that is known, and whether it is appended."""
        name, arguments = command.words[0] if command.words else "", command.words[1:]
        outputs = [(output, command.printed) for output in command.outputs]
        outputs += ((output, None) for output in command.logs)
        if name == "tee":
            appends = any(re.fullmatch(r"-[a-z]*a[a-z]*|--append", word) for word in arguments)
            outputs += (
                (Output(word, appends), command.stdin) for word in arguments if not word.startswith("-")
            )
        elif name in ("sed", "gsed", "perl"):
            outputs += ((Output(word, appends=True), None) for word in _edited_in_place(arguments))
        for output, text in outputs:
            if file := self.locate(output.file, command.folder):
                yield file, text, output.appends

    def action(self, project: Project) -> Action:
        """Records are left out: a check's own examples would break it."""
        changes = [
            Change(path, change.before, change.after)
            for file, change in self.writes.items()
            if (path := project.relative(file)) and not project.is_record(file)
        ]
        return Action(project.branch(), self.script, subjects(self.commands), changes)

    def write(self, file: str, after: str | None) -> None:
        before = self.writes[file].before if file in self.writes else text_at(file)
        self.writes[file] = Change(file, before, after)

    def text(self, file: str) -> str:
        return (self.writes[file].after if file in self.writes else text_at(file)) or ""


def understand(tool: str, given: Mapping[str, Any], cwd: str, seconds: float) -> Call:
    call, name = Call(cwd), _text(given, "file_path") or _text(given, "notebook_path")
    if tool in SHELL_TOOLS:
        _run(call, _text(given, "command"), Budget(seconds))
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


def subjects(commands: Sequence[Command]) -> list[Subject]:
    """After `git switch -c fix &&`, a push is no longer on main."""
    found, branch = [], None
    for command in commands:
        if command.words:
            found.append(Subject(command.text, branch=branch))
            switch = r"git (?:switch|checkout)(?: -q| --quiet)?(?: (?:-[bBcC]|--create) (\S+).*| (\w[\w/-]*))"
            if switched := re.fullmatch(switch, found[-1].text):
                branch = switched[1] or switched[2]
    return found


def _run(call: Call, script: str, budget: Budget) -> None:
    call.script = script
    try:
        for command in shell.commands(script, budget):
            call.commands.append(command)
            for file, text, appends in call.written_by(command):
                present = call.text(file)
                if text is not None and appends and present and not present.endswith("\n"):
                    present += "\n"
                call.write(file, present if text is None else present * appends + text)
            if command.words and command.words[0] in _READERS:
                files = (
                    call.locate(word, command.folder) for word in command.words[1:20] if len(word) < 1000
                )
                call.reads += (file for file in files if file and os.path.isfile(file))
    except OverBudget:
        call.is_cut_short = True


def _edited_in_place(arguments: Sequence[str]) -> list[str]:
    in_place = has_script = False
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if not word.startswith("-"):
            # On macOS, `-i` is followed by the backup's ending.
            operands += [word] if word and (operands or not re.fullmatch(r"\.(?:bak|orig|tmp)", word)) else []
            continue
        flag = re.match(r"-[nErsuzpl0-9w]*i|--in-place", word)
        in_place |= bool(flag)
        if not flag and re.fullmatch(r"-[a-zE]*[ef]|--expression|--file", word):
            has_script = next(words, None) is not None
        has_script |= word.startswith(("--expression=", "--file="))
    return operands[not has_script :] if in_place else []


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
        if old not in after:
            return Change(file, "\n".join(pair[0] for pair in pairs), "\n".join(pair[1] for pair in pairs))
        after = after.replace(old, new, -1 if old and everywhere in (True, "true") else 1)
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
