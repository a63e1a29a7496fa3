"""What a finished tool call did, as a text by which to recall records."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from errata.checks.calls import SHELL_TOOLS
from errata.hooks.hook import Hook
from errata.shell.looking import only_looks

# However much was written, this much is ranked.
_LENGTH = 1500
_MOST_FILES = 5
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


@dataclass(frozen=True)
class Deed:
    name: str
    """The file or the program."""
    text: str
    paths: list[str]
    """The project's files that it wrote."""
    is_command: bool = False


def of(hook: Hook) -> Deed | None:
    """None for reading and searching, and for writing outside the project."""
    event = hook.event
    if event.tool_name in SHELL_TOOLS:
        return _command(hook)
    if event.tool_name in _WRITING_TOOLS and event.file and "\0" not in event.file:
        # From the input alone: to understand the call would be to read the whole file.
        paths = _in_project(hook, [os.path.realpath(os.path.join(hook.cwd, event.file))])
        text = _added(event.tool_input)
    elif event.tool_name == "apply_patch":
        lines = event.input_text("command")[: 4 * _LENGTH].splitlines()
        paths = _in_project(hook, hook.call.writes)
        text = "\n".join(line[1:] for line in lines if line.startswith("+"))
    else:
        return None
    return Deed(paths[0], " ".join([*paths, text])[:_LENGTH], paths) if paths else None


def _command(hook: Hook) -> Deed | None:
    call = hook.call
    steps = zip(call.commands, call.touched, strict=True)
    acting = [command for command, files in steps if files or not only_looks(command)]
    if not acting:
        return None
    paths = _in_project(hook, call.writes)
    texts = [f"{command.text[:_LENGTH]} {(command.stdin or '')[:_LENGTH]}" for command in acting[:20]]
    name = acting[0].words[0] if acting[0].words else hook.event.tool_name
    return Deed(name, " ".join([*paths, *texts])[:_LENGTH], paths, is_command=True)


def _in_project(hook: Hook, files: Iterable[str]) -> list[str]:
    project = hook.project
    paths = (project.relative(file) for file in files if not project.is_record(file))
    return [path for path in paths if path][:_MOST_FILES]


def _added(given: Mapping[str, Any]) -> str:
    """The lines that an edit brings, without those that only show where."""
    edits = given.get("edits")
    added = []
    for edit in edits[:20] if isinstance(edits, list) else [given]:
        old = {line.strip() for line in _lines(edit, "old_string")}
        new = _lines(edit, "content") or _lines(edit, "new_string") or _lines(edit, "new_source")
        added += [line for line in new if line.strip() not in old]
    return "\n".join(added)


def _lines(edit: Any, key: str) -> list[str]:
    text = edit.get(key) if isinstance(edit, dict) else None
    return text[: 4 * _LENGTH].splitlines() if isinstance(text, str) else []
