"""Which files a `find` command would delete or move, judged from its expression."""

import fnmatch
import os
from collections import deque
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath

from errata.shell import wrappers

_REMOVERS = ("rm", "unlink", "mv", "shred", "trash", "truncate")
_ALWAYS_TRUE = ("-print", "-print0", "-ls", "-depth", "-xdev", "-mount", "-follow", "-true")
_MOST_WORDS = 200


class Find:
    def __init__(self, words: Sequence[str]) -> None:
        arguments = [word for word in words[1:_MOST_WORDS] if word not in ("-H", "-L", "-P", "-E")]
        starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), arguments))
        self.starts = starts or ["."]
        self._expression = arguments[len(starts) :]
        runs = (wrappers.unwrapped(command) for command in wrappers.run_by_find(words))
        self.removes_files = "-delete" in words or any(run and run[0] in _REMOVERS for run in runs)

    def removes(self, start: str, below: PurePath) -> bool:
        """Whether it may take away the file at `below`, or a folder on the way there from `start`."""
        paths = [start]
        for name in below.parts:
            paths.append(f"{paths[-1].rstrip('/')}/{name}")
        # A test of age or size may turn out either way.
        return self._walk(paths, guess=True) or self._walk(paths, guess=False)

    def _walk(self, paths: Sequence[str], *, guess: bool) -> bool:
        for depth, path in enumerate(paths):
            visit = _Visit(self._expression, path, depth, is_file=depth == len(paths) - 1, guess=guess)
            visit.alternatives(live=True)
            if visit.is_removed and visit.is_in_depth:
                return True
            if visit.is_pruned and visit.is_in_depth:
                break
        return False


class _Visit:
    """The expression, worked out for one path. A part that `find` would skip is read, but is not `live`."""

    def __init__(
        self, expression: Sequence[str], path: str, depth: int, *, is_file: bool, guess: bool
    ) -> None:
        self._words = deque(expression)
        self._path, self._depth, self._is_file, self._guess = path, depth, is_file, guess
        self.is_removed = self.is_pruned = False
        self.is_in_depth = True

    def alternatives(self, *, live: bool) -> bool:
        holds = False
        so_far = True
        while self._words and (word := self._words.popleft()) != ")":
            if word in ("-o", "-or"):
                holds, so_far = holds or so_far, True
            elif word not in ("-a", "-and"):
                so_far &= self._term(word, live=live and so_far and not holds)
        return holds or so_far

    def _term(self, word: str, *, live: bool) -> bool:
        if word in ("!", "-not"):
            return not self._term(self._take(), live=live)
        if word == "(":
            return self.alternatives(live=live)
        if word == "-prune":
            self.is_pruned |= live
        elif word == "-delete":
            # It leaves a folder that is not empty.
            self.is_removed |= live and self._is_file
        elif word in wrappers.FIND_RUNS:
            run = wrappers.unwrapped(
                list(takewhile(lambda w: w not in (";", "+", ""), iter(self._take, None)))
            )
            self.is_removed |= live and bool(run) and run[0] in _REMOVERS
        elif word not in _ALWAYS_TRUE:
            return self._test(word)
        return True

    def _test(self, test: str) -> bool:
        if test in ("-empty", "-false"):
            return False
        value, name = self._take(), os.path.basename(self._path)
        match test:
            case "-name":
                return fnmatch.fnmatchcase(name, value)
            case "-iname":
                return fnmatch.fnmatchcase(name.lower(), value.lower())
            case "-path" | "-wholename":
                return fnmatch.fnmatchcase(self._path, value)
            case "-ipath":
                return fnmatch.fnmatchcase(self._path.lower(), value.lower())
            case "-type":
                return ("f" if self._is_file else "d") in value
            case "-maxdepth" | "-mindepth" if value.isdecimal():
                limit = float(value)
                self.is_in_depth &= self._depth <= limit if test == "-maxdepth" else self._depth >= limit
                return True
        return self._guess

    def _take(self) -> str:
        return self._words.popleft() if self._words else ""
