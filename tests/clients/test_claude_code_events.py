"""What Claude Code's events say about a call that is over."""

import pytest

from errata.clients.event import Outcome
from errata.clients.registry import client_named

RUN = {"command": "pytest"}


@pytest.mark.parametrize(
    ("tool", "given", "response", "outcome"),
    [
        ("Bash", RUN, {"stdout": "3 passed", "stderr": "slow"}, Outcome("3 passed\nslow", True)),
        ("Bash", RUN, "", Outcome("", True)),
        ("Bash", RUN, {"stdout": "", "returnCodeInterpretation": "No matches found"}, Outcome("", False)),
        ("Bash", RUN, {"stdout": "", "exitMeaning": "Files differ"}, Outcome("", False)),
        ("Bash", RUN, {"stdout": "", "interrupted": True}, Outcome("", False)),
        ("Bash", RUN, {"stdout": "", "backgroundTaskId": "b1"}, Outcome(is_background=True)),
        ("Bash", RUN | {"run_in_background": True}, "", Outcome(is_background=True)),
        ("Bash", RUN, {"stdout": "a", "persistedOutputPath": "/all"}, Outcome("a", True, output_file="/all")),
        ("mcp__db__run", RUN, "done", Outcome("done", True)),
    ],
)
def test_the_outcome_of_a_call(tool, given, response, outcome):
    raw = {"tool_name": tool, "tool_input": given, "tool_response": response}
    assert client_named("").parse({"hook_event_name": "PostToolUse", **raw}).outcome == outcome


def test_the_outcome_of_a_failure_is_its_error():
    event = client_named("").parse({"hook_event_name": "PostToolUseFailure", "error": "Exit code 3"})
    assert event.outcome == Outcome("Exit code 3", succeeded=False)
