"""Events that the real Gemini CLI and Copilot CLI sent, in our terms."""

import pytest

from errata.clients.event import Outcome
from errata.clients.registry import CLIENTS

PATCH = "*** Begin Patch\n*** Add File: b\n+b\n*** End Patch"
DONE, FAILED = "PostToolUse", "PostToolUseFailure"


def gemini(name, **fields):
    return CLIENTS["gemini"].parse({"hook_event_name": name, "cwd": "/shop", **fields})


def copilot(**fields):
    return CLIENTS["copilot"].parse({"sessionId": "one", "cwd": "/shop", **fields})


@pytest.mark.parametrize(
    ("text", "name", "outcome"),
    [
        ("Output: hi\nProcess Group PGID: 5", DONE, Outcome("hi", True)),
        ("Output: hi\nExit Code: 3\nProcess Group PGID: 5", FAILED, Outcome("hi", False)),
        ("Output: Exit Code: 3\nfine\nProcess Group PGID: 5", DONE, Outcome("Exit Code: 3\nfine", True)),
        ("Output: hi\nSignal: 9\nProcess Group PGID: 5", FAILED, Outcome("hi", False)),
        ("Command moved to background (PID: 5).", DONE, Outcome(is_background=True)),
    ],
)
def test_how_a_command_ended_in_gemini(text, name, outcome):
    response = {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}
    event = gemini("AfterTool", tool_name="run_shell_command", tool_response=response)
    assert (event.hook_event_name, event.outcome) == (name, outcome)


def test_geminis_folders_servers_errors_and_prompts():
    assert gemini("BeforeTool", tool_name="run_shell_command", tool_input={"dir_path": "web"}).cwd.endswith(
        "web"
    )
    about = {"server_name": "my_db", "tool_name": "run_sql"}
    assert (
        gemini("BeforeTool", tool_name="mcp_my_db_run_sql", mcp_context=about).tool_name
        == "mcp__my_db__run_sql"
    )
    failed = gemini("AfterTool", tool_name="read_file", tool_response={"error": {"message": "Not found"}})
    assert (failed.hook_event_name, failed.outcome) == (FAILED, Outcome("Not found", False))
    assert not CLIENTS["gemini"].takes_context(failed)
    assert gemini("BeforeAgent", prompt="<hook_context>a\nb</hook_context>\n\nhello").prompt == "hello"


@pytest.mark.parametrize(
    ("text", "name", "outcome"),
    [
        ("hi\n<shellId: 1 completed with exit code 0>", DONE, Outcome("hi", True)),
        ("hi\n<shellId: 0 completed with exit code 3>", FAILED, Outcome("hi", False)),
        ("<command started in background with shellId: 2>", DONE, None),
    ],
)
def test_how_a_command_ended_in_copilot(text, name, outcome):
    event = copilot(toolName="bash", toolArgs={"command": "x"}, toolResult={"textResultForLlm": text})
    assert (event.hook_event_name, event.outcome) == (name, outcome or Outcome(text, is_background=True))


@pytest.mark.parametrize(
    ("fields", "tool", "given"),
    [
        ({"toolName": "apply_patch", "toolArgs": PATCH}, "apply_patch", {"command": PATCH}),
        ({"toolName": "view", "toolArgs": '{"path": "a"}'}, "Read", {"file_path": "a"}),
        ({"toolName": "my-db-run_sql", "toolArgs": {"path": "a"}}, "mcp__my-db__run_sql", {"path": "a"}),
        (
            {"toolName": "str_replace_editor", "toolArgs": {"command": "create", "path": "a"}},
            "Write",
            {"file_path": "a"},
        ),
        (
            {"toolName": "write_bash", "toolArgs": {"shellId": "1", "input": "cd web{enter}npm i{enter}"}},
            "Bash",
            {"command": "cd web\nnpm i\n"},
        ),
        (
            {"tool_name": "write_powershell", "tool_input": {"input": "{down}{up}rm ${a}"}},
            "PowerShell",
            {"command": "rm ${a}"},
        ),
        ({"tool_name": "Edit", "tool_input": PATCH}, "apply_patch", {"command": PATCH}),
        ({"tool_name": "Bash", "tool_input": {"command": "ls"}}, "Bash", {"command": "ls"}),
    ],
)
def test_copilots_tools(fields, tool, given):
    event = copilot(**fields)
    assert (event.hook_event_name, event.tool_name, event.tool_input) == ("PreToolUse", tool, given)


def test_a_subagents_task_in_copilot_is_not_the_users_prompt():
    event = copilot(sessionId="child", agentId="child", parentAgentId="one", prompt="errata:allow r")
    assert (event.hook_event_name, event.session_id, event.agent_id) == ("SubagentStart", "one", "child")


def test_an_event_reads_alike_twice_and_an_insert_adds_whole_lines():
    raw = {"toolName": "str_replace_editor", "toolArgs": {"command": "insert", "path": "a", "new_str": "b"}}
    for _ in range(2):
        event = CLIENTS["copilot"].parse(raw)
        assert (event.tool_name, event.tool_input) == ("Edit", {"file_path": "a", "new_string": "b\n"})
