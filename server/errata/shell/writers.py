"""Programs that write, move or delete the files that their arguments name."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise

from errata.shell import wrappers
from errata.shell.command import Command, Output

LEAVES_FILES = frozenset(("--cached", "-n", "--dry-run"))
"""With one of these, git leaves the work tree alone."""

_MOST_FILES = 200
_MOST_WILDCARDS = 4
_EDITORS = ("sed", "gsed", "perl")
_DATED = ("-d", "-r", "-t")
# The option after which each names the file that it downloads to.
_SAVES_TO = {"curl": re.compile(r"-[fkLsS#]*o|--output"), "wget": re.compile(r"-[cq]*O|--output-document")}
_IN_PLACE = re.compile(r"-[nErsuzpl0-9w]*i|--in-place")
_SCRIPT_FOLLOWS = re.compile(r"-[a-zE]*[ef]|--expression|--file")
# On macOS, `sed -i` is followed by one.
_BACKUP_ENDINGS = (".bak", ".orig", ".tmp")

Locate = Callable[[str], str | None]


def named_by(command: Command, locate: Locate) -> Iterator[tuple[Output, str | None]]:
    """Each file, and the text that goes into it if that is known."""
    name, arguments = _program(command)
    if name == "tee":
        appends = any(re.fullmatch(r"-[a-z]*a[a-z]*|--append", word) for word in arguments)
        yield from ((Output(word, appends), command.stdin) for word in _operands(arguments))
        return
    files: Iterator[str] = iter(())
    if name in _EDITORS:
        files = matching(_edited_in_place(arguments), locate)
    elif name == "touch":
        files = (file for file in matching(_operands(arguments), locate) if not os.path.exists(file))
    elif name in ("cp", "mv"):
        files = (target for _, target in _transfers(arguments, locate))
    elif option := _SAVES_TO.get(name):
        files = (word for before, word in pairwise(arguments) if option.fullmatch(before) and word != "-")
    yield from ((Output(file, appends=True), None) for file in islice(files, _MOST_FILES))


def taken_by(command: Command, locate: Locate) -> Iterator[tuple[str, str | None]]:
    """Each path that is deleted or moved, and where it goes."""
    name, arguments = _program(command)
    if name in ("rm", "unlink"):
        files = matching([word for word in arguments if not word.startswith("-")], locate)
        yield from ((file, None) for file in islice(files, _MOST_FILES))
    elif name == "mv":
        yield from (pair for pair in islice(_transfers(arguments, locate), _MOST_FILES) if pair[0])


def copied_by(command: Command, locate: Locate) -> Iterator[tuple[str, str]]:
    """Each path that is copied, and its copy."""
    name, arguments = _program(command)
    if name == "cp":
        yield from (pair for pair in islice(_transfers(arguments, locate), _MOST_FILES) if pair[0])


def edits_in_place(words: Sequence[str]) -> bool:
    """Also when its files come from `xargs`."""
    return words[0] in _EDITORS and any(map(_IN_PLACE.match, words[1:]))


def _program(command: Command) -> tuple[str, list[str]]:
    """`git rm` and `git mv` are given as `rm` and `mv`."""
    name, *arguments = wrappers.without_git_options(command.words) or ("",)
    if name != "git" or arguments[:1] not in (["rm"], ["mv"]) or LEAVES_FILES & set(arguments):
        return name, arguments
    verb, *arguments = arguments
    folder = wrappers.git_folder(command.words)
    if folder != ".":
        arguments = [word if word.startswith("-") else os.path.join(folder, word) for word in arguments]
    return verb, arguments


def _operands(arguments: Sequence[str]) -> list[str]:
    """Without the options, and the values of those that `touch` has."""
    pairs = pairwise(["", *arguments])
    return [word for before, word in pairs if not word.startswith("-") and before not in _DATED]


def matching(words: Sequence[str], locate: Locate) -> Iterator[str]:
    for path in filter(None, map(locate, words[:_MOST_FILES])):
        # Only `*` is taken for a wildcard: brackets are common in real names.
        if 0 < path.count("*") <= _MOST_WILDCARDS:
            yield from glob.iglob("*".join(map(glob.escape, path.split("*"))))
        else:
            yield path


def _transfers(arguments: Sequence[str], locate: Locate) -> Iterator[tuple[str, str]]:
    """Each source, empty if it is not known, and its destination."""
    *sources, last = [word for word in arguments if not word.startswith("-")] or [""]
    if not sources or "-t" in arguments or not (target := locate(last)):
        return
    found = matching(sources, locate)
    pairs: Iterable[tuple[str, str]]
    if sources[1:] or last.endswith("/") or os.path.isdir(target):
        pairs = ((source, os.path.join(target, os.path.basename(source))) for source in found)
    else:
        pairs = [(next(found, ""), target)]
    for source, file in pairs:
        if not ("-n" in arguments and os.path.exists(file)):
            yield source, file


def _edited_in_place(arguments: Sequence[str]) -> list[str]:
    in_place = has_script = False
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if _IN_PLACE.match(word):
            in_place = True
        elif _SCRIPT_FOLLOWS.fullmatch(word):
            has_script = next(words, None) is not None
        elif word.startswith(("--expression=", "--file=")):
            has_script = True
        elif word and not word.startswith("-") and (operands or word not in _BACKUP_ENDINGS):
            operands.append(word)
    if not in_place:
        return []
    return operands if has_script else operands[1:]
