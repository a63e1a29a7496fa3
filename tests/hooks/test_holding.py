"""A record's `commands`."""

import threading

import pytest

from tests.conftest import write

RULE = """\
---
commands: [gh pr create, git commit --amend, ./scripts/release.sh]
---
# Add a changeset
## Why
The release notes are made of them.
"""


@pytest.fixture(autouse=True)
def rule(project):
    return write(project / ".errata/rules/changeset.md", RULE)


def test_a_command_is_held_once_though_the_record_came_with_the_prompt(agent):
    assert "release notes" in agent.prompt("add a changeset").context
    held = agent.before("Bash", command="gh pr create --fill")
    assert held.permission == "deny"
    assert held.reason.splitlines()[1:-1] == [
        "Errata holds `gh pr create` once, since after it these would come too late:",
        "[changeset] Add a changeset",
        "  Why: The release notes are made of them.",
        "Do what they still ask for, if anything. Then make the call again, and it will pass.",
    ]
    assert held.notice == "Errata held `gh pr create` once, for [changeset] Add a changeset"
    assert agent.before("Bash", command="gh pr create --fill") == {}
    agent.prompt("and another one")
    assert agent.before("Bash", command="gh pr create --draft") == {}


@pytest.mark.parametrize(
    ("command", "is_held"),
    [
        ("git push && GH_PAGER= gh pr create", True),
        ("mise exec -- gh pr create", True),
        ("bash -c 'gh pr create'", True),
        ("git -C web commit -m x --amend", True),
        ("scripts/release.sh 1.2", True),
        ("bash scripts/release.sh", True),
        ("gh -R a/b pr create", True),
        ("gh pr --repo=a/b create", True),
        ("gh -R a/b issue pr create", False),
        ("git commit -m 'about --amend'", False),
        ("echo gh pr create", False),
        ("gh pr create --help", False),
        ("gh pr created", False),
        ("gh pr", False),
    ],
)
def test_commands_are_found_as_a_check_finds_them(agent, command, is_held):
    assert (agent.before("Bash", command=command).permission == "deny") is is_held


def test_each_command_agent_and_conversation_is_held_by_itself(agent):
    call = {"tool_name": "Bash", "tool_input": {"command": "gh pr create"}}
    assert agent.hook("PreToolUse", **call).permission == "deny"
    assert agent.before("Bash", command="git commit --amend").permission == "deny"
    assert agent.hook("PreToolUse", agent_id="a", **call).permission == "deny"
    assert agent.hook("PreToolUse", session_id="two", **call).permission == "deny"


@pytest.mark.parametrize(("name", "is_held"), [("other", True), ("changeset", False)])
def test_a_denial_uses_up_the_hold_only_if_it_showed_the_record(agent, project, name, is_held):
    check = "checks:\n  - {target: command, forbid: ' --web'}\n"
    text = (
        RULE.replace("---\n", f"---\n{check}", 1) if name == "changeset" else f"---\n{check}---\nNo browser"
    )
    write(project / f".errata/rules/{name}.md", text)
    assert "once" not in agent.before("Bash", command="gh pr create --web").reason
    assert (agent.before("Bash", command="gh pr create").permission == "deny") is is_held


def test_many_records_share_one_hold_within_the_clients_limit(agent, project):
    for number in range(80):
        write(project / f".errata/rules/r{number}.md", RULE + "Because. " * 100)
    agent.prompt("hello")
    reason = agent.before("Bash", command="gh pr create").reason
    assert len(reason) <= 9500 and "Left out" in reason
    assert agent.before("Bash", command="gh pr create") == {}


def test_a_hold_does_not_wait_for_the_index(agent, memory):
    answers = []
    with memory.ranker.lock:
        asking = threading.Thread(target=lambda: answers.append(agent.before("Bash", command="gh pr create")))
        asking.start()
        asking.join()
    assert answers[0].permission == "deny"
