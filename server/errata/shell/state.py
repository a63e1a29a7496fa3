"""Where a shell is and what its variables hold, as far as the call itself says."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\}|\((pwd)\))")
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
            others[name] = filled_in(value, self.variables)[:_LONGEST_PATH]
        self.variables = others

    def follow(self, words: Sequence[str]) -> None:
        if not words or words[0] not in ("cd", "pushd", "popd"):
            return
        target = next((word for word in words[1:] if word not in ("-P", "-L", "--")), "~")
        if words[0] == "popd":
            folder, self.pushed = (*self.pushed, self.folder)[0], self.pushed[1:]
        else:
            folder = self.previous if target == "-" else entered(self.folder, target, self.variables)
            self.pushed = (self.folder, *self.pushed) if words[0] == "pushd" else self.pushed
        self.previous, self.folder = self.folder, folder


def entered(folder: str, word: str, variables: Mapping[str, str]) -> str:
    """The path that a word names from within a folder."""
    return os.path.join(folder, os.path.expanduser(filled_in(word, variables)))[:_LONGEST_PATH]


def filled_in(word: str, variables: Mapping[str, str]) -> str:
    """Only for paths: a variable in a command's text may hold a secret."""

    def value(found: re.Match[str]) -> str:
        name = found[found.lastindex or 0]
        usual = {"HOME": "~", "PWD": ".", "pwd": "."} if found.start() == 0 else {}
        return variables.get(name, usual.get(name, found[0]))

    return _VARIABLE.sub(value, word[:_LONGEST_PATH])
