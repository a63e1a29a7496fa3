"""The installed plugin in the real Claude Code: what the model is sent, and what the user is shown."""

import re

from errata.wording.unasked import NUDGE
from tests.plugin import machine
from tests.plugin.scripted_model import call, call_errata
from tests.plugin.test_setup import the_scan_command

STANDING_RULE = "---\nalways: true\n---\n# Never promise a delivery date\n"


def test_a_correction_saved_in_one_conversation_reaches_the_next_unasked(claude):
    save = call_errata(
        "add_rule",
        title="Use pnpm, never npm",
        why="npm writes a second lock file.",
        when=["add a dependency"],
    )
    first = claude.run("No, we use pnpm here.", [save, "Noted."])
    assert first.denied == []
    [record] = claude.project.glob(".errata/rules/*.md")
    assert "npm writes a second lock file." in record.read_text(encoding="utf-8")
    id = f"r-{record.stem[-6:]}"
    [line] = first.shown
    assert line.endswith(f"Errata saved [{id}] Use pnpm, never npm (undo: /errata:forget {id})")

    second = claude.run("Add lodash as a dependency.", ["Done."])
    assert len(second.requests) == 1
    assert "Use pnpm, never npm" in second.sent(0)


def test_the_model_is_offered_the_saving_tools_but_not_the_hook(claude):
    conversation = claude.run("Hello.", [call_errata("hook", hook_event_name="UserPromptSubmit")])
    offered = {tool["name"] for tool in conversation.requests[0]["tools"]}
    assert "mcp__plugin_errata_errata__add_rule" in offered
    assert "mcp__plugin_errata_errata__hook" not in offered
    assert "mcp__plugin_errata_errata__hook" not in conversation.sent(0)
    assert "No such tool available" in conversation.sent(1)


def test_a_subagent_gets_the_briefing(claude):
    claude.write(".errata/rules/dates.md", STANDING_RULE)
    delegate = call("Agent", description="Count", prompt="Count the candles.", run_in_background=False)
    conversation = claude.run("Take stock of the shop.", [delegate, "Twelve.", "Twelve."])
    subagent = conversation.sent(1)
    assert "Count the candles." in subagent
    assert "Take stock of the shop." not in subagent
    assert "Never promise a delivery date" in subagent


def test_the_recall_command_passes_its_task_on(claude):
    claude.write(".errata/rules/dates.md", STANDING_RULE)
    conversation = claude.run(
        "/errata:recall answer a customer",
        [call_errata("recall_corrections", task="answer a customer")],
        env={"ERRATA_OFF": "1"},  # Without the hooks, only the command can allow the call.
    )
    assert "The task: answer a customer" in conversation.sent(0)
    assert "Never promise a delivery date" not in conversation.sent(0)
    assert "Never promise a delivery date" in conversation.sent(1)


def test_the_forget_command_removes_a_record_without_a_permission_prompt(claude):
    record = claude.write(".errata/rules/dates.md", STANDING_RULE)
    replies = [call_errata("search", keyword="delivery"), call_errata("forget", id="dates")]
    conversation = claude.run("/errata:forget delivery", replies)
    assert "The record to forget: delivery" in conversation.sent(0)
    assert conversation.denied == []
    assert not record.exists()


def test_a_path_rule_arrives_with_the_write_of_a_new_file(claude):
    claude.write(".errata/rules/sql.md", "---\npaths: [db/*.sql]\n---\n# Mind locks\n\nIndex concurrently.\n")
    writes = [
        call("Write", file_path=str(claude.project / name), content="x") for name in ("a.sql", "db/a.sql")
    ]
    conversation = claude.run("Go on.", writes, args=["--allowedTools", "Write"])
    assert (claude.project / "db/a.sql").exists()
    assert "Index concurrently." not in conversation.sent(1)
    assert "Records for db/a.sql" in conversation.sent(2)
    assert "Index concurrently." in conversation.sent(2)


def test_a_lesson_arrives_after_a_failed_command(claude):
    error = "KilnError: wax thermostat socket refused the handshake"
    claude.write("pour.sh", f"echo '{error}' >&2; exit 1\n")
    claude.write(
        ".errata/lessons/kiln.md",
        f"# Start the thermostat before pour.sh\n\n## What happened\n`sh pour.sh` failed: {error}\n",
    )
    conversation = claude.run("Go on.", [call("Bash", command="sh pour.sh")], args=["--allowedTools", "Bash"])
    assert error not in conversation.sent(0)
    after = conversation.sent(1).partition("A failure like this one was seen before:")[2]
    assert "[kiln] Start the thermostat before pour.sh" in after


def test_the_report_skill_resolves_a_problem_and_its_return_is_a_failed_fix(claude):
    lessons = {"basket": "Keep prices in whole cents", "refund": "Never round a refund as a float"}
    files = [claude.write(f".errata/lessons/{id}.md", f"# {title}\n") for id, title in lessons.items()]
    fix = {"ids": list(lessons), "prescription_type": "claude_md"}
    said = "No, I told you to keep prices in cents, never floats."
    claude.run(said)
    check = {"target": "edit", "forbid": "parseFloat", "catches": "parseFloat(a)", "allows": "parseInt(a)"}
    replies = [
        call_errata("report", save=False),
        call_errata("add_rule", title="No floats", checks=[check], dry_run=True),
        call_errata("report", patterns=[{"name": "float prices", "prescription": "Say so once", **fix}]),
        call_errata("resolve", resolution="A line on cents in CLAUDE.md", **fix),
        call_errata("prune_rules"),
    ]
    first = claude.run("/errata:report", lambda told: [the_scan_command(told), *replies])
    assert "Regroup the records by cause" in first.sent(0)
    assert first.denied == []
    assert said in first.sent(1)
    assert "Say so once" in (claude.project / ".errata/patterns/float-prices.md").read_text("utf-8")
    [report] = claude.project.glob(".errata/reports/*-report.md")
    assert "float prices" in report.read_text(encoding="utf-8")
    for file in files:
        assert {"status: resolved", "pattern: float prices"} <= set(file.read_text("utf-8").splitlines())

    again = call_errata("log", category="misunderstanding", lesson="Sum as integers", pattern="float prices")
    second = claude.run("The total is a cent short.", [again])
    assert "A line on cents in CLAUDE.md" not in second.sent(0)
    assert "A line on cents in CLAUDE.md" in second.sent(1).partition("its fix failed")[2]


def test_the_stats_command_gets_the_figures_without_a_permission_prompt(claude):
    claude.write(".errata/rules/dates.md", STANDING_RULE)
    conversation = claude.run("/errata:stats", [call_errata("stats")], env={"ERRATA_OFF": "1"})
    assert "Call Errata's `stats`" in conversation.sent(0)
    assert conversation.denied == []
    assert "By kind: rule 1" in conversation.sent(1)


def test_suggested_commands_work_in_the_shell_of_a_user_who_has_only_the_plugin(claude):
    def shell(line):
        return machine.run("sh", "-c", line, cwd=claude.project, env=machine.user_env(claude.home))

    assert shell("command -v errata || true") == ""
    record = claude.write(".errata/context/wax.md", "# Wax\n\nParaffin.\n")
    conversation = claude.run(
        "We changed wax.",
        [call_errata("set_project_context", title="Wax", content="Soy.")],
        args=["--allowedTools", "mcp__plugin_errata_errata"],
    )
    assert "Soy." in record.read_text(encoding="utf-8")
    [command] = re.findall(r"\(undo: (.+) restore wax\)", "\n".join(conversation.shown))
    shell(f"{command} restore wax")
    assert "Paraffin." in record.read_text(encoding="utf-8")

    # The command line, too, suggests the path that outlasts an upgrade.
    assert f"To undo: {command} restore wax" in shell(f"{command} forget wax")


def test_a_correction_brings_the_nudge_and_an_ordinary_request_does_not(claude):
    assert NUDGE in claude.run("No, I told you to use the existing helper, not write a new one.").sent(0)
    assert NUDGE not in claude.run("Add a page that lists the candles.").sent(0)


def test_the_briefing_comes_before_the_first_prompt_and_only_once(claude):
    """What comes with a prompt is dropped when the user rewinds to it."""
    claude.write(".errata/rules/dates.md", STANDING_RULE)
    sent = claude.run("Hello.").sent(0)
    assert sent.count("Never promise a delivery date") == 1
    assert re.search(r"SessionStart hook additional context: <errata>", sent)


def test_a_record_comes_with_a_write_holds_a_command_and_asks_for_a_review(claude):
    example = "## Bad example\nCREATE INDEX orders_day ON orders (day);\n"
    claude.write(".errata/rules/index.md", f"# Create each index concurrently\n{example}")
    claude.write(".errata/rules/pr.md", "---\ncommands: [gh pr create]\n---\n# Changeset\nOne for each PR.\n")
    claude.write(".errata/rules/down.md", "---\nreview: true\npaths: db/**\n---\n# Be reversible\n")
    # In place of GitHub's program.
    claude.write("bin/gh", "#!/bin/sh\necho opened the request\n").chmod(0o755)
    sql = "CREATE INDEX parcels_carrier ON parcels (carrier_id);"
    writing = call("Write", file_path=str(claude.project / "db/1.sql"), content=sql)
    opening = call("Bash", command="bin/gh pr create --fill")
    conversation = claude.run(
        "The page is slow.",
        [writing, opening, opening, "Done.", "Nothing to mend."],
        args=["--allowedTools", "Write", "Bash"],
    )
    assert len(conversation.requests) == 5
    expected = ["orders_day", "One for each PR.", "opened the request", "You changed: db/1.sql"]
    for before, text in enumerate(expected):
        assert text not in conversation.sent(before)
        assert text in conversation.sent(before + 1)
    assert conversation.denied == ["Bash"]


def test_the_why_command_is_answered_by_the_hook(claude):
    claude.write(".errata/rules/old.md", "---\nstatus: archived\n---\nUse yarn.\n")
    assert "It is archived" in claude.run("/errata:why old").sent(0)
