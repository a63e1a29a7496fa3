"""Where a shell is and what its variables hold, as far as the call itself says."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\}|\((pwd)\))")
_AT_THE_START = {"HOME": "~", "PWD": ".", "pwd": "."}
_MOST_VARIABLES = 100
_LONGEST_PATH = 4096


@dataclass
class ShellState:
    """Shared by the commands of one shell; a subshell has a copy."""

    folder: str
    """From the folder in which the call began."""
    variables: Mapping[str, str] = field(default_factory=dict)
    previous: str = "$OLDPWD"
    pushed: tuple[str, ...] = ()

    def assign(self, name: str, value: str | None) -> None:
        """None if only the running shell could tell."""
        others = {other: held for other, held in self.variables.items() if other != name}
        if value is not None and len(others) < _MOST_VARIABLES:
            others[name] = with_variables(value, self.variables)[:_LONGEST_PATH]
        self.variables = others

    def follow(self, words: Sequence[str]) -> None:
        """Change the folder, if this command does."""
        if not words or words[0] not in ("cd", "pushd", "popd"):
            return
        target = next((word for word in words[1:] if word not in ("-P", "-L", "--")), "~")
        if words[0] == "popd":
            folder = self.pushed[0] if self.pushed else self.folder
            self.pushed = self.pushed[1:]
        elif target == "-":
            folder = self.previous
        else:
            folder = entered(self.folder, target, self.variables)
        if words[0] == "pushd":
            self.pushed = (self.folder, *self.pushed)
        self.previous, self.folder = self.folder, folder


def entered(folder: str, word: str, variables: Mapping[str, str]) -> str:
    """The path that a word names from within a folder."""
    return os.path.join(folder, os.path.expanduser(with_variables(word, variables)))[:_LONGEST_PATH]


def with_variables(word: str, variables: Mapping[str, str]) -> str:
    """Only for paths: a variable in a command's text may hold a secret."""

    def value(found: re.Match[str]) -> str:
        name = found[found.lastindex or 0]
        if name in variables:
            return variables[name]
        return _AT_THE_START.get(name, found[0]) if found.start() == 0 else found[0]

    return _VARIABLE.sub(value, word[:_LONGEST_PATH])
