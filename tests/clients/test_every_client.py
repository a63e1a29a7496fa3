"""What reaches the agent in the clients whose hooks are commands, on their events."""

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


def test_a_check_asks_the_user_where_the_client_can_and_else_denies(at, project, request):
    check = "{target: command, forbid: '^git commit', action: ask}"
    write(project / ".errata/rules/r.md", f"---\nchecks: [{check}]\n---\n# A rule")
    expected = '"deny"' if request.node.callspec.params["at"] is gemini else '"ask"'
    assert expected in at("command")


def test_copilot_is_spared_the_approval_of_a_harmless_call_and_its_subagents_are_briefed(memory, project):
    write(project / ".errata/rules/tone.md", "---\nalways: true\n---\nNo exclamation marks.")
    hooks, common = Hooks(memory), {"client": "copilot", "sessionId": "one", "cwd": str(project)}
    assert hooks.answer(common | {"toolName": "errata-stats"})["permissionDecision"] == "allow"
    task = {"sessionId": "child", "agentId": "child", "parentAgentId": "one", "prompt": "Look around"}
    assert "No exclamation marks." in hooks.answer(common | task)["additionalContext"]


def test_gemini_is_briefed_again_at_the_prompt_after_a_compression(memory, project):
    write(project / ".errata/rules/tone.md", "---\nalways: true\n---\nNo exclamation marks.")
    hooks, prompt = Hooks(memory), gemini("prompt", project) | {"client": "gemini"}
    answers = [
        hooks.answer(event) for event in (prompt, prompt, prompt | {"hook_event_name": "PreCompress"}, prompt)
    ]
    assert ["No exclamation marks." in str(answer) for answer in answers] == [True, False, False, True]
