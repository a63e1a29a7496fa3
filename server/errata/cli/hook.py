import json
import sys

from errata.agent import wording
from errata.agent.hooks import Hooks
from errata.errors import explain
from errata.memory import Memory

# A usage error exits with 2, which would make the client reject the user's prompt.
CONTEXT = {"ignore_unknown_options": True, "allow_extra_args": True}


def run() -> None:
    """Answer one hook event from standard input. The exit status is always 0."""
    try:
        event = json.loads(sys.stdin.read().lstrip("\ufeff"))
        if not isinstance(event, dict):
            raise ValueError("send one JSON object")
        answer = Hooks(Memory(download=False)).answer(event)
    except Exception as error:
        answer = {"systemMessage": wording.failure_notice(explain(error), "errata")}
    print(json.dumps(answer, ensure_ascii=False))
