import datetime as dt
import tracemalloc

import pytest

from errata.checks import scores
from errata.tools import trying
from tests.clients.test_transcripts import assistant, text, transcript, use, user
from tests.conftest import snapshot, write

TODAY = dt.date.today()
PNPM = {"target": "command", "forbid": "^npm", "catches": "npm i", "allows": "pnpm i"}


def rule(project, id, *checks):
    write(project / f".errata/rules/{id}.md", f"---\nchecks: {list(checks)}\n---\n# Rule {id}\n")


def bash(command, failed=False):
    return "Bash", {"command": command}, failed


def edit(file, new):
    return "Edit", {"file_path": str(file), "old_string": "old", "new_string": new}, False


@pytest.fixture
def converse(project, home):
    """Writes a conversation. Each turn is a list of calls, and ends with a reply."""

    def write_one(name, *turns, days_ago=0, cwd=project, branch="main", ids=None):
        entries = []
        for calls in turns:
            entries.append(user("Go on"))
            for tool, given, failed in calls:
                id = f"{ids or name}-{len(entries)}"
                entries.append(assistant(use(tool, id, **given)))
                result = {"type": "tool_result", "tool_use_id": id, "content": "", "is_error": failed}
                entries.append(user([result]))
            entries.append(assistant(text("You're absolutely right.")))
        for number, entry in enumerate(entries):
            time = dt.datetime.combine(TODAY, dt.time(9)) + dt.timedelta(days=-days_ago, seconds=number)
            entry |= {"cwd": str(cwd), "gitBranch": branch, "uuid": f"{ids or name}-{number}"}
            entry |= {"sessionId": name, "timestamp": time.astimezone().isoformat()}
        return transcript(home / f".claude/projects/shop/{name}.jsonl", *entries)

    return write_one


def counts(errata, *arguments):
    return {
        rule["id"]: rule["count"] for rule in errata("check", "--history", "--json", *arguments).json["rules"]
    }


def test_each_rule_gets_its_count_with_dates_and_examples(project, converse, errata):
    rule(project, "pnpm", PNPM, {"target": "script", "forbid": "^npm"})
    rule(project, "quiet", {"target": "command", "forbid": "^yarn"})
    converse("old", [bash("npm ci && npm test")], [], days_ago=40)
    converse("new", [bash("npm i x"), bash("pnpm i"), bash("npm i x")], [], [])
    ran = errata("check", "--history")
    old = TODAY - dt.timedelta(days=40)
    assert (ran.code, ran.out.splitlines()) == (
        0,
        [
            "[pnpm] Rule pnpm",
            f"  would have fired 3 times, in 2 conversations, from {old} to {TODAY}",
            f"    {TODAY}  runs `npm i x`",
            f"    {old}  runs `npm ci`",
            "[quiet] Rule quiet",
            "  would never have fired",
            "Tried 2 rules on 2 past conversations (5 turns).",
        ],
    )
    assert counts(errata, "--since", "30d") == {"pnpm": 2, "quiet": 0}


def test_the_journal_keeps_the_latest_counts(project, converse, errata, memory):
    rule(project, "pnpm", PNPM)
    for name in ("one", "two"):
        converse(name, [bash("npm i")])
        errata("check", "--history")
    assert scores.kept(memory.journal) == {"pnpm": scores.KeptScore(2, 2, None, TODAY)}
    assert len(memory.journal.events("tried")) == 1


def test_checks_of_files_replies_branches_and_earlier_runs_are_replayed(project, converse, errata):
    rule(project, "log", {"target": "edit", "forbid": "console", "paths": "src/"})
    rule(project, "tests", {"target": "finish", "require": "^pytest"})
    rule(project, "lint", {"target": "before", "command": "^git push", "require": "^ruff"})
    rule(project, "main", {"target": "command", "forbid": "^git push", "branch": "^main$"})
    rule(project, "tone", {"target": "reply", "forbid": "absolutely"})
    rule(project, "jira", {"target": "tool", "forbid": "^mcp__"})
    change = edit(project / "src/a.ts", "console.log(1)")
    own = ("mcp__errata__search", {}, False)
    converse("one", [change, bash("pytest"), bash("ruff"), bash("git push"), own], branch="fix")
    converse("two", [change, bash("pytest", failed=True), bash("git push"), ("mcp__jira__new", {}, False)])
    assert counts(errata) == {"log": 2, "tests": 1, "lint": 1, "main": 1, "tone": 2, "jira": 1}


def test_what_a_resumed_conversation_repeats_counts_once(project, converse, errata):
    rule(project, "pnpm", PNPM)
    converse("first", [bash("npm i")])
    converse("resumed", [bash("npm i")], [bash("npm i")], ids="first")
    ran = errata("check", "--history", "--json").json
    assert (ran["rules"][0]["count"], ran["turns"]) == (2, 2)


@pytest.mark.parametrize(
    "root", ["/Users/other/shop", "/Users/other/worktrees/shop/fix", "{project}/.claude/worktrees/gone"]
)
def test_paths_of_another_checkout_are_read_as_ours(project, converse, errata, root):
    root = root.format(project=project)
    rule(project, "log", {"target": "edit", "forbid": "console", "paths": "/src/"})
    file = converse(
        "one", [edit(f"{root}/src/a.ts", "console"), edit(f"{root}2/src/a.ts", "console")], cwd=root
    )
    assert counts(errata, "--transcripts", file) == {"log": 1}


def test_another_projects_conversations_are_not_read(project, home, converse, errata):
    assert "No rule has a check" in errata("check", "--history").out
    rule(project, "pnpm", PNPM)
    converse("other", [bash("npm i")], cwd=home)
    ran = errata("check", "--history")
    assert (ran.code, ran.out.startswith("No past conversation")) == (0, True)


def test_nothing_is_run_and_secrets_are_masked(project, converse, errata):
    rule(project, "pnpm", PNPM)
    secret = "ghp_" + "aB3dE5gH7jK9" * 3
    converse("one", [bash(f"touch ran; npm login {secret}")])
    printed = errata("check", "--history").out + errata("check", "--history", "--json").out
    assert "npm login" in printed and secret not in printed
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--since", "30d"],
        ["--history", "--staged"],
        ["--history", "--since", "soon"],
        ["--history", "--transcripts", "no"],
    ],
)
def test_a_wrong_call_gets_one_line(project, errata, arguments):
    ran = errata("check", *arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)


def test_a_long_conversation_is_not_held_in_memory(project, converse, errata):
    rule(project, "pnpm", PNPM)
    file = converse("long", [("Read", {"note": "word " * 10_000}, False)] * 200 + [bash("npm i")])
    counts(errata, "--since", "2999-01-01")
    tracemalloc.start()
    found = counts(errata)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == {"pnpm": 1}
    assert peak < file.stat().st_size / 2


def test_a_dry_run_gives_the_figures_saves_nothing_and_needs_no_permission(project, converse, agent):
    rule(project, "old", {"target": "command", "forbid": "^x"})
    converse("one", [bash("npm i")], [], [], days_ago=40)
    arguments = {"rule": "Use pnpm", "checks": [PNPM], "supersedes": "old", "dry_run": True}
    before = snapshot(project)
    assert agent.before("mcp__errata__add_rule", **arguments).permission == "allow"
    answer = agent.call("add_rule", **arguments)
    assert "Nothing was saved" in answer and "would have fired 1 time" in answer and "Warning" not in answer
    assert snapshot(project) == before
    assert "fails" in agent.refused("add_rule", title="x", checks=[PNPM | {"catches": "ls"}], dry_run=True)


def test_a_dry_run_warns_of_a_check_that_fires_on_most_turns(converse, agent):
    converse("one", [bash("git push -f")], [bash("git push -f")], [])
    assert "most turns" in agent.call("add_rule", recipe="no-force-push", dry_run=True)


def test_saving_gives_the_last_30_days_if_that_is_quick(converse, agent, monkeypatch):
    converse("old", [bash("npm ci")], days_ago=40)
    converse("new", [bash("npm i")], [], [], days_ago=3)
    assert "would have fired 1 time" in agent.call("add_rule", title="Use pnpm", checks=[PNPM])
    monkeypatch.setattr(trying, "_ON_SAVING_SECONDS", 0)
    assert "fired" not in agent.call("add_rule", title="Avoid npm", checks=[PNPM])
