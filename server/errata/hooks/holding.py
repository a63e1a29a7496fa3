"""Holds a command once, with the records that name it in `commands`: after it, they would come too late."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from errata.hooks.delivering import deliver
from errata.hooks.hook import Hook
from errata.records.record import Record
from errata.session.briefing import CEILING
from errata.session.deliveries import Delivery, fitting
from errata.session.state import State
from errata.session.trail import HookMoment
from errata.shell import wrappers
from errata.shell.looking import asks_for_help
from errata.shell.parser import Command
from errata.shell.runners import behind_runners
from errata.wording import unasked

_LONGEST, _SHORTEST = 1500, 200


@dataclass
class Holds(State):
    held: set[str] = field(default_factory=set)
    """A record's id and one of its commands. Each agent has its own, since each must read the record."""


def before_tool(hook: Hook) -> None:
    """Like a check, it needs neither the index nor the session's lock for its verdict."""
    if not (hook.snapshot.with_commands and hook.call.commands):
        return
    running = _running(hook.call.commands)
    held = hook.conversation.own(Holds).held
    is_denied = hook.reply.permission == "deny"
    due: list[tuple[Record, str]] = []
    for record in hook.snapshot.with_commands:
        # After another rule's denial the hold is kept for the next try. Its own has shown the record.
        if is_denied and not _has_blocked(hook, record):
            continue
        names = [name for name in record.commands if f"{record.id} {name}" not in held]
        names = [name for name in names if any(_is_named(words, name) for words in running)]
        held.update(f"{record.id} {name}" for name in names)
        if names:
            due.append((record, names[0]))
    if due and not is_denied:
        _hold(hook, due)


def _hold(hook: Hook, due: Sequence[tuple[Record, str]]) -> None:
    room, command = CEILING - unasked.HOLD_OVERHEAD, due[0][1]
    length = min(max(room // len(due) - 1, _SHORTEST), _LONGEST)
    records = sorted((record for record, _ in due), key=lambda record: bool(record.source))
    chosen = fitting((Delivery.full(record, length) for record in records), room)
    hook.reply.permission = "deny"
    hook.reply.reason = unasked.held(command, chosen, len(due) - len(chosen))
    hook.reply.notices.append(unasked.held_notice(command, chosen))
    told = {record.id: f"commands: {name}" for record, name in due}
    deliver(hook, chosen, HookMoment("hold", told=told))


def _has_blocked(hook: Hook, record: Record) -> bool:
    return any(type == "blocked" and record in records for type, records, _ in hook.reply.notes)


def _running(commands: Sequence[Command]) -> set[tuple[str, ...]]:
    """The words of each command, and of what it runs through a runner."""
    layers = [layer for command in commands for layer in (command, *behind_runners(command))]
    return {wrappers.without_git_options(layer.words) for layer in layers if not asks_for_help(layer)}


def _is_named(words: Sequence[str], name: str) -> bool:
    """From its first option on, the words of a name may stand anywhere: `git commit -a --amend`."""
    wanted = wrappers.unwrapped(name.split())
    first = list(takewhile(lambda word: not word.startswith("-"), wanted))
    return bool(first) and _opens_with(words, first) and set(wanted) <= set(words)


def _opens_with(words: Sequence[str], first: Sequence[str]) -> bool:
    """Options may stand between them, each with a value or none: `kubectl -n prod apply`."""
    if not words or words[0] != first[0]:
        return False
    left = list(first[1:])
    for before, word in pairwise(words):
        if not left:
            break
        is_option = word.startswith(("-", "+")) or "=" in word
        may_be_a_value = before.startswith("-") and "=" not in before
        if word == left[0]:
            del left[0]
        elif not (is_option or may_be_a_value):
            return False
    return not left
