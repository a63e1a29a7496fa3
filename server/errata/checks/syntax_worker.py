"""The process behind syntax.py: one line of JSON in, one out. It imports nothing of Errata."""

import faulthandler
import json
import re
import signal
import sys

from ast_grep_py import SgNode, SgRoot

_PARSING_SECONDS = 2.0
# By the wall clock, where there is no timer of processor time, and on a machine that is very busy.
_MOST_SECONDS = 5.0


def main() -> None:
    root: SgNode | None = None
    for line in sys.stdin.buffer:
        grammar, config, code, seconds = json.loads(line)
        faulthandler.dump_traceback_later(max(seconds, _MOST_SECONDS), exit=True)
        answer: dict[str, object]
        try:
            if code is not None:
                root = None
                _end_after(_PARSING_SECONDS)
                root = SgRoot(code.encode(errors="replace").decode(), grammar).root()
            assert root
            _end_after(seconds)
            nodes = root.find_all(json.loads(config))
            answer = {"hits": [(node.range().start.line + 1, node.text()) for node in nodes]}
        # A panic in Rust is no `Exception`.
        except BaseException as error:
            answer = {"error": _cause(error)}
        _end_after(0)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


def _end_after(seconds: float) -> None:
    """With no handler, the signal ends the process whatever it is doing. Zero clears the timer."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _cause(error: BaseException) -> str:
    """The last of the numbered causes, which says the most."""
    causes = str(error).partition("Stack backtrace")[0]
    return " ".join(re.split(r"\n +\d+: ", causes)[-1].split())


if __name__ == "__main__":
    main()
