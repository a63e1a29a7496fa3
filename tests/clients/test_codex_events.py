"""What differs for Codex, on events as its hooks send them."""

import json

import pytest

from tests.conftest import write

NO_NPM = {"target": "command", "forbid": r"^npm i\b"}
NO_LOG = {"target": "edit", "forbid": r"^console\.log"}
KEEP_TEST = {"target": "removed", "forbid": "^test"}
NO_NEW = {"target": "path", "forbid": r"\.js$", "only": "new"}
FROZEN = {"target": "path", "forbid": r"^a\.js$", "only": "existing"}
UPDATE = "*** Update File: a.js\n"


def rule(project, check):
    write(project / ".errata/rules/r.md", f"---\nchecks: [{json.dumps(check)}]\n---\n# A rule\n")


def before(agent, tool, **given):
    return agent.hook("PreToolUse", client="codex", tool_name=tool, tool_input=given)


@pytest.mark.parametrize(
    ("check", "patch", "found"),
    [
        (NO_LOG, "*** Add File: web/b.js\n+one\n+console.log(2)", "adds to web/b.js: `console.log(2)`"),
        (NO_LOG, f"{UPDATE}@@ first\n-test()\n+console.log(2)\n last", "adds to a.js: `console.log(2)`"),
        (NO_LOG, f"{UPDATE} first  \n+console.log(2)", "adds to a.js"),
        (NO_LOG, f"{UPDATE}@@\n last\n+console.log(2)\n*** End of File", "adds to a.js"),
        (NO_LOG, f"{UPDATE}@@\n-not there\n+console.log(2)", "adds to a.js"),
        (NO_LOG, f"{UPDATE}@@\n+fine\n*** Add File: b.js\n+console.log(2)", "adds to b.js"),
        (NO_LOG, f"{UPDATE}@@\n+console.log(2)\n{UPDATE}@@\n+fine", "adds to a.js"),
        (NO_LOG, f"{UPDATE}@@\n console.log(1)\n+fine", None),
        (NO_LOG, f"{UPDATE}@@\n-console.log(1)\n@@\n last\n+console.log(1)", None),
        (NO_LOG, f"{UPDATE}*** Move to: b.js\n@@\n+fine", None),
        (NO_LOG, "*** Add File: ../outside.js\n+console.log(2)", None),
        (NO_LOG, "+console.log(2)\n@@\n*** Move to: b.js", None),
        (KEEP_TEST, f"{UPDATE}@@\n-test()", "removes from a.js: `test()`"),
        (KEEP_TEST, "*** Delete File: a.js", "removes from a.js: `test()`"),
        (KEEP_TEST, f"{UPDATE}*** Move to: b.js", None),
        (NO_NEW, "*** Add File: b.js\n+one", "writes b.js"),
        (NO_NEW, f"{UPDATE}*** Move to: b.js", "writes b.js"),
        (NO_NEW, f"{UPDATE}@@\n+fine", None),
        (FROZEN, f"{UPDATE}*** Move to: b.js", "writes a.js"),
        (FROZEN, "*** Delete File: a.js", "writes a.js"),
    ],
)
def test_a_patch_is_judged_by_what_it_would_change(agent, project, check, patch, found):
    write(project / "a.js", "first\r\nconsole.log(1)\r\ntest()\r\nlast\r\n")
    rule(project, check)
    answer = before(agent, "apply_patch", command=f"*** Begin Patch\n{patch}\n*** End Patch\n")
    assert f"Found: {found}" in answer.reason if found else answer == {}


def test_what_would_be_a_question_is_a_denial_since_codex_would_let_it_through(agent, project):
    rule(project, NO_NPM | {"action": "ask"})
    answers = [
        before(agent, "Bash", command="npm i"),
        before(agent, "apply_patch", command="*** Delete File: .errata/rules/r.md"),
        before(agent, "mcp__errata__forget", id="r"),
    ]
    assert [(answer.permission, "Ask them" in answer.reason) for answer in answers] == [("deny", True)] * 3


def test_codex_is_sent_no_approval(agent):
    assert before(agent, "mcp__errata__stats") == {}


def test_the_user_lifts_a_check_without_a_slash_and_a_subagents_task_does_not(agent, project):
    rule(project, NO_NPM)
    agent.hook("SubagentStart", client="codex", agent_id="child")
    agent.prompt("errata:allow r", client="codex", agent_id="child")
    assert "session: errata:allow r)" in before(agent, "Bash", command="npm i").notice
    agent.prompt("errata:allow r", client="codex", agent_id="main")
    assert before(agent, "Bash", command="npm i").permission is None
