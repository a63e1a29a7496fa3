import json
from pathlib import Path

import pytest

from errata.learning.detector import deserves_a_nudge, is_feedback
from errata.wording.unasked import NUDGE

REJECTION = json.loads(
    (Path(__file__).parents[1] / "data/hook-samples/post-tool-batch-user-rejected.json").read_bytes()
)
CORRECTION = "no, I told you to use the existing helper, not write a new one"


@pytest.mark.parametrize(
    "message",
    [
        CORRECTION,
        "from now on always run the linter before you commit",
        "when you write fixtures, can you avoid random data? I prefer fixed values",
        "앞으로 커밋 메시지는 항상 한국어로 써줘",
        "아니 그게 아니라 기존 함수를 쓰라고 했잖아",
        "The import screen is coming along and the team saw it this morning. Next is the export, with a"
        " date filter and a button for CSV. Also, you changed the config when I told you not to touch it."
        " The designs are in the shared folder.",
    ],
)
def test_corrections_and_rules_are_noticed(message):
    assert deserves_a_nudge(message)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "no worries, continue",
        "add a remember me checkbox to the login form",
        "perfect, that is exactly what I wanted",
        "why does this fail?\n\n$ make\nYou must never call this twice, always check first.\nStop.\n\nthanks",
        "로그인 페이지에 버튼 하나 추가해줘",
        "what does this mean?\n```\nNever do that. I told you not to, from now on always use locks.\n```",
    ],
)
def test_other_messages_are_not(message):
    assert not is_feedback(message)


def test_a_nudge_never_comes_two_prompts_running(agent):
    prompts = [CORRECTION, CORRECTION, CORRECTION, "add a login page", CORRECTION]
    assert [NUDGE in agent.prompt(text).context for text in prompts] == [True, False, True, False, True]


@pytest.mark.parametrize(
    "opening",
    [
        "<task-notification>\n",
        "/errata:log ",
        '<pasted_content id="1f">\n',
        "Implement the following plan:\n",
    ],
)
def test_a_machine_message_a_paste_or_a_command_is_no_feedback(agent, opening):
    assert NUDGE not in agent.prompt(f"{opening}from now on never do X").context


def test_a_reply_to_a_permission_dialog_is_heard_but_not_a_file_that_quotes_one(agent):
    [call] = REJECTION["tool_calls"]
    quoted = call | {"tool_response": f"1\t{call['tool_response']}"}
    assert agent.hook("PostToolBatch", tool_calls=[quoted, {"tool_response": []}, 3]) == {}
    assert NUDGE in agent.hook("PostToolBatch", tool_calls=[call]).context


def test_quiet_neither_nudges_nor_keeps_the_words(project, open_memory, connect):
    memory = open_memory(quiet=True)
    assert NUDGE not in connect(memory).prompt(CORRECTION).context
    assert memory.journal.events("noticed") == []
