import pytest

from tests.conftest import write

TESTS = {"target": "finish", "require": r"^pytest\b", "paths": ["*.py"], "allows": "pytest -q"}
PASSED, FAILED = "..\n=== 2 passed in 0.1s ===", "F.\n=== 1 failed, 1 passed in 0.1s ==="
HIDDEN, RED, NOT_RUN = "exit status was hidden", "latest run failed", "has not succeeded since\n"
NO_MATCH = {"returnCodeInterpretation": "No matches found"}


@pytest.mark.parametrize(
    ("command", "ending", "complaint"),
    [
        ("pytest -q", {}, ""),
        ("cd web && timeout 9 poetry run pytest && git diff --stat", {}, ""),
        ("python -m pytest > log.txt 2>&1", {}, ""),
        ("pytest", {"output": "ERROR a logged error is no verdict"}, ""),
        ("pytest 2>&1 | tail -5", {"output": PASSED}, ""),
        ("pytest | tail", {"output": "\x1b[32m2 passed\x1b[0m, 0 failed"}, ""),
        ("pytest -q; echo exit=$?", {"output": "exit=0"}, ""),
        ("set -o pipefail; pytest | tail -1", {}, ""),
        ("pytest && grep TODO a.py", {"output": PASSED, **NO_MATCH}, ""),
        ("pytest | tail", {"output": "ok  \tshop/cart\t0.2s"}, ""),
        ("pytest | head -50", {"output": "ok  \tshop/cart\t0.2s"}, ""),
        ("echo 1 > b.py && pytest", {}, ""),
        ("pytest", {"fails": True}, RED),
        ("pytest | tail", {"output": FAILED}, RED),
        ("pytest && git diff --stat", NO_MATCH, RED),
        ("pytest; test -f x", {"output": FAILED, **NO_MATCH}, RED),
        ("pytest | tail", {}, HIDDEN),
        ("pytest | head -1", {"output": "ok  \tshop/cart\t0.2s"}, HIDDEN),
        ("pytest || true", {}, HIDDEN),
        ("pytest; echo done", {"output": "done"}, HIDDEN),
        ("pytest &", {}, "in the background"),
        ("pytest", {"backgroundTaskId": "b1"}, "in the background"),
        ("pytest --version", {}, NOT_RUN),
        ("uv run pytest -h", {}, NOT_RUN),
        ("pytest --collect-only -q", {}, NOT_RUN),
        ("pytest --setup-plan", {}, NOT_RUN),
        ("git stash && pytest | tail; git stash pop", {"output": PASSED}, NOT_RUN),
        ("pytest | tail; git stash; git stash pop", {"output": PASSED}, ""),
        ("uv run coverage run -m pytest", {}, ""),
        ("echo pytest", {}, NOT_RUN),
        ("pytest && sed -i s/1/2/ a.py", {}, NOT_RUN),
    ],
)
def test_only_real_success_counts(rule, turn, command, ending, complaint):
    rule("tests", TESTS)
    turn.write("a.py")
    turn.pretend(command, **ending)
    reason = turn.stop()
    assert complaint in reason
    assert bool(reason) == bool(complaint)


def test_the_latest_run_counts_unless_nothing_is_known_of_it(rule, turn):
    rule("tests", TESTS)
    turn.write("a.py")
    turn.pretend("pytest")
    turn.pretend("pytest | wc -l")
    assert not turn.stop()
    turn.pretend("pytest", fails=True)
    assert "a.py was changed, and `pytest -q` (`^pytest\\b`) has not succeeded since" in turn.stop()


def test_a_change_after_the_run_calls_for_another_unless_it_is_undone(rule, turn):
    rule("tests", TESTS)
    turn.write("a.py", "one")
    turn.pretend("pytest")
    turn.write("notes.md")
    assert not turn.stop()
    turn.write("a.py", "two")
    assert turn.stop()
    turn.write("a.py", "one")
    assert not turn.stop()


@pytest.mark.parametrize(
    "steps",
    [
        ["echo 1 > tmp.py", "rm tmp.py"],
        ["echo 1 > tmp.py && cat tmp.py && rm tmp.py"],
        ["echo 2 >> a.py", "git checkout -- a.py"],
        ["cp a.py ../saved && echo 2 >> a.py", "cp ../saved a.py"],
        ["git checkout -q other"],
    ],
)
def test_a_turn_that_leaves_the_files_as_they_were_owes_nothing(rule, turn, steps):
    rule("tests", TESTS)
    turn.commit(a_py="1\n")
    turn.run("git checkout -qb other && echo 3 > a.py && git commit -qam other && git checkout -q main")
    turn.agent.prompt("go on")
    for step in steps:
        turn.run(step)
    assert not turn.stop()


@pytest.mark.parametrize(
    "command",
    [
        "sh ../change.sh",
        "rm a.py",
        "sh ../change.sh && git commit -qam x",
        "sh ../change.sh && git stash list && git worktree list",
        "sh ../change.sh && git reset -q && git restore --staged .",
        "git checkout -q -b fix && sh ../change.sh",
        "grep -l 1 *.py | xargs sed -i.bak s/1/2/",
        'for f in *.py; do echo 2 >> "$f"; done',
        """awk 'BEGIN { print 2 > "a.py" }'""",
    ],
)
def test_whatever_changes_a_file_makes_the_run_due(project, rule, turn, command):
    rule("tests", TESTS)
    turn.commit(a_py="1\n")
    write(project.parent / "change.sh", "echo 2 > a.py")
    turn.run(command)
    assert "a.py was changed" in turn.stop()


def test_work_that_is_stashed_and_brought_back_still_needs_the_run(rule, turn):
    rule("tests", TESTS)
    turn.commit(a_py="1\n")
    turn.write("a.py", "2\n")
    turn.run("git stash -q")
    turn.run("git stash pop -q")
    assert turn.stop()


def test_what_the_required_command_changes_does_not_call_for_it_again(project, rule, turn):
    rule("format", {"target": "finish", "require": r"format\.sh"})
    write(project.parent / "format.sh", "echo tidy > a.py")
    turn.write("a.py")
    turn.run("sh ../format.sh")
    assert not turn.stop()


def test_a_debt_sends_the_agent_back_twice_and_is_not_asked_of_the_next_turn(rule, turn):
    rule("tests", TESTS)
    turn.write("a.py")
    assert [bool(turn.stop(again=again)) for again in (False, True, True)] == [True, True, False]
    assert "[tests]" in turn.agent.prompt("what did you do?").context
    assert not turn.stop()


def test_a_scratch_file_may_be_deleted_after_the_run(rule, turn):
    rule("tests", TESTS)
    turn.commit(a_py="1\n", b_py="1\n")
    turn.write("a.py")
    turn.write("try.py")
    turn.pretend("pytest")
    turn.run("rm try.py")
    assert not turn.stop()
    turn.run("rm b.py")
    assert turn.stop()


def test_a_new_file_that_git_ignores_is_scratch(project, rule, turn):
    rule("tests", TESTS)
    turn.commit(_gitignore="tmp/\nlocal.py\n")
    write(project / "local.py", "DEBUG = True\n")
    turn.write("tmp/try.py")
    turn.write("tmp/try.py", "y")
    turn.run("echo 1 > tmp/other.py")
    assert not turn.stop()
    turn.write("local.py")
    assert "local.py was changed" in turn.stop()


def test_a_companion_may_be_a_file_that_git_ignores(rule, turn):
    rule("notes", {"target": "finish", "paths": "*.py", "require_change": "notes/*.md"})
    turn.commit(_gitignore="notes/\n")
    turn.write("a.py")
    assert turn.stop()
    turn.write("notes/today.md")
    assert not turn.stop(again=True)


@pytest.mark.parametrize(
    ("reply", "waits"),
    [
        ("I need to know which database is meant.", True),
        ("Which one?\n\n" + "- A choice, explained at length.\n" * 30, True),
        ("Mended with `a ? b : c`.", False),
        ("Done. Let me know if you want more.", False),
    ],
)
def test_a_request_for_an_answer_is_told_from_a_last_word(rule, turn, reply, waits):
    rule("tests", TESTS)
    turn.write("a.py")
    assert ("you may then stop" in turn.stop(reply)) is waits


def test_a_long_pattern_is_named_by_its_example(rule, turn):
    rule("tests", TESTS | {"require": "^pytest" + "|^another runner" * 10})
    turn.write("a.py")
    assert "and a command such as `pytest -q` has not succeeded" in turn.stop()


def test_an_agent_that_needs_an_answer_is_sent_back_once(rule, turn):
    rule("tests", TESTS)
    turn.write("a.py")
    assert "you may then stop" in turn.stop("Which database is meant?")
    assert not turn.stop("I cannot run them yet. Which database is meant?", again=True)


def test_a_companion_change_may_come_from_any_turn_of_the_conversation(rule, turn):
    rule("log", {"target": "finish", "paths": "src/", "require_change": "CHANGELOG.md"})
    turn.write("docs/a.md")
    assert not turn.stop()
    turn.write("src/a.py")
    assert "src/a.py was changed, and nothing in `CHANGELOG.md` was" in turn.stop()
    turn.write("CHANGELOG.md")
    turn.agent.prompt("one more")
    turn.write("src/b.py")
    assert not turn.stop()


@pytest.mark.parametrize("in_mid_turn", [True, False])
def test_a_notification_starts_a_turn_only_if_none_is_under_way(rule, turn, agent, in_mid_turn):
    rule("tests", TESTS)
    agent.prompt("add a cart")
    turn.write("a.py")
    if not in_mid_turn:
        assert [bool(turn.stop(again=again)) for again in (False, True, True)] == [True, True, False]
    agent.prompt("<task-notification>The build has ended</task-notification>")
    assert bool(turn.stop()) is in_mid_turn
