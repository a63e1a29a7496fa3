import datetime as dt
import json
import tracemalloc

import pytest

from errata.clients.claude_transcripts import ClaudeTranscript
from tests.conftest import write

REJECTED = (
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nNo."
)
HUMAN, TASK = {"kind": "human"}, {"kind": "task-notification"}


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def assistant(*blocks, **fields):
    return {"type": "assistant", "message": {"content": list(blocks)}, **fields}


def text(words):
    return {"type": "text", "text": words}


def result(content, is_error=True):
    return {"type": "tool_result", "content": content, "is_error": is_error}


def queued(**fields):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "No.", **fields}}


def answered(answer):
    question = {"question": "Which?", "options": [{"label": "Tabs"}, {"label": "Spaces"}]}
    outcome = {"questions": [question], "answers": {"Which?": answer}}
    return user([result("Answered.", is_error=False)], toolUseResult=outcome)


def use(name, id="", **input):
    return {"type": "tool_use", "id": id, "name": name, "input": input}


def command(name):
    parts = {"message": name, "name": f"/{name}", "args": "No."}
    return "\n".join(f"<command-{tag}>{value}</command-{tag}>" for tag, value in parts.items())


def transcript(path, *entries):
    lines = (entry if isinstance(entry, bytes) else json.dumps(entry).encode() for entry in entries)
    return write(path, b"\n".join(lines))


def said(path):
    return [message.text for message in ClaudeTranscript(path).messages()]


@pytest.mark.parametrize(
    "entry",
    [
        user("No.", origin=HUMAN, promptSource="typed"),
        user("No."),
        user([text("<ide_opened_file>a.py</ide_opened_file>"), {"type": "image"}, text("No.")]),
        user([text("No."), text("<system-reminder>Be brief.</system-reminder>")]),
        user(command("review"), origin=HUMAN),
        queued(origin=HUMAN),
        queued(prompt=[text("No.")], commandMode="prompt"),
        user([result("Rejected.")], toolDenialKind="user-rejected", userFeedback="No."),
        user([result(REJECTED)]),
        user([result([text(REJECTED)])]),
        user("<system_instruction>\nYou are working inside an app.\n</system_instruction>\n\nNo."),
        user('<pasted_content id="1f">\nNever do that.\n</pasted_content id="1f">\nNo.'),
        answered("No."),
    ],
)
def test_what_the_user_typed_is_read_in_each_of_its_forms(home, entry):
    assert said(transcript(home / "t.jsonl", entry)) == ["No."]


@pytest.mark.parametrize(
    "entry",
    [
        user("No.", origin=TASK),
        user("<task-notification>No.</task-notification>"),
        user("No.", isMeta=True),
        user("No.", isCompactSummary=True),
        user("No.", isSidechain=True),
        user([result(REJECTED)], isSidechain=True),
        user([result("No.")]),
        user([result(REJECTED, is_error=False)]),
        user(command("errata:log")),
        user(command("compact")),
        user("Implement the following plan:\n\n# Plan\nNever do that."),
        user([result(REJECTED.replace("No.", "The user wants to clarify these questions."))]),
        answered("Tabs"),
        user("<command-name>/clear</command-name>"),
        queued(origin=TASK),
        queued(commandMode="task-notification"),
        assistant(text("No.")),
        {"type": "queue-operation", "content": "No."},
        {"type": "user", "message": "No.", "attachment": 3},
        user([None, 3, {"text": 3}]),
        ["No."],
        b'{"type": "user", "message": {"content": "No',
        b"\xff\x00\xfe",
        pytest.param(b"[" * 100_000, id="nested"),
    ],
)
def test_machine_messages_and_torn_lines_are_passed_over(home, entry):
    assert said(transcript(home / "t.jsonl", entry, user("Next."))) == ["Next."]


def test_a_message_comes_with_its_time_and_what_the_agent_did_last(home):
    install = {"type": "tool_use", "name": "Bash", "input": {"description": "Add it", "command": "npm i"}}
    path = transcript(
        home / "t.jsonl",
        assistant(text("Adding it."), install),
        assistant({"type": "thinking", "thinking": "Hm."}),
        assistant(text("A subagent's answer."), isSidechain=True),
        user("No.", timestamp="2026-03-01T12:00:00.000Z"),
        user("No.", timestamp="soon"),
    )
    first, second = ClaudeTranscript(path).messages()
    assert (first.context, first.time) == ("Bash: npm i", dt.datetime(2026, 3, 1, 12, tzinfo=dt.UTC))
    assert second.time is None


def test_enormous_lines_are_read_in_bounded_memory_and_a_screenshot_keeps_its_words(home):
    screenshot = {"type": "image", "source": {"data": "iVBORw0K" * 3_000_000}}
    path = transcript(
        home / "t.jsonl",
        user([screenshot, text("Not blue.")]),
        user("a log line " * 3_000_000),
        user("Next."),
    )
    tracemalloc.start()
    try:
        assert said(path) == ["Not blue.", "Next."]
        assert tracemalloc.get_traced_memory()[1] < 12_000_000
    finally:
        tracemalloc.stop()


def test_a_conversation_is_replayed_as_hook_events_with_its_subagents_in_between(home):
    def at(second, **fields):
        return {"timestamp": f"2026-03-01T12:00:{second:02}Z", "cwd": "/shop", "gitBranch": "cart", **fields}

    path = transcript(
        home / "t.jsonl",
        user("Add lodash.", **at(1)),
        assistant(text("Adding it."), use("Bash", "a", command="npm i"), **at(2)),
        user([{**result("Exit code 1"), "tool_use_id": "a"}], **at(5)),
        assistant(text("It failed."), **at(6)),
        user("Use pnpm.", **at(7)),
    )
    transcript(
        home / "t/subagents/agent-1.jsonl",
        assistant(use("Read", "b", file_path="/shop/a"), **at(3, isSidechain=True, agentId="1")),
        user([{**result("x", is_error=False), "tool_use_id": "b"}], **at(4, isSidechain=True, agentId="1")),
    )
    steps = list(ClaudeTranscript(path).steps())
    assert [(s.event.hook_event_name, s.event.tool_name, s.event.agent_id) for s in steps] == [
        ("UserPromptSubmit", "", ""),
        ("PreToolUse", "Bash", ""),
        ("PreToolUse", "Read", "1"),
        ("PostToolUse", "Read", "1"),
        ("PostToolUseFailure", "Bash", ""),
        ("Stop", "", ""),
        ("UserPromptSubmit", "", ""),
    ]
    assert (steps[4].event.tool_input, steps[4].event.error) == ({"command": "npm i"}, "Exit code 1")
    assert (steps[5].event.last_assistant_message, steps[5].branch) == ("It failed.", "cart")
    assert len({step.id for step in steps}) == len(steps)
