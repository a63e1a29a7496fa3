"""Faults that users of similar tools report. The others are tested beside the code that they concern."""

import json

import pytest

from tests.conftest import write

NO_NPM = "---\nchecks: [{target: command, forbid: '^npm '}]\nalways: true\n---\n# Use pnpm\n"


def test_a_client_that_starts_in_a_subfolder_has_the_roots_records(
    project, open_memory, connect, monkeypatch
):
    write(project / ".errata/rules/pnpm.md", NO_NPM)
    web = write(project / "packages/web/package.json", "{}").parent
    monkeypatch.chdir(web)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(web))
    agent = connect(open_memory())
    assert "[pnpm] Use pnpm" in agent.prompt("add a dependency").context
    assert agent.before("Bash", command="npm i").permission == "deny"
    agent.call("add_rule", title="Keep it short")
    assert len(list(project.glob(".errata/rules/*.md"))) == 2
    assert not (web / ".errata").exists()


def test_the_newest_of_250_records_is_recalled(project, agent):
    for number in range(249):
        write(project / f".errata/rules/{number}.md", f"Service {number} must log each request\n")
    id = agent.save("add_rule", title="Invoices must round half to even")
    assert (
        agent.call("recall_corrections", task="how must invoices round?")
        .splitlines()[1]
        .startswith(f"[{id}]")
    )


def test_checks_hold_after_a_compaction(project, agent):
    write(project / ".errata/rules/pnpm.md", NO_NPM)
    agent.prompt("add a dependency")
    assert "[pnpm] Use pnpm" in agent.hook("SessionStart", source="compact").context
    assert agent.before("Bash", command="npm i").permission == "deny"


def test_a_hand_typed_title_and_comment_outlast_a_change_of_status(project, agent):
    typed = "---\n# ask before changing\ntitle: API: v2: notes\nstatus: open  # for now\n---\nUse /v2.\n"
    file = write(project / ".errata/context/api.md", typed)
    agent.call("revise", id="api", status="archived")
    assert file.read_bytes() == typed.replace("open", "archived").encode()


def test_global_rules_still_come_with_another_projects_name(home, agent):
    write(home / ".errata/rules/global.md", "Migrations need a down step\n")
    assert "[global]" in agent.call("find_rules", query="write migrations", project_name="other/repo")


def test_a_prompt_full_of_query_syntax_is_matched_like_any_other(project, agent):
    agent.prompt("hello")
    write(project / ".errata/rules/ab.md", "To fix src/a-b.ts, change its template\n")
    answer = agent.prompt('fix src/a-b.ts "x" (NOT y)*')
    assert ("[ab]" in answer.context, answer.notice) == (True, "")


def test_a_forbidden_line_is_caught_in_an_edit_and_in_a_write(project, agent):
    write(
        project / ".errata/rules/log.md", "---\nchecks: [{target: edit, forbid: console}]\n---\nNo console\n"
    )
    write(project / "a.ts", "one\n")
    edit = agent.before("Edit", file_path="a.ts", old_string="one", new_string="console.log(1)")
    assert edit.permission == "deny"
    assert agent.before("Write", file_path="a.ts", content="console.log(1)").reason == edit.reason


@pytest.mark.parametrize("empty", [{"why": None, "checks": []}, {"why": "", "checks": "[]"}])
def test_checks_sent_as_text_hold_and_outlast_unused_arguments(agent, memory, empty):
    check = {"target": "command", "forbid": "^npm ", "catches": "npm i", "allows": "pnpm i"}
    id = agent.save("add_rule", title="Use pnpm", why="One lock file", checks=json.dumps([check]))
    agent.call("revise", id=id, changes={"tags": ["tooling"], **empty})
    assert memory.get(id).why == "One lock file"
    assert agent.before("Bash", command="npm i").permission == "deny"
