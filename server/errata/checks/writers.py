"""Programs that write the files that their arguments name."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from errata.checks.shell import Command, Output

_MOST_FILES = 200
_MOST_WILDCARDS = 4
_DATED = ("-d", "-r", "-t")

Locate = Callable[[str], str | None]


def named_by(command: Command, locate: Locate) -> Iterator[tuple[Output, str | None]]:
    """Each file, and the text that goes into it if that is known."""
    name, *arguments = command.words or ("",)
    if name == "tee":
        appends = any(re.fullmatch(r"-[a-z]*a[a-z]*|--append", word) for word in arguments)
        yield from ((Output(word, appends), command.stdin) for word in _operands(arguments))
        return
    files: Iterator[str] = iter(())
    if name in ("sed", "gsed", "perl"):
        files = _matching(_edited_in_place(arguments), locate)
    elif name == "touch":
        files = (file for file in _matching(_operands(arguments), locate) if not os.path.exists(file))
    elif name in ("cp", "mv"):
        files = _destinations(arguments, locate)
    yield from ((Output(file, appends=True), None) for file in islice(files, _MOST_FILES))


def _operands(arguments: Sequence[str]) -> list[str]:
    """Without the options, and the values of those that `touch` has."""
    pairs = zip(["", *arguments], arguments, strict=False)
    return [word for before, word in pairs if not word.startswith("-") and before not in _DATED]


def _matching(words: Sequence[str], locate: Locate) -> Iterator[str]:
    for path in filter(None, map(locate, words[:_MOST_FILES])):
        # Only `*` is taken for a wildcard: brackets are common in real names.
        pattern = "*".join(map(glob.escape, path.split("*")))
        yield from glob.iglob(pattern) if "*" in path and path.count("*") <= _MOST_WILDCARDS else [path]


def _destinations(arguments: Sequence[str], locate: Locate) -> Iterator[str]:
    *sources, last = [word for word in arguments if not word.startswith("-")] or [""]
    if not sources or "-t" in arguments or not (target := locate(last)):
        return
    into_folder = sources[1:] or last.endswith("/") or os.path.isdir(target)
    names = map(os.path.basename, _matching(sources, locate))
    for file in (os.path.join(target, name) for name in names) if into_folder else [target]:
        if not ("-n" in arguments and os.path.exists(file)):
            yield file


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
