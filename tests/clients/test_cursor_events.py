"""Cursor cannot be run here, so these are the events and replies of its documentation."""

import json

import pytest

from errata.hooks.runner import Hooks
from tests.conftest import write

LONG = "Filler. " * 30


@pytest.fixture
def send(memory, project):
    hooks = Hooks(memory)

    def send_one(name, **fields):
        common = {"conversation_id": "one", "generation_id": "g", "workspace_roots": [str(project)]}
        return hooks.answer({"client": "cursor", "hook_event_name": name, **common, **fields})

    return send_one


def rule(project, *checks):
    write(project / ".errata/rules/r.md", f"---\nchecks: {json.dumps(checks)}\n---\n# A rule\n")


def ran(send, command, status):
    output = json.dumps({"exitCode": status, "stdout": ""})
    return send("postToolUse", tool_name="Shell", tool_input={"command": command}, tool_output=output)


def test_the_briefing_comes_at_the_start_and_after_a_compaction_with_the_next_result(send, project):
    write(project / ".errata/rules/tone.md", "---\nalways: true\n---\nNo exclamation marks.")
    assert "No exclamation marks." in send("sessionStart", session_id="one")["additional_context"]
    assert send("preCompact", trigger="auto") == {}
    assert "No exclamation marks." in ran(send, "ls", 0)["additional_context"]


def test_what_a_prompt_recalls_comes_once_with_the_first_result(send, project):
    write(project / ".errata/rules/lock.md", f"# Lock files\n\n{LONG}Regenerate them with care.")
    send("sessionStart")
    assert send("beforeSubmitPrompt", prompt="Regenerate the lock files") == {"continue": True}
    assert "with care" in ran(send, "ls", 0)["additional_context"]
    assert ran(send, "ls", 0) == {}


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("beforeShellExecution", {"command": "npm i"}),
        ("preToolUse", {"tool_name": "Shell", "tool_input": {"command": "npm i"}}),
        ("preToolUse", {"tool_name": "Write", "tool_input": {"file_path": "b.js", "content": "log()"}}),
        ("preToolUse", {"tool_name": "Write", "tool_input": {"path": "b.js", "contents": "log()"}}),
        (
            "preToolUse",
            {
                "tool_name": "StrReplace",
                "tool_input": {"path": "a.js", "old_string": "test()", "new_string": ""},
            },
        ),
        ("preToolUse", {"tool_name": "Delete", "tool_input": {"file_path": "a.js"}}),
    ],
)
def test_a_forbidden_call_is_denied_with_words_for_both(send, project, event, fields):
    write(project / "a.js", "test()\n")
    rule(
        project,
        *(
            {"target": target, "forbid": text}
            for target, text in [("command", "^npm i"), ("edit", "log"), ("removed", "test")]
        ),
    )
    answer = send(event, **fields)
    assert (answer["permission"], "[r]" in answer["agent_message"]) == ("deny", True)
    assert "errata:allow r" in answer["user_message"]


def test_a_write_whose_text_is_not_given_removes_nothing(send, project):
    write(project / "a.js", "test()\n")
    rule(project, {"target": "removed", "forbid": "test"})
    assert send("preToolUse", tool_name="Write", tool_input={"file_path": "a.js"}) == {}


def test_the_user_is_asked_where_cursor_can_ask_and_elsewhere_the_call_is_denied(send, project):
    rule(
        project,
        {"target": "command", "forbid": "^npm i", "action": "ask"},
        {"target": "edit", "forbid": "log", "action": "ask"},
    )
    answers = [
        send("beforeShellExecution", command="npm i"),
        send("beforeMCPExecution", mcp_server_name="errata", tool_name="forget", tool_input='{"id": "r"}'),
        send("beforeMCPExecution", mcp_server_name="notes", tool_name="forget", tool_input='{"id": "r"}'),
        send("preToolUse", tool_name="Write", tool_input={"file_path": "b.js", "content": "log()"}),
    ]
    assert [answer.get("permission") for answer in answers] == ["ask", "ask", None, "deny"]


def test_a_turn_is_sent_back_until_the_required_command_has_succeeded(send, project):
    rule(project, {"target": "finish", "paths": ["*.js"], "require": "^pytest"})
    edit = {"tool_name": "Write", "tool_input": {"file_path": "a.js", "content": "start()"}}
    send("preToolUse", **edit)
    write(project / "a.js", "start()")
    send("postToolUse", **edit)
    ran(send, "pytest", 1)
    assert send("stop", status="aborted", loop_count=0) == {}
    assert "[r]" in send("stop", status="completed", loop_count=0)["followup_message"]
    ran(send, "pytest", 0)
    assert send("stop", status="completed", loop_count=1) == {}


def test_our_own_follow_up_starts_no_new_turn_so_sending_back_ends(send, project):
    rule(project, {"target": "reply", "forbid": "Certainly"})
    send("beforeSubmitPrompt", prompt="Hello")
    sent_back = []
    for _ in range(5):
        send("afterAgentResponse", text="Certainly.")
        if not (follow_up := send("stop", status="completed", loop_count=0).get("followup_message")):
            break
        sent_back.append(follow_up)
        send("beforeSubmitPrompt", prompt=follow_up)
    assert len(sent_back) == 2


def test_a_rule_that_does_not_read_is_told_through_the_agent(send, project):
    rule(project, {"target": "command", "forbid": "("})
    send("beforeSubmitPrompt", prompt="Hello")
    assert "Tell the user: Errata: " in ran(send, "ls", 0)["additional_context"]


def test_a_check_that_stops_holding_is_told_through_the_agent(send, project):
    rule(project, {"target": "command", "forbid": "^npm i"})
    send("sessionStart")
    (project / ".errata/rules/r.md").unlink()
    assert send("beforeShellExecution", command="npm i") == {}
    assert "[r]" in ran(send, "npm i", 0)["additional_context"].partition("Tell the user")[2]


def test_another_servers_tool_is_judged_under_its_full_name(send, project):
    rule(project, {"target": "tool", "forbid": '^mcp__db__run .*"sql": "DROP'})
    call = {"mcp_server_name": "db", "tool_name": "run", "tool_input": '{"sql":"DROP TABLE a"}'}
    assert send("beforeMCPExecution", **call)["permission"] == "deny"
