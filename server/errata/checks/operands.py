"""The key `operands`: whether a command is aimed at certain paths of the project."""

import re
from collections.abc import Iterator

from errata.checks.action import Action
from errata.checks.check import Check
from errata.shell.command import Command

_MOST_OPERANDS = 200
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
# What `find -exec` and `xargs -I` fill in.
_PLACEHOLDER = "{}"


def is_aimed_at(globs: tuple[str, ...], check: Check, action: Action, command: Command) -> bool:
    """A folder that holds the whole project holds those paths too."""
    around = action.surroundings
    for word in _operands(command):
        if around.holds_project(word.removesuffix("*") or ".", command):
            return True
        path = around.path_of(word, command)
        if path and check.names(globs, path):
            return True
    return False


def _operands(command: Command) -> Iterator[str]:
    for word in command.words[1:_MOST_OPERANDS]:
        if not word or word.startswith("-") or _PLACEHOLDER in word:
            continue
        if braces := _BRACES.search(word):
            for choice in braces[1].split(",")[:_MOST_OPERANDS]:
                yield word[: braces.start()] + choice + word[braces.end() :]
        else:
            yield word
