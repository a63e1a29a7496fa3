"""Picks the place whose records answer an event."""

import contextlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from errata.checks.calls import Call
from errata.clients.event import Event
from errata.errors import ErrataError
from errata.hooks.hook import Hook
from errata.memory import Memory
from errata.session import lapses
from errata.session.state import State
from errata.shell.wrappers import git_folder
from errata.store.project import Project
from errata.wording import announcements

# Any other script stays where it starts, and need not be parsed to find its place.
_MAY_MOVE = re.compile(r"\b(?:cd|pushd)\b| -C")
_MOVING = ("cd", "pushd", "popd")
_MOST_FOLDERS = 50


@dataclass
class Denials(State):
    denied_in: set[str] = field(default_factory=set)
    """The roots of the work trees in which a call was denied."""


def by_event(start: Memory, event: Event) -> Memory:
    """That of the event's file, else of its working directory, else of the start folder."""
    for folder in _folders_of(event):
        if memory := start.at(folder):
            return memory
    return start


def by_content(hook: Hook) -> Memory:
    """A script, or a request to lift a rule, may be about another place than the one where it is given."""
    if _MAY_MOVE.search(hook.event.input_text("command")) and (
        there := where_it_runs(hook.memory, hook.call)
    ):
        return there
    return _with_the_rule_to_lift(hook) or hook.memory


def note_outcome(hook: Hook) -> None:
    if hook.reply.permission == "deny" and hook.project.root:
        hook.conversation.shared(Denials).denied_in.add(str(hook.project.root))
    if hook.event.hook_event_name == "PreToolUse" and (place := _out_of_reach(hook)):
        hook.reply.tell_once(announcements.out_of_reach(place))


def _folders_of(event: Event) -> list[Path]:
    folders = [event.cwd]
    if event.file:
        folders.insert(0, os.path.dirname(os.path.join(event.cwd, event.file)))
    return [Path(folder) for folder in folders if os.path.isabs(folder)]


def _out_of_reach(hook: Hook) -> Project | None:
    """The repository that a call works in, if it has records and lies outside the start folder."""
    for folder in map(Path, _worked_in(hook)):
        if folder.is_relative_to(hook.project.base) or hook.memory.at(folder):
            continue
        place = Project.find(hook.project.settings, folder)
        if place.holds_its_records and os.path.isdir(place.folder):
            return place
    return None


def _worked_in(hook: Hook) -> list[str]:
    if not hook.call.script:
        return [os.path.dirname(file) for file in hook.call.writes][:_MOST_FOLDERS]
    if not _MAY_MOVE.search(hook.call.script):
        return [hook.cwd]
    return sorted(filter(None, _working_folders(hook.call)))[:_MOST_FOLDERS]


def _working_folders(call: Call) -> set[str | None]:
    """None stands for one that only the running shell could name."""
    working = [command for command in call.commands if command.words and command.words[0] not in _MOVING]
    return {call.locate(git_folder(command.words), command) for command in working}


def where_it_runs(memory: Memory, call: Call) -> Memory | None:
    """For a script that does all of its work in one other work tree, as `cd ../fix && make` does."""
    folders = _working_folders(call)
    if None in folders or len(folders) > _MOST_FOLDERS:
        return None
    here = memory.project
    roots = {Project.find(here.settings, Path(folder)).root for folder in filter(None, folders)}
    # A file that it writes counts too, unless that lies in no project, as a log in /tmp does.
    for file in list(call.writes)[:_MOST_FOLDERS]:
        if holder := Project.find(here.settings, Path(file).parent).root:
            roots.add(holder)
    root = roots.pop() if len(roots) == 1 else None
    if root is None or root == here.root or not (there := memory.at(root)):
        return None
    # A repository inside this project is judged as a package of it, so that it counts for the project's turn.
    return there if here.root is None or there.project.repository == here.repository else None


def _with_the_rule_to_lift(hook: Hook) -> Memory | None:
    """The user lifts a rule from where the client stands, which need not be where it denied a call."""
    names = hook.client.rules_to_lift(hook.typed)
    if not names:
        return None
    roots = sorted(hook.conversation.shared(Denials).denied_in)
    for memory in filter(None, (hook.memory, *(hook.memory.at(Path(root)) for root in roots))):
        memory.look_into(map(Path, lapses.packages_met(hook.conversation, memory.project)))
        with contextlib.suppress(ErrataError):
            memory.snapshot(hook.deadline, only_binding=True).get(names[0], prefix=True)
            return memory
    return None
