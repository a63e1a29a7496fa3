"""The real Gemini CLI and Copilot CLI, with the hooks that `errata install` writes."""

import json

import pytest

from tests.clients import copilot, gemini
from tests.conftest import write
from tests.plugin import machine

RULES = {
    "clean": r"""---
checks:
  - {target: command, forbid: '^touch lock'}
  - {target: edit, forbid: 'console\.log'}
  - {target: reply, forbid: 'Certainly'}
---
# Keep it clean
""",
    "tone": "---\nalways: true\n---\nNo exclamation marks.",
    "style": f"---\npaths: ['*.css']\n---\n# Style\n\n{'Filler. ' * 30}Use the design tokens.",
    "lock": f"# Lock files\n\n{'Filler. ' * 30}Regenerate them with care.",
    "tested": "---\nchecks: [{target: finish, paths: ['*.css'], require: '^ls passed'}]\n---\n# Test it\n",
}
PROMPT = "Regenerate the lock files"


@pytest.fixture(autouse=True)
def rules(project):
    for name, text in RULES.items():
        write(project / f".errata/rules/{name}.md", text)
    write(project / "app.js", "start()\n")


def assert_the_rules_held(project, turns):
    first, command, edit, allowed, _, sent_back, _ = turns
    assert "No exclamation marks." in first
    assert "Regenerate them with care." in first
    assert "Found: runs `touch lock`" in command
    assert "Found: adds to app.js: `console.log(1)`" in edit
    assert "Use the design tokens." in allowed
    assert "[tested]" in sent_back
    assert "Found: says `Certainly.`" in sent_back
    assert {file.name for file in project.glob("[!.]*")} == {"app.js", "page.css", "passed"}
    assert (project / "app.js").read_bytes() == b"start()\n"


def test_gemini_is_briefed_stopped_and_sent_back(errata, home, project):
    write(home / ".gemini/settings.json", json.dumps(gemini.SETTINGS))
    assert errata("install", "gemini").code == 0
    call = gemini.call
    with gemini.Model() as model:
        turns = gemini.Gemini(machine.pinned("gemini"), home, project, model).run(
            PROMPT,
            [
                call("run_shell_command", command="touch lock"),
                call(
                    "replace",
                    file_path="app.js",
                    old_string="start()",
                    new_string="console.log(1)",
                    instruction="Log",
                ),
                call("write_file", file_path="page.css", content="fine\n"),
                call("run_shell_command", command="ls passed"),
                "Certainly.",
                call("run_shell_command", command="touch passed && ls passed"),
            ],
        )
    assert_the_rules_held(project, turns)
    tools = [tool["name"] for tool in model.requests[0]["tools"][0]["functionDeclarations"]]
    assert ("mcp_errata_add_rule" in tools, "mcp_errata_hook" in tools) == (True, False)


def test_copilot_is_briefed_stopped_and_sent_back(errata, home, project):
    assert errata("install", "copilot").code == 0
    call = copilot.call
    with copilot.Model() as model:
        turns = copilot.Copilot(machine.pinned("copilot"), home, project, model).run(
            PROMPT,
            [
                call("bash", command="touch lock", description="Lock"),
                call("edit", path=str(project / "app.js"), old_str="start()", new_str="console.log(1)"),
                call("create", path=str(project / "page.css"), file_text="fine\n"),
                call("bash", command="ls passed", description="Test"),
                "Certainly.",
                call("bash", command="touch passed && ls passed", description="Test"),
            ],
        )
    assert_the_rules_held(project, turns)
    tools = [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    assert ("errata-add_rule" in tools, "errata-hook" in tools) == (True, False)
