import json

import pytest

from tests.conftest import git, write

NO_NPM = {"target": "command", "forbid": r"^npm i\b"}
NO_LOG = {"target": "edit", "forbid": r"console\.log\("}


def bash(agent, command, **fields):
    return agent.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)


def stop(agent, reply="Done.", again=False):
    return agent.hook("Stop", last_assistant_message=reply, stop_hook_active=again)


def test_a_block_tells_the_model_what_to_do_and_the_user_how_to_lift_it(agent):
    check = NO_NPM | {"catches": "npm i", "allows": "pnpm add x"}
    id = agent.save(
        "add_rule", title="Use pnpm", why="One lock file.", what_is_right="pnpm add", checks=check
    )
    answer = bash(agent, "cd web && npm i left-pad")
    assert answer.permission == "deny"
    assert answer.reason == (
        "Errata blocked this call, which breaks the user's rules:\n"
        f"[{id}] Use pnpm\n"
        "  Found: runs `npm i left-pad`\n"
        "  Why: One lock file.\n"
        "  Instead: pnpm add\n"
        "  Fine, for example: pnpm add x\n"
        "Do it the way that the rule asks, and do not work around the check. Only the user can lift it."
    )
    assert (
        answer.notice == f"Errata enforced [{id}] Use pnpm (to lift it for this session: /errata:allow {id})"
    )


@pytest.mark.parametrize(("action", "permission"), [("warn", None), ("ask", "ask")])
def test_a_lesser_action_still_gives_the_model_the_reason(rule, agent, action, permission):
    rule("pnpm", NO_NPM | {"action": action}, title="Use pnpm")
    answer = bash(agent, "npm i")
    assert answer.permission == permission
    assert "[pnpm] Use pnpm" in answer.context
    assert "[pnpm] Use pnpm" in answer.reason + answer.notice


def test_allow_lifts_one_rule_for_one_session_and_its_subagents(rule, agent):
    rule("pnpm", NO_NPM)
    rule("yarn", {"target": "command", "forbid": "^yarn"})
    assert "lifted the checks of [pnpm]" in agent.prompt("/errata:allow pnpm and go on").notice
    assert bash(agent, "npm i").permission is None
    assert bash(agent, "npm i", agent_id="sub").permission is None
    assert bash(agent, "yarn").permission == "deny"
    assert bash(agent, "npm i", session_id="two").permission == "deny"


@pytest.mark.parametrize(
    "prompt",
    ["<task-notification>\n/errata:allow pnpm", "say /errata:allow pnpm", "/errata:allow", "/errata:allow x"],
)
def test_nothing_but_the_typed_command_lifts_a_check(rule, agent, prompt):
    rule("pnpm", NO_NPM)
    agent.prompt(prompt)
    assert bash(agent, "npm i").permission == "deny"


def test_the_journal_shows_whether_the_next_attempt_complied(rule, agent, errata):
    rule("pnpm", NO_NPM)
    bash(agent, "npm i")
    agent.before("Read", file_path="a.txt")
    bash(agent, "sudo npm i")
    bash(agent, "pnpm i")
    bash(agent, "ls")
    counts = errata("show", "pnpm", "--json").json["activity"]
    assert (counts["blocked"], counts["persisted"], counts["complied"]) == (2, 1, 1)
    assert "blocked 2, next attempt complied 1, next attempt did not 1" in agent.call("stats")


def test_a_secret_in_a_blocked_command_reaches_neither_the_answer_nor_the_journal(rule, agent, memory):
    rule("pnpm", NO_NPM)
    answer = bash(agent, "npm i --registry https://me:" + "hunter2abc@example.invalid")
    assert "hunter2" not in json.dumps(answer)
    assert memory.journal.events("blocked")[0].detail.endswith("me:[masked]@example.invalid`")


@pytest.mark.parametrize(
    ("tool", "given", "caught"),
    [
        ("Write", {"file_path": "new.js", "content": "console.log(2)"}, True),
        ("Write", {"file_path": "a.js", "content": "x()\n    console.log(1)\n"}, False),
        ("Write", {"file_path": "../elsewhere.js", "content": "console.log(2)"}, False),
        ("Write", {"file_path": ".errata/lessons/a.md", "content": "console.log(2)"}, False),
        ("Edit", {"file_path": "a.js", "old_string": "warn", "new_string": "log"}, True),
        ("Edit", {"file_path": "a.js", "old_string": "(1)\nconsole.warn", "new_string": "(1)\nfail"}, False),
        ("MultiEdit", {"file_path": "a.js", "edits": [{"old_string": "warn", "new_string": "log"}]}, True),
        (
            "NotebookEdit",
            {"notebook_path": "n.ipynb", "cell_id": "c", "new_source": "console.log(1)\nx"},
            False,
        ),
        (
            "NotebookEdit",
            {"notebook_path": "n.ipynb", "cell_id": "c", "new_source": "console.log(1)\nconsole.log(2)"},
            True,
        ),
        ("Bash", {"command": "cat <<'E' | tee -a a.js\nconsole.log(1)\nE"}, True),
        ("Bash", {"command": "cat > a.js <<'E'\nconsole.log(1)\nE"}, False),
        ("Bash", {"command": "{ printf '%s\\n' x 'console.log(2)'; } >> a.js"}, True),
        ("Bash", {"command": "echo 'console.log(2)' | node > out.js"}, False),
        ("Bash", {"command": "cd /tmp && echo 'console.log(2)' > a.js"}, False),
    ],
)
def test_only_lines_that_a_change_adds_are_judged(project, rule, agent, tool, given, caught):
    rule("log", NO_LOG)
    write(project / "a.js", "console.log(1)\r\nconsole.warn(2)\r\n")
    write(project / "n.ipynb", json.dumps({"cells": [{"id": "c", "source": ["console.log(1)"]}]}))
    assert agent.before(tool, **given).permission == ("deny" if caught else None)


@pytest.mark.parametrize(
    ("command", "caught"),
    [
        ("cd conf && echo x > app.ini", True),
        ("(cd docs); date 2>> conf/app.ini", True),
        ("> conf/app.ini", True),
        ('echo x | sudo tee -a "$PWD/conf/app.ini"', True),
        ("sed -i '' -e s/a/b/ conf/app.ini", True),
        ("sed -Ei.bak 's/a/b/' x conf/app.ini", True),
        ("perl -pi -e 's/a/b/' conf/app.ini", True),
        ("sed -n 1p conf/app.ini > copy", False),
        ("sed -i 's|conf/app.ini|x|' Makefile", False),
        ("(cd conf); echo x > app.ini", False),
        ("cd conf && ls 2>&1 >/dev/null", False),
        ("sort < conf/app.ini", False),
        ('echo x > "$OUT/conf/app.ini"', False),
    ],
)
def test_redirects_tee_and_sed_count_as_writes(rule, agent, command, caught):
    rule("conf", {"target": "path", "forbid": "(^|/)conf/"})
    assert bash(agent, command).permission == ("deny" if caught else None)


def test_a_branch_is_the_one_that_the_command_runs_on(project, rule, agent):
    rule("main", {"target": "command", "forbid": "^git push", "branch": "^main$"})
    assert bash(agent, "git push").permission == "deny"
    assert bash(agent, "git checkout -b fix && git push").permission is None
    git(project, "switch", "--quiet", "-c", "fix")
    assert bash(agent, "git push").permission is None
    assert bash(agent, "git switch main && git push").permission == "deny"


def test_a_worktree_is_judged_by_its_own_paths_and_branch(project, rule, agent):
    rule("db", {"target": "path", "forbid": "^db/", "branch": "^side$"})
    git(project, "add", ".")
    git(project, "commit", "--quiet", "-m", "rule")
    git(project, "worktree", "add", "--quiet", "-b", "side", ".claude/worktrees/side")
    assert agent.before("Write", file_path=f"{project}/db/x.sql", content="").permission is None
    assert (
        agent.before("Write", file_path=f"{project}/.claude/worktrees/side/db/x.sql", content="").permission
        == "deny"
    )


def test_a_link_to_a_forbidden_file_or_to_the_project_changes_nothing(project, rule, agent):
    rule("env", {"target": "path", "forbid": r"^\.env$"})
    (project.parent / "alias").symlink_to(project)
    assert agent.before("Write", file_path=f"{project.parent}/alias/.env", content="").permission == "deny"


def test_powershell_is_judged_as_far_as_it_looks_like_bash_and_the_user_is_told_once(rule, agent):
    rule("pnpm", NO_NPM)
    first, second = (agent.before("PowerShell", command="cd web; npm.cmd i") for _ in range(2))
    assert first.permission == second.permission == "deny"
    assert ("PowerShell" in first.notice, "PowerShell" in second.notice) == (True, False)


def test_a_rule_that_is_not_open_is_not_enforced(project, agent):
    write(
        project / ".errata/rules/a.md", f"---\nstatus: archived\nchecks: [{json.dumps(NO_NPM)}]\n---\n# A\n"
    )
    assert bash(agent, "npm i") == {}


def test_a_reply_is_sent_back_twice_a_turn_and_then_only_remarked_on(rule, agent):
    rule("calm", {"target": "reply", "forbid": "!"}, title="No exclamation marks")
    assert stop(agent, "Use `a != b`:\n\n```\nx!\n```\n") == {}
    answers = [stop(agent, "Done!", again) for again in (False, True, True)]
    assert [answer.get("decision") for answer in answers] == ["block", "block", None]
    assert "[calm] No exclamation marks\n  Found: says `Done!`" in answers[0]["reason"]
    assert "[calm]" in answers[2].notice
    assert "Found: says `Done!`" in agent.prompt("ok").context
    assert stop(agent, "Again!")["decision"] == "block"


@pytest.mark.parametrize(
    ("broken", "complaint"),
    [
        ({"target": "command", "forbid": "("}, "not a valid pattern"),
        ({"target": "command", "forbid": "((a{900}){900}){900}"}, "repeat counts are too large"),
        ({"target": "command", "forbid": "^a", "unles": "b"}, "unknown key `unles`"),
        ({"target": "shell", "forbid": "^a"}, "`target` is one of"),
        ({"target": "finish", "forbid": "^a"}, "takes `require`"),
        ({"target": "script", "forbid": "(a|aa)+$"}, "took too long"),
    ],
)
def test_a_broken_check_is_skipped_and_reported_once_while_the_others_hold(rule, agent, broken, complaint):
    rule("broken", broken)
    rule("pnpm", NO_NPM)
    first, second = (bash(agent, "a" * 60 + "!; npm i") for _ in range(2))
    assert first.permission == second.permission == "deny"
    assert "[broken]" not in first.reason
    assert (complaint in first.notice, complaint in second.notice) == (True, False)


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", {"command": f"echo '{'x' * 1_000_000}' && npm i"}),
        ("Bash", {"command": "cat > a.txt <<'E'\n" + "a line of text\n" * 70_000 + "E\nnpm i"}),
        ("Write", {"file_path": "a.js", "content": "let a_line = of(code)\n" * 50_000 + "console.log(1)"}),
    ],
    ids=["word", "heredoc", "file"],
)
def test_a_megabyte_is_judged(rule, agent, tool, given):
    rule("pnpm", NO_NPM, NO_LOG)
    assert agent.before(tool, **given).permission == "deny"


def test_a_call_that_is_too_large_is_judged_as_far_as_it_was_read_and_the_user_is_told(rule, agent):
    rule("pnpm", NO_NPM)
    answer = bash(agent, "true; " * 200_000 + "npm i")
    assert (answer.permission, "too large" in answer.notice) == (None, True)


@pytest.mark.parametrize("piece", ["true; ", "$(", "((", "'\"`", "<<E\n"])
def test_a_megabyte_of_syntax_does_not_hide_the_command_before_it(rule, agent, piece):
    rule("pnpm", NO_NPM)
    answer = bash(agent, "npm i; " + piece * (1_000_000 // len(piece)))
    assert answer.permission == "deny"
