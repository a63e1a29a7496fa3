"""Searches code by its syntax, with ast-grep.

That library keeps the interpreter to itself while it works, and cannot be interrupted. So it runs in a
process of its own, which ends itself when its time is up.
"""

import atexit
import contextlib
import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from errata.budget import OverBudget
from errata.errors import ErrataError

MAX_CODE = 2 * 1024 * 1024

_WORKER = Path(__file__).with_name("syntax_worker.py")
_LEAST_SECONDS = 0.25
_MOST_IDLE = 2


class MatchedCode(NamedTuple):
    line: int
    text: str


def find(grammar: str, config: str, code: str, seconds: float) -> list[MatchedCode]:
    """Raises ErrataError if ast-grep refuses `config`, and OverBudget after that much processor time."""
    if len(code) > MAX_CODE:
        raise OverBudget
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    answer = worker.ask(grammar, config, code, max(seconds, _LEAST_SECONDS))
    if len(_idle) < _MOST_IDLE:
        _idle.append(worker)
    else:
        worker.close()
    if "error" in answer:
        raise ErrataError(answer["error"])
    return [MatchedCode(*hit) for hit in answer["hits"]]


class _Worker:
    """It serves one caller at a time. Another starts its own, so that no check waits for a slow one."""

    def __init__(self) -> None:
        if not find_spec("ast_grep_py"):
            raise ErrataError("ast-grep-py is not installed, as it has no wheel for this platform")
        # With -P, nothing in the project can stand in for a module.
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(_WORKER)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=_WORKER.parent,
        )
        self._last: tuple[str, str] | None = None

    def ask(self, grammar: str, config: str, code: str, seconds: float) -> dict[str, Any]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        # Many checks look at one text, which is sent and parsed once.
        request = [grammar, config, None if self._last == (grammar, code) else code, seconds]
        self._last = grammar, code
        try:
            requests.write(json.dumps(request).encode() + b"\n")
            requests.flush()
            return dict(json.loads(answers.readline()))
        except (OSError, ValueError):
            self.close()
            raise OverBudget from None

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(OSError), self._process:
            pass


_idle: list[_Worker] = []


@atexit.register
def _close_all() -> None:
    while _idle:
        _idle.pop().close()
