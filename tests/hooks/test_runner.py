import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from errata.clients.event import Event
from errata.hooks import dispatch, runner
from errata.store import loader
from errata.wording.unasked import NUDGE
from tests.conftest import Answer, git, join_threads, snapshot, write

SAMPLES = sorted((Path(__file__).parents[1] / "data/hook-samples").glob("*.json"))
BRIEFED = ("session-start", "subagent-start", "user-prompt-submit")
TOUCH_A_FILE = tuple(f"pre-tool-use-{tool}" for tool in ("edit", "notebook-edit", "read", "write"))
SQL_RULE = "---\npaths: db/*.sql\n---\nMigrations need a down step.\n"


def fail(handler):
    raise RuntimeError("broken")


@pytest.mark.parametrize("as_text", [False, True], ids=["json", "text"])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_each_event_of_the_real_client_gets_its_answer(agent, project, sample, as_text):
    write(project / ".errata/rules/all.md", "---\npaths: '**'\n---\nKeep it tidy.\n")
    event = json.loads(sample.read_text("utf-8").replace("/home/dev/shop", project.as_posix()))
    if as_text:
        event = dict.fromkeys(vars(Event()), "") | {
            key: value if isinstance(value, str) else json.dumps(value) for key, value in event.items()
        }
    answer = Answer(json.loads(agent.call("hook", **event)))
    if sample.stem.startswith(BRIEFED + TOUCH_A_FILE):
        assert "[all] Keep it tidy." in answer.context
        assert answer["hookSpecificOutput"]["hookEventName"] == event["hook_event_name"]
        assert (answer.notice, answer.permission) == ("", None)
    elif sample.stem == "post-tool-batch-user-rejected":
        assert answer.context == f"<errata>\n{NUDGE}\n</errata>"
    else:
        assert answer == {}


@pytest.mark.parametrize("tool_input", ["{", "[]", "7", 7, None, {"file_path": 7}, "[" * 5000])
def test_a_field_of_the_wrong_shape_counts_as_missing(agent, tool_input):
    assert agent.call("hook", hook_event_name="PreToolUse", tool_name="Read", tool_input=tool_input) == "{}"


def test_errata_off_silences_every_hook(project, open_memory, connect):
    write(project / ".errata/rules/sql.md", SQL_RULE)
    agent = connect(open_memory(off=True))
    assert agent.prompt("write the migration") == {}
    assert agent.before("Write", file_path="db/a.sql") == {}
    assert agent.before("mcp__errata__stats") == {}


def test_an_exception_lets_the_action_through_with_one_notice_a_session(agent, monkeypatch):
    monkeypatch.setattr(dispatch, "handle", fail)
    first = agent.before("Bash", command="ls")
    assert list(first) == ["systemMessage"]
    assert "RuntimeError: broken" in first.notice
    assert agent.before("Bash", command="ls") == {}
    assert agent.prompt("hello", session_id="two").notice == first.notice


def test_a_failure_is_told_once_also_when_each_event_is_a_process(project, open_memory, monkeypatch):
    monkeypatch.setattr(dispatch, "handle", fail)
    answers = [runner.Hooks(open_memory()).answer({"session_id": "one"}) for _ in range(2)]
    assert list(map(list, answers)) == [["systemMessage"], []]


def test_a_late_answer_lets_the_action_through_and_counts_as_not_delivered(agent, project, monkeypatch):
    write(project / ".errata/rules/tone.md", "No exclamation marks.")
    release, reply = threading.Event(), dispatch.handle
    with monkeypatch.context() as patch:
        patch.setattr(dispatch, "handle", lambda handler: release.wait(20) and reply(handler))
        for name in ("LONG_WAIT", "SHORT_WAIT"):
            patch.setattr(runner, name, 0.05)
        first, second = agent.prompt("hello"), agent.prompt("hello")
    release.set()
    assert (list(first), second) == (["systemMessage"], {})
    assert "no answer in 0.05 s" in first.notice
    assert "[tone]" in agent.prompt("hello").context


@pytest.mark.parametrize("fault", ["corrupt", "not a folder"])
def test_a_broken_index_still_answers_with_one_notice(
    project, open_memory, connect, tmp_path, monkeypatch, fault
):
    monkeypatch.setattr(loader, "_is_settled", lambda stamp, now: True)
    write(project / ".errata/rules/tone.md", "No exclamation marks.")
    cache = tmp_path / "cache"
    if fault == "corrupt":
        with open_memory(cache=cache) as earlier:
            earlier.recall("marks")
        for file in cache.glob("*.db"):
            file.write_bytes(b"junk" * 2000)
    else:
        write(cache, "a file")
    agent = connect(open_memory(cache=cache))
    answer = agent.prompt("exclamation marks")
    assert "[tone]" in answer.context
    assert answer.notice.count("Errata: The index") == len(answer.notice.splitlines()) == 1
    assert agent.prompt("exclamation marks") == {}


def test_an_unreadable_records_folder_is_told_once(agent, project):
    write(project / ".errata", "a file")
    assert "not loaded" in agent.prompt("add a dependency").notice
    assert agent.prompt("add a dependency") == {}


def test_without_a_journal_nothing_is_sent_twice(project, open_memory, connect, tmp_path):
    agent = connect(open_memory(state=write(tmp_path / "state", "a file")))
    first = agent.prompt("hello")
    assert first.context and "journal.db cannot be used" in first.notice
    assert agent.prompt("hello") == {}


def test_twenty_prompts_that_only_recall_change_no_file(agent, project, home):
    write(project / ".errata/rules/sql.md", SQL_RULE)
    before = snapshot(project)
    for number in range(20):
        agent.prompt(f"write migration {number} with a down step")
    assert snapshot(project) == before
    assert not (home / ".errata").exists()


def test_a_linked_worktree_is_the_root_for_its_events_and_their_calls(agent, project, tmp_path):
    git(project, "commit", "--allow-empty", "-m", "first")
    linked = tmp_path.resolve() / "linked"
    git(project, "worktree", "add", str(linked))
    write(linked / ".errata/rules/sql.md", SQL_RULE)
    assert agent.before("Write", file_path=str(project / "db/x.sql")) == {}
    assert "Records for db/x.sql:\n[sql]" in agent.before("Write", file_path=str(linked / "db/x.sql")).context
    rule = {"title": "Name every index"}
    agent.hook("PreToolUse", cwd=str(linked), tool_name="mcp__errata__add_rule", tool_input=rule)
    agent.call("add_rule", **rule)
    assert len(list(linked.glob(".errata/rules/name-every-index-*.md"))) == 1
    assert not (project / ".errata").exists()


def test_another_repository_is_never_the_root(agent, tmp_path):
    write(tmp_path / "other/.errata/rules/sql.md", SQL_RULE)
    git(tmp_path / "other", "init")
    assert "[sql]" not in agent.prompt("migrations", cwd=str(tmp_path / "other")).context
    assert agent.before("Read", file_path=str(tmp_path / "other/db/x.sql")) == {}


def test_a_project_opened_through_a_link_has_the_same_rules(project, open_memory, connect, tmp_path):
    write(project / ".errata/rules/sql.md", SQL_RULE)
    (link := tmp_path / "link").symlink_to(project, target_is_directory=True)
    answer = connect(open_memory(start=link)).before("Write", file_path=str(link / "db/x.sql"))
    assert "Records for db/x.sql:\n[sql]" in answer.context


def test_korean_and_emoji_arrive_intact_in_a_locale_without_them(project):
    write(project / ".errata/rules/ko.md", "# 배송비 안내 문구\n## Why\n삼천 원 🕯️\n")
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "배송비 안내 문구"}
    done = subprocess.run(
        [sys.executable, "-m", "errata", "hook"],
        input=json.dumps(event, ensure_ascii=False).encode(),
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp949"},
        capture_output=True,
        check=True,
    )
    assert "삼천 원 🕯️" in Answer(json.loads(done.stdout)).context


def test_a_late_answer_delivers_nothing_but_a_lift_still_holds(project, agent, monkeypatch):
    write(project / ".errata/rules/pnpm.md", "---\nchecks: [{target: command, forbid: ^npm}]\n---\nUse pnpm")
    go_on, reply = threading.Event(), dispatch.handle
    with monkeypatch.context() as slow:
        slow.setattr(runner, "LONG_WAIT", 0.01)
        slow.setattr(dispatch, "handle", lambda self: go_on.wait() and reply(self))
        assert "no answer" in agent.prompt("/errata:allow pnpm").notice
        go_on.set()
        join_threads("errata-hook")
    assert agent.before("Bash", command="npm i").permission is None
    assert "[pnpm]" in agent.prompt("hello").context
