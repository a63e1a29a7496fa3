"""One simple command, as the parser hands it on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_BEFORE_A_FALSE_FLAG = re.compile(r"\s(?=-)|^(?=-[^=\s]*\s)")
_LINE_END = re.compile(r"\r?\n")
_MOST_PRINTED = 10_000_000


@dataclass(frozen=True)
class Output:
    file: str
    appends: bool


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    """Unquoted. Empty for a redirect on its own."""
    folder: str = ""
    """Where `cd` has led, from the folder in which the call began."""
    stdin: str | None = None
    outputs: tuple[Output, ...] = ()
    """The files that get what it prints."""
    logs: tuple[Output, ...] = ()
    """The files that get its errors."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Those that the call has set so far."""
    nodes: tuple["Node", ...] = field(default=(), compare=False, repr=False)
    """Where it stands in the call's script, and then in each that is given to `sh -c` on the way to it."""

    @property
    def text(self) -> str:
        """What a `command` check is searched in. A flag inside a commit message is no flag."""
        words = (_BEFORE_A_FALSE_FLAG.sub("␣", word) for word in self.words)
        return _LINE_END.sub(" ", " ".join(words))

    @property
    def printed(self) -> str | None:
        """What it writes to standard output, where that is plain from the call."""
        match self.words:
            case ("cat",) | ("cat", "-") | ("tee", *_):
                return self.stdin
            case (":" | "true",):
                return ""
            case ("echo", flag, *rest) if re.fullmatch("-[neE]+", flag):
                line = " ".join(rest) + "\n"
                return unescaped(line) if "e" in flag else line
            case ("echo", *rest):
                return " ".join(rest) + "\n"
            case ("printf", template, *values):
                return _formatted(unescaped(template), values)
        return None


def unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)


def _formatted(template: str, values: Sequence[str]) -> str:
    """printf uses its template again while there are values left."""
    first, *after_each = re.split(r"%[sbd]", template)
    if not after_each or len(template) * len(values) >= _MOST_PRINTED:
        return template
    left, pieces = iter(values), []
    for _ in range(0, max(len(values), 1), len(after_each)):
        pieces.append(first)
        for text in after_each:
            pieces += (next(left, ""), text)
    return "".join(pieces)
