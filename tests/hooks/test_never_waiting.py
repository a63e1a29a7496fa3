"""A check answers whatever else is stuck. Each obstacle stays until the verdict is in."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from errata.checks import calls
from errata.hooks import action, hook, prompt
from errata.hooks.runner import Hooks
from errata.search.models import Models
from errata.session.deliveries import Delivered
from tests.conftest import Answer, write

NO_FORCE = "---\nchecks: [{target: command, forbid: '^git push -f'}]\n---\n# Never force a push\n"
PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "push the branch"}


def before(tool, **given):
    return {"hook_event_name": "PreToolUse", "session_id": "one", "tool_name": tool, "tool_input": given}


@pytest.fixture
def hooks(project, memory):
    write(project / ".errata/rules/force.md", NO_FORCE)
    write(project / ".errata/rules/sql.md", "---\npaths: '*.sql'\n---\nName every index")
    return Hooks(memory)


def push(hooks):
    return Answer(hooks.answer(before("Bash", command="git push -f")))


def test_a_check_never_takes_the_indexs_lock(hooks, memory):
    with memory.ranker.lock:
        assert push(hooks).permission == "deny"


@pytest.mark.parametrize(
    ("owner", "name", "event"),
    [
        (Models, "encoder", PROMPT),
        (prompt, "at_prompt", PROMPT),
        (calls, "understand", before("Edit", file_path="a.sql", old_string="a", new_string="b")),
        (action, "before_tool", before("Read", file_path="a.sql")),
    ],
    ids=["a model that loads", "a prompt", "a slow edit", "another call"],
)
def test_a_check_does_not_wait_behind(hooks, monkeypatch, owner, name, event):
    is_stuck, let_go, real = threading.Event(), threading.Event(), getattr(owner, name)

    def stuck(*arguments):
        answer = real(*arguments)
        if not is_stuck.is_set():
            is_stuck.set()
            let_go.wait(60)
        return answer

    monkeypatch.setattr(owner, name, stuck)
    # If the check asked for the session's lock, it would now wait past its deadline.
    monkeypatch.setattr(hook, "_SESSION_SECONDS", 60)
    with ThreadPoolExecutor() as pool:
        pool.submit(hooks.answer, event)
        assert is_stuck.wait(30)
        answer = push(hooks)
        let_go.set()
    assert answer.permission == "deny"


def test_parallel_calls_deliver_a_record_once(hooks, monkeypatch):
    has_chosen, has_company, real = threading.Event(), threading.Event(), Delivered.remember

    def slowly(self, *delivery):
        real(self, *delivery)
        if has_chosen.is_set():
            has_company.set()
        has_chosen.set()
        has_company.wait(0.3)

    monkeypatch.setattr(Delivered, "remember", slowly)
    monkeypatch.setattr(hook, "_SESSION_SECONDS", 60)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(hooks.answer, before("Read", file_path="a.sql"))
        assert has_chosen.wait(30)
        answers = [hooks.answer(before("Read", file_path="b.sql")), first.result()]
    assert ["[sql]" in Answer(answer).context for answer in answers] == [False, True]
