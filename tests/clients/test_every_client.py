"""Held calls and reviews reach the agent in each client whose hooks are commands."""

import json

import pytest

from errata.hooks.runner import Hooks
from tests.conftest import write

LONG = "Filler. " * 30


def gemini(moment, project):
    shell = {"tool_name": "run_shell_command", "tool_input": {"command": "git commit -m x"}}
    edit = {"tool_name": "write_file", "tool_input": {"file_path": "a.py", "content": "x = 1"}}
    name, fields = {
        "prompt": ("BeforeAgent", {"prompt": "Add a constant"}),
        "command": ("BeforeTool", shell),
        "edit": ("BeforeTool", edit),
        "edited": ("AfterTool", edit | {"tool_response": {"llmContent": "Done"}}),
        "stop": ("AfterAgent", {"prompt_response": "Done."}),
    }[moment]
    return {"hook_event_name": name, "session_id": "one", "cwd": str(project), **fields}


def copilot(moment, project):
    edit = {"toolName": "create", "toolArgs": {"path": "a.py", "file_text": "x = 1"}}
    fields = {
        "prompt": {"prompt": "Add a constant"},
        "command": {"toolName": "bash", "toolArgs": {"command": "git commit -m x"}},
        "edit": edit,
        "edited": edit | {"toolResult": {"textResultForLlm": "Done"}},
        "stop": {"stopReason": "end_turn"},
    }[moment]
    return {"sessionId": "one", "cwd": str(project), **fields}


def cursor(moment, project):
    edit = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "x = 1"}}
    name, fields = {
        "prompt": ("beforeSubmitPrompt", {"prompt": "Add a constant"}),
        "command": ("beforeShellExecution", {"command": "git commit -m x"}),
        "edit": ("preToolUse", edit),
        "edited": ("postToolUse", edit),
        "stop": ("stop", {"status": "completed"}),
    }[moment]
    return {"hook_event_name": name, "conversation_id": "one", "workspace_roots": [str(project)], **fields}


@pytest.fixture(params=[gemini, copilot, cursor])
def at(request, memory, project):
    """The text of the answer to a client's event."""
    hooks, client = Hooks(memory), {"client": request.param.__name__}
    return lambda moment: json.dumps(hooks.answer(request.param(moment, project) | client))


def test_a_command_is_held_once_with_its_record(at, project):
    write(project / ".errata/rules/c.md", f"---\ncommands: [git commit]\n---\n# Lint\n\n{LONG}Lint first.")
    at("prompt")
    held = at("command")
    assert ('"deny"' in held, "Lint first." in held) == (True, True)
    assert '"deny"' not in at("command")


def test_a_turn_that_changed_a_file_is_reviewed_once(at, project):
    write(project / ".errata/rules/r.md", "---\nreview: true\npaths: ['*.py']\n---\nReuse constants.")
    at("prompt")
    at("edit")
    write(project / "a.py", "x = 1")
    at("edited")
    assert "Reuse constants." in at("stop")
    assert at("stop") == "{}"
