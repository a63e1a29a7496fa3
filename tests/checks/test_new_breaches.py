"""Only a new breach counts, by whatever route it comes, unless a comment waives it."""

from collections import Counter

import pytest
from hypothesis import given, strategies

from errata.budget import OverBudget
from errata.checks import changes
from errata.checks.changes import Change
from errata.session import worktree
from tests.conftest import git, write

NO_LOG = {"target": "edit", "forbid": r"console\.log\("}
AS_CODE = {"target": "code", "language": "javascript", "forbid": "console.log($$$)"}
OLD = "start()\nconsole.log(a)\none()\ntwo()\nend()\n"
TEXTS = strategies.lists(strategies.sampled_from(["a", "b", " ", "\n", "\n", "\r\n"])).map("".join)
both = pytest.mark.parametrize("check", [NO_LOG, AS_CODE], ids=["edit", "code"])


@both
def test_a_match_on_an_edited_line_is_not_new(project, rule, agent, check):
    rule("log", check)
    write(project / "a.js", OLD)
    old = [
        OLD.replace("(a)", "(b, c)"),
        OLD.replace("console", "if (debug) console"),
        "more()\n" + OLD.replace("(a)", "(b)").replace("end", "stop"),
        OLD.replace("console.log(a)\n", "") + "  console.log(a)\n",
    ]
    new = [
        OLD + "console.log(a)\n",
        OLD.replace("(a)", "(a); console.log(b)"),
        OLD.replace("console.log(a)\n", "") + "console.log(b)\n",
        OLD.replace("(a)", "(b)\nconsole.log(c)"),
    ]
    assert [text for text in old + new if agent.before("Write", file_path="a.js", content=text).reason] == new


@both
def test_a_line_may_move_to_another_file_once(rule, turn, check):
    turn.commit(a_js=OLD)
    rule("log", check)
    assert turn.write("b.js", "console.log(a)\n").permission == "deny"
    assert turn.ask("echo 'start()' > a.js; echo 'console.log(a)' > b.js").permission is None
    turn.write("a.js", "start()\n")
    assert turn.write("b.js", "console.log(a)\n").permission is None
    assert turn.write("c.js", "console.log(a)\n").permission == "deny"


def test_a_line_that_is_edited_or_moved_is_not_removed(rule, turn):
    turn.commit(a_py="def test_a():\n    pass\n")
    rule("keep", {"target": "removed", "forbid": "^def test_"})
    assert turn.write("a.py", "").permission == "deny"
    assert turn.ask("echo 'def test_a(db):' > a.py").permission is None
    turn.write("b.py", "def test_a():\n    pass\n")
    assert turn.write("a.py", "").permission is None


def test_an_edit_is_placed_whichever_quotes_the_file_has(project, rule, agent):
    rule("keep", {"target": "removed", "forbid": "^Licence: “MIT”"})
    write(project / "a.md", "Title\nLicence: “MIT”\n")
    assert (
        agent.before("Edit", file_path="a.md", old_string='Licence: "MIT"\n', new_string="").permission
        == "deny"
    )


def test_the_work_on_a_large_file_is_bounded(monkeypatch):
    monkeypatch.setattr(changes, "MAX_LINES", 10)
    text = "line\n" * 1000
    assert Change("a", f"{text}old\n{text}", f"{text}new\n{text}").added[0].lines == [(1001, "new")]
    with pytest.raises(OverBudget):
        _ = Change("a", f"old\n{text}old", f"new\n{text}new").added


@both
@pytest.mark.parametrize(
    ("text", "permission"),
    [
        ("console.log(1) // errata-allow: log it is the output", "ask"),
        ("/* errata-allow: [log] */\nconsole.log(1)", "ask"),
        ("// errata-allow: log for later", "ask"),
        ("// errata-allow: log too far\n\nconsole.log(1)", "deny"),
        ("console.log(1) // errata-allow: log-other reason", "deny"),
        ("console.log('errata-allow: log in a string')", "deny"),
        ("// errata-allow: unknown reason", None),
    ],
)
def test_the_user_is_asked_about_a_waiver_that_the_agent_writes(rule, turn, check, text, permission):
    rule("log", check)
    answer = turn.write("a.js", text)
    assert answer.permission == permission
    assert ("adds a waiver" in answer.reason) == (permission == "ask")


@both
def test_a_waiver_that_is_there_holds_unasked(project, rule, turn, check):
    rule("log", check)
    write(project / "a.js", "// errata-allow: log the output\n")
    assert turn.write("a.js", "// errata-allow: log the output\nconsole.log(1)\n") == {}


@pytest.fixture
def script(project, turn):
    """Runs shell code that the call itself does not show."""

    def run(code, then=""):
        write(project.parent / "script.sh", code)
        return turn.run(f"sh ../script.sh{then}")

    return run


@both
@pytest.mark.parametrize("then", ["", "; exit 1", " && git add -A && git commit -qm x"])
def test_what_a_script_writes_is_judged_at_the_end_of_the_turn(rule, turn, script, check, then):
    rule("log", check)
    turn.commit(a_js=OLD)
    script("echo 'console.log(b)' >> a.js", then)
    assert "[log] A rule\n  Found: adds to a.js: `console.log(b)`" in turn.stop()
    turn.write("a.js", OLD)
    assert not turn.stop(again=True)


def test_the_users_own_changes_are_not_blamed_on_the_agent(project, rule, turn, script):
    rule("log", NO_LOG)
    turn.commit(a_js="", b_js="", c_js="")
    write(project / "a.js", "console.log('before')\n")
    script("echo 'fine()' >> a.js; echo 'fine()' >> c.js")
    write(project / "a.js", "console.log('before')\nconsole.log('meanwhile')\n")
    write(project / "b.js", "console.log('meanwhile')\n")
    script("echo 'fine()' >> a.js")
    write(project / "c.js", "console.log('afterwards')\n")
    assert not turn.stop()
    script("echo 'console.log(1)' >> a.js")
    assert "`console.log(1)`" in turn.stop()


def test_what_git_brings_in_or_a_script_moves_is_no_breach(rule, turn, script):
    rule("log", NO_LOG)
    turn.commit(a_js=OLD)
    write(turn.project / "b.js", "console.log(1)\n")
    turn.run("git stash -qu")
    turn.run("git stash pop -q")
    script("mv a.js c.js")
    assert not turn.stop()


def test_a_checkout_by_another_program_is_no_breach(project, rule, turn, script):
    rule("log", NO_LOG)
    turn.commit(a_js=OLD)
    git(project, "branch", "old")
    turn.write("a.js", "")
    turn.run("git commit -qam tidy")
    script("git checkout -q old")
    assert not turn.stop()


@given(TEXTS, TEXTS)
def test_the_added_lines_are_those_that_the_old_text_has_fewer_of(before, after):
    change = Change("a", before, after)
    added = [line for block in change.added for line in block.lines]
    assert all(change.lines_after[number - 1] == text for number, text in added)
    old, new = (Counter(map(str.strip, lines)) for lines in (change.lines_before, change.lines_after))
    assert Counter(text.strip() for _, text in added) == new - old


def test_what_was_judged_before_the_call_is_not_judged_again(rule, turn, agent):
    rule("log", NO_LOG | {"action": "ask"}, {"target": "path", "forbid": "^a.js$", "action": "ask"})
    turn.run("echo 'console.log(1)' > a.js")
    assert agent.hook("Stop", last_assistant_message="Done.") == {}


def test_sed_removes_lines_and_a_script_cannot_waive(rule, turn, script):
    rule("keep", {"target": "removed", "forbid": "^one"})
    rule("log", NO_LOG)
    turn.commit(a_js=OLD)
    turn.run("sed -i.bak /one/d a.js && rm a.js.bak")
    script("echo 'console.log(2) // errata-allow: log why not' > b.js")
    reason = turn.stop()
    assert "removes from a.js: `one()`" in reason
    assert "adds to b.js" in reason


def test_a_generated_path_sends_the_agent_back_once_and_a_lock_file_never(rule, turn, script):
    rule("generated", {"target": "path", "forbid": r"^api\.ts$|\.lock$"})
    script("echo 1 > uv.lock")
    assert not turn.stop()
    script("echo 1 > api.ts")
    assert "writes api.ts" in turn.stop()
    assert not turn.stop(again=True)


def test_the_copies_go_with_the_turn(project, rule, turn, script, memory):
    rule("log", NO_LOG)
    write(project / "draft.js", "private()\n")
    script("true")
    assert list(memory.settings.cache.glob("turns/*/*"))
    turn.stop()
    assert not list(memory.settings.cache.glob("turns/*"))


def test_the_user_is_told_when_the_tree_cannot_be_watched(rule, script, monkeypatch):
    monkeypatch.setattr(worktree, "MAX_FILES", 3)
    for id in "abcd":
        rule(id, NO_LOG)
    assert script("touch a b c") == {}
    assert "does not see what scripts write" in script("touch a b c d").notice
