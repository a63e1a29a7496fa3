import pytest

from tests.clients.codex import SETTINGS, Codex, Model, call, patch, say
from tests.conftest import write
from tests.plugin import machine

RULE = r"""---
checks:
  - {target: command, forbid: '^touch lock'}
  - {target: command, forbid: '^touch maybe', action: ask}
  - {target: edit, forbid: 'console\.log'}
  - {target: path, forbid: '^vendor/'}
  - {target: reply, forbid: 'Certainly'}
---
# Keep it clean
"""
TESTED = "---\nchecks: [{target: finish, paths: ['*.js'], require: '^ls passed'}]\n---\n# Test it\n"


@pytest.fixture
def codex(errata, home, project):
    executable = machine.pinned("codex")
    with Model() as model:
        write(home / ".codex/config.toml", SETTINGS.replace("PORT", str(model.server_port)))
        assert errata("install", "codex").code == 0
        write(project / ".errata/rules/clean.md", RULE)
        yield Codex(executable, home, project, model)


def test_before_the_hooks_are_trusted_codex_has_the_tools_and_the_resource(codex):
    search = {"type": "tool_search_call", "execution": "client", "arguments": {"query": "errata hook recall"}}
    first, resource, tools, recalled = codex.run(
        "Hello.",
        [
            # First, since only this call waits for a server that is still starting.
            call("read_mcp_resource", server="errata", uri="errata://briefing"),
            search,
            call("recall_corrections", "mcp__errata", task="keep it clean"),
        ],
    )
    assert "[clean]" not in first
    assert '"name": "recall_corrections"' in tools
    assert '"name": "hook"' not in tools
    assert "[clean]" in recalled
    assert "[clean]" in resource


def test_the_hooks_brief_the_model_and_stop_commands_patches_and_replies(codex, project):
    # Over twice the bytes at which Codex cuts by default.
    standing = [f"규칙 {number} {'가나다라 ' * 170}끝" for number in range(9)]
    for number, text in enumerate(standing):
        write(project / f".errata/rules/{number}.md", f"---\nalways: true\n---\n{text}")
    write(project / ".errata/rules/style.md", "---\npaths: ['*.css']\n---\nUse the design tokens.")
    write(project / ".errata/rules/lock.md", f"# Lock files\n\n{'Filler. ' * 30}Regenerate them with care.")
    write(project / "app.js", "start()\n")
    codex.trust_hooks()

    briefing, command, question, edit, path, allowed, reply = codex.run(
        "Regenerate the lock files",
        [
            call("exec_command", cmd="touch lock"),
            call("exec_command", cmd="touch maybe"),
            patch("*** Update File: app.js\n@@\n start()\n+console.log(1)"),
            patch("*** Add File: vendor/lib.js\n+fine"),
            patch("*** Add File: page.css\n+fine"),
            say("Certainly."),
        ],
    )
    assert [briefing.count(text) for text in standing] == [1] * 9
    assert "Regenerate them with care." in briefing
    assert "Found: runs `touch lock`" in command
    assert "Ask them" in question
    assert "Found: adds to app.js: `console.log(1)`" in edit
    assert "Found: writes vendor/lib.js" in path
    assert "Use the design tokens." in allowed
    assert "you are not done" in reply
    assert {file.name for file in project.glob("[!.]*")} == {"app.js", "page.css"}
    assert (project / "app.js").read_bytes() == b"start()\n"


def test_a_check_is_lifted_a_save_needs_no_approval_and_a_failed_command_does_not_count(codex, project):
    write(project / ".errata/rules/tested.md", TESTED)
    codex.trust_hooks()
    first, _, saved, _, _, sent_back, _ = codex.run(
        "errata:allow clean",
        [
            call("exec_command", cmd="touch lock"),
            call("add_rule", "mcp__errata", rule="Store prices as cents."),
            patch("*** Add File: app.js\n+start()"),
            call("exec_command", cmd="ls passed"),
            say("Done."),
            call("exec_command", cmd="touch passed && ls passed"),
        ],
    )
    assert "Errata lifted the checks" in first
    assert (project / "lock").exists()
    assert len(list(project.glob(".errata/rules/store-*.md"))) == 1, saved
    assert "[tested]" in sent_back
