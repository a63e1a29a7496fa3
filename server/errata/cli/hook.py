import contextlib
import json
import sys
from typing import Any

from errata.errors import ErrataError, explain
from errata.hooks.runner import Hooks
from errata.memory import Memory
from errata.settings import Settings
from errata.wording import notices

# A usage error exits with 2, which would make the client reject the user's prompt.
CONTEXT = {"ignore_unknown_options": True, "allow_extra_args": True}


def run() -> None:
    """Answer one hook event from standard input. The exit status is always 0."""
    command = "errata"
    try:
        settings = Settings.from_env()
        command = settings.command
        # Never closed, since that could wait for work that has missed its deadline.
        answer = Hooks(Memory(settings, download=False)).answer(_read_event())
    except Exception as error:
        answer = {"systemMessage": notices.failure_notice(explain(error), command)}
    print(json.dumps(answer, ensure_ascii=False))


def _read_event() -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if isinstance(event := json.loads(sys.stdin.read().lstrip("\ufeff")), dict):
            return event
    raise ErrataError("the hook expects one JSON object on standard input")
