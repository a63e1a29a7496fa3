import datetime as dt
import json
import os
import re
import time

import pytest

from errata.store.journal import DAY
from tests.conftest import git, write

CHECK = {"target": "command", "forbid": "^npm", "catches": "npm i", "allows": "pnpm i"}
CORRECTION = "no, I told you to use the existing helper with token=" + "abc123def456"


def saved_report(project):
    return next(project.glob(".errata/reports/*")).read_text(encoding="utf-8")


@pytest.fixture
def later(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * DAY)


@pytest.mark.parametrize(
    ("tool", "again"),
    [
        ("add_rule", {"title": "Use pnpm"}),
        ("add_rule", {"title": "Use pnpm", "why": "Said once more."}),
        ("log", {"category": "misunderstanding", "lesson": "use pnpm."}),
    ],
)
def test_a_rule_that_was_delivered_and_corrected_again_is_prescribed_a_check(project, agent, tool, again):
    id = agent.save("add_rule", title="Use pnpm")
    agent.prompt("hello")
    agent.call(tool, **again)
    answer = agent.call("report")
    assert f"Prescription: check\n  Known, and corrected again: [{id}] Use pnpm" in answer
    assert "**Known, and corrected again:** Use pnpm" in saved_report(project)

    agent.call("revise", id=id, changes={"checks": [CHECK]})
    assert "Known, and" not in agent.call("report", save=False)
    agent.call("add_rule", title="Use pnpm")
    assert "Prescription: skill" in agent.call("report", save=False)


def test_a_rule_that_was_repeated_before_it_was_ever_delivered_has_not_failed(agent):
    agent.call("add_rule", title="Use pnpm")
    agent.call("add_rule", title="Use pnpm")
    agent.prompt("hello")
    answer = agent.call("report")
    assert "corrected again 1 time. Prescription: rule" in answer and "Known, and" not in answer


def test_a_teammate_sees_that_a_rule_was_broken_until_it_is_revised(agent, errata, in_a_clone, go_to_day):
    rule = agent.save("add_rule", title="Use pnpm")
    in_a_clone("list")
    go_to_day(3)
    lesson = agent.save("log", category="misunderstanding", lesson="Never run npm")
    agent.call("report", patterns=[{"name": "npm", "ids": [rule, lesson]}])
    for run in (errata, in_a_clone):
        assert "npm, corrected again 1 time. Prescription: check" in run("report", "--no-save").out


def test_a_mere_neighbour_of_a_delivered_rule_waits_for_the_agent_to_confirm(agent):
    rule = agent.save("add_rule", title="Install packages with pnpm")
    agent.prompt("hello")
    lesson = agent.save("log", category="misunderstanding", lesson="Packages come from pnpm", pattern="npm")
    assert f"(pattern: npm)\n  Possibly in spite of: [{rule}]" in agent.call("report", save=False)
    assert "Prescription: check" in agent.call("report", patterns=[{"name": "npm", "ids": [rule, lesson]}])


def test_a_check_that_keeps_being_lifted_is_named(project, agent):
    id = agent.save("add_rule", title="Use pnpm", checks=[CHECK])
    agent.prompt(f"/errata:allow {id}")
    assert "lifted" not in agent.call("report")
    agent.prompt(f"/errata:allow {id}", session_id="two")
    assert f"[{id}] Use pnpm (2 times)" in agent.call("report")
    assert "): lifted 2 times" in saved_report(project)
    agent.call("revise", id=id, changes={"checks": [CHECK | {"unless": " -g"}]})
    agent.prompt(f"/errata:allow {id}", session_id="three")
    assert "lifted" not in agent.call("report")


@pytest.fixture
def repeated(project, agent):
    """The file of a rule that was delivered and then said again."""
    file = write(project / ".errata/rules/pnpm.md", "# Use pnpm\n")
    agent.prompt("hello")
    agent.call("add_rule", title="Use pnpm")
    return file


def touch(file):
    # A file's own clock may lag a few milliseconds behind the journal's.
    os.utime(file, (time.time(), time.time()))


@pytest.mark.parametrize(
    "text", ["---\nchecks:\n  - {target: command, forbid: ^npm}\n---\n# Use pnpm", "# Use pnpm\nRun add.sh."]
)
def test_a_rule_that_is_revised_by_hand_starts_afresh(agent, repeated, text):
    touch(write(repeated, text))
    assert agent.call("report").startswith("Nothing to report")


def test_neither_a_patterns_name_nor_a_checkout_is_a_revision(project, agent, repeated):
    assert "corrected again" in agent.call("report", patterns=[{"name": "npm", "ids": ["pnpm"]}])
    touch(repeated)
    assert "corrected again" in agent.call("report")
    assert "as one machine saw\n\n### npm\n\nTimes corrected again: 1." in saved_report(project)


def test_a_new_worktree_keeps_what_the_journal_saw(project, errata, repeated, monkeypatch):
    git(project, "add", ".")
    git(project, "commit", "--quiet", "-m", "Start")
    git(project, "worktree", "add", "--quiet", "../fix")
    monkeypatch.chdir(project.parent / "fix")
    assert "Known, and corrected again: [pnpm]" in errata("report").out


def test_unrecorded_feedback_is_masked_only_counted_in_the_file_and_dropped_after_a_month(
    project, agent, memory, later
):
    agent.prompt("from now on always run the linter before you commit")
    agent.call("add_rule", title="Lint first")
    agent.prompt(CORRECTION)
    answer = agent.call("report")
    assert (
        'never recorded: 1. The latest:\n- "no, I told you to use the existing helper with token=[masked]"'
        in answer
    )
    assert "never recorded: 1." in saved_report(project)
    assert "helper" not in saved_report(project)
    later(31)
    agent.prompt("hello", session_id="later")
    assert memory.journal.events("noticed") == []


def test_ten_new_lessons_bring_a_reminder_at_most_once_a_week_until_a_report(agent, later):
    for number in range(10):
        assert agent.prompt("hello").notice == ""
        agent.call("log", category="environment", lesson=f"Lesson {number}")
    assert agent.prompt("hello").notice == "Errata: 10 new lessons. /errata:report finds the lightest fix."
    assert agent.prompt("hello", session_id="two").notice == ""
    later(8)
    assert "10 new lessons" in agent.prompt("hello", session_id="three").notice
    agent.call("report")
    later(16)
    assert agent.prompt("hello", session_id="four").notice == ""


@pytest.mark.parametrize(
    ("days", "quiet", "reminded"), [(19, False, False), (23, False, True), (23, True, False)]
)
def test_a_pattern_that_has_waited_three_weeks_brings_a_reminder(
    project, open_memory, connect, days, quiet, reminded
):
    for name, age in (("a", days), ("b", 1)):
        day = dt.date.today() - dt.timedelta(age)
        write(
            project / f".errata/lessons/{name}.md",
            f"---\ndate: {day}\npattern: flaky\n---\n# Lesson {name}\n",
        )
    notice = connect(open_memory(quiet=quiet)).prompt("hello").notice
    assert ('"flaky" has kept coming back' in notice) == reminded


def test_context_is_no_part_of_a_pattern(agent):
    id = agent.save("set_project_context", title="Hosting", content="One box.")
    assert "leave it out" in agent.refused("report", patterns=[{"name": "a", "ids": [id]}])


def test_a_lesson_that_resembles_a_rule_is_to_be_joined_to_it_and_not_forgotten(agent):
    agent.call("add_rule", title="Install packages with pnpm")
    answer = agent.call("log", category="misunderstanding", lesson="Packages come from pnpm")
    assert "If one is the same problem, call report(patterns=" in answer
    assert "forget(" not in answer


def test_unread_conversations_bring_a_reminder_until_they_are_scanned(project, home, agent, errata, later):
    agent.call("add_rule", title="Use pnpm")
    folder = home / ".claude/projects" / re.sub(r"\W|_", "-", str(project))
    for number in range(20):
        said = {"type": "user", "cwd": str(project), "message": {"role": "user", "content": f"Task {number}"}}
        write(folder / f"{number}.jsonl", json.dumps(said | {"timestamp": "2026-01-01T10:00:00Z"}) + "\n")
    assert "20 conversations not yet read" in agent.prompt("hello").notice
    errata("scan", "--digest", "--new")
    later(8)
    assert agent.prompt("hello", session_id="two").notice == ""


def test_a_declined_pattern_brings_no_reminder(project, agent, lesson):
    for id in "ab":
        lesson(id, f"Lesson {id}", pattern="flaky")
    write(project / ".errata/patterns/flaky.md", "---\ndeclined: true\ndate: 2025-03-02\n---\n")
    assert agent.prompt("hello").notice == ""
