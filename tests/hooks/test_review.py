"""A record's `review`."""

import pytest

from tests.conftest import write

TESTS = "---\nreview: true\npaths: tests/**\n---\n# No trivial tests\n## Why\nThey only cost time.\n"
REUSE = "---\nreview: true\n---\n# Reuse the retry helper with backoff\n"
HANDING_BACK = "---\nreview: true\n---\n# Do not tell the user to run the alembic migration themselves\n"


def stop(agent, reply="Done.", **fields):
    return agent.hook("Stop", last_assistant_message=reply, **fields)


@pytest.fixture
def edit(agent, project):
    def edit_one(path, text):
        call = {"tool_name": "Write", "tool_input": {"file_path": path, "content": text}}
        agent.hook("PreToolUse", **call)
        write(project / path, text)
        agent.hook("PostToolUse", **call)

    return edit_one


@pytest.fixture(autouse=True)
def rules(agent, project):
    for name, text in {"tests": TESTS, "reuse": REUSE, "back": HANDING_BACK}.items():
        write(project / f".errata/rules/{name}.md", text)
    agent.prompt("cover the cart")


def test_the_agent_is_sent_back_once_with_the_record_and_its_files(agent, edit):
    edit("tests/test_cart.py", "assert True")
    edit("cart.py", "total = 0")
    answer = stop(agent)
    assert answer["decision"] == "block"
    assert answer["reason"].splitlines()[1:-1] == [
        "Before you stop, look once at this turn's work with these corrections in mind:",
        "[tests] No trivial tests",
        "  Why: They only cost time.",
        "You changed: tests/test_cart.py, cart.py",
        "Mend what breaks one. If nothing does, say so in a few words, and do not repeat your answer.",
    ]
    assert answer.notice == "Errata asked for a look at the work, for [tests] No trivial tests"
    assert stop(agent, stop_hook_active=True) == {}


def test_a_record_rests_for_ten_prompts(agent, edit):
    reviewed = []
    for turn in range(13):
        edit("tests/test_cart.py", f"assert {turn}")
        if stop(agent):
            reviewed.append(turn)
        agent.prompt("go on")
    assert reviewed == [0, 11]


def test_a_record_without_paths_is_picked_by_the_change_or_by_the_reply(agent, edit):
    edit("net.py", "def retry(backoff): ...")
    assert "[reuse]" in stop(agent)["reason"]
    reply = "Now run the alembic migration."
    assert "[back]" in stop(agent, reply, session_id="two")["reason"]


def test_an_answer_that_only_echoes_its_question_is_not_reviewed(agent):
    agent.prompt("How does the retry helper do its backoff?")
    assert stop(agent, "The retry helper doubles each wait.") == {}


def test_no_review_comes_unless_a_record_fits(agent, edit):
    edit("README.md", "Candles")
    assert stop(agent) == {}
    agent.prompt("is there a retry helper with backoff?")
    assert stop(agent, "Yes.") == {}


def test_a_change_that_was_put_back_is_not_reviewed(agent, edit, project):
    write(project / "tests/test_cart.py", "assert total")
    edit("tests/test_cart.py", "assert True")
    edit("tests/test_cart.py", "assert total")
    assert stop(agent) == {}


def test_soon_after_a_review_a_loose_fit_is_not_enough(agent, edit):
    edit("tests/test_cart.py", "assert True")
    assert stop(agent)
    agent.prompt("go on")
    edit("net.py", "def retry(backoff): ...")
    assert stop(agent) == {}


def test_a_review_joins_a_checks_send_back_and_never_follows_one(agent, edit, project):
    write(
        project / ".errata/rules/run.md", "---\nchecks:\n  - {target: finish, require: ^pytest}\n---\nRun it"
    )
    edit("cart.py", "total = 0")
    assert "[tests]" not in stop(agent)["reason"]
    edit("tests/test_cart.py", "assert True")
    assert "[tests]" not in stop(agent, stop_hook_active=True).get("reason", "")

    agent.prompt("go on")
    edit("tests/test_cart.py", "assert False")
    reason = stop(agent)["reason"]
    assert "[run]" in reason and "[tests]" in reason


def test_a_packages_record_is_reviewed_for_its_own_files_alone(agent, edit, project):
    write(project / "web/.errata/rules/web.md", "---\nreview: true\npaths: src/**\n---\n# No dead code\n")
    edit("src/a.ts", "let a")
    assert stop(agent) == {}
    agent.prompt("go on")
    edit("web/src/a.ts", "let a")
    assert "[web]" in stop(agent)["reason"]


def test_a_busy_index_keeps_back_no_send_back(agent, edit, memory):
    edit("tests/test_cart.py", "assert True")
    with memory.ranker.lock:
        assert "[tests]" in stop(agent)["reason"]
