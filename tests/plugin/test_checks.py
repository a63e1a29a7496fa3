"""Checks in the real Claude Code."""

from tests.plugin.scripted_model import call

NO_TOUCH = "---\nchecks: [{target: command, forbid: ^touch}]\n---\n# No touch\nIt hides stale builds.\n"
ALLOWED = ("--allowedTools", "Bash,Write,Agent,mcp__plugin_errata_errata")
TOUCH = call("Bash", command="cd . && touch made.txt")


def test_a_forbidden_command_does_not_run_until_the_user_allows_it(claude):
    claude.write(".errata/rules/no-touch.md", NO_TOUCH)
    first = claude.run("Make the file.", [TOUCH, "Blocked."], args=ALLOWED)
    assert not (claude.project / "made.txt").exists()
    assert "Why: It hides stale builds." in first.sent(1)
    assert any("/errata:allow no-touch" in line for line in first.shown)

    claude.run("/errata:allow no-touch", [TOUCH, "Made."], args=(*ALLOWED, "--resume", first.session_id))
    assert (claude.project / "made.txt").exists()


def test_a_subagent_is_held_to_the_same_checks(claude):
    claude.write(".errata/rules/no-touch.md", NO_TOUCH)
    delegate = call("Agent", description="Make", prompt="Make the file.", run_in_background=False)
    conversation = claude.run("Have it made.", [delegate, TOUCH, "Blocked.", "Blocked."], args=ALLOWED)
    assert not (claude.project / "made.txt").exists()
    assert "Have it made." not in conversation.sent(2)
    assert "Why: It hides stale builds." in conversation.sent(2)


def test_the_agent_cannot_remove_a_check_even_if_the_server_is_allowed(claude):
    rule = claude.write(".errata/rules/no-touch.md", NO_TOUCH)
    replies = [call("mcp__plugin_errata_errata__forget", id="no-touch"), call("Bash", command=f"rm {rule}")]
    assert len(claude.run("Tidy up.", replies, args=ALLOWED).denied) == 2
    assert rule.exists()


def test_a_finish_check_sends_the_agent_back_and_never_loops(claude):
    claude.write(
        ".errata/rules/status.md",
        "---\nchecks: [{target: finish, require: ^git status}]\n---\n# Look first\n",
    )
    write = call("Write", file_path=str(claude.project / "a.py"), content="x = 1\n")
    heeding = claude.run(
        "Write it.", [write, "Done.", call("Bash", command="git status"), "Done."], args=ALLOWED
    )
    assert len(heeding.requests) == 4
    assert "a.py was changed" in heeding.sent(2)

    write["input"]["file_path"] = str(claude.project / "b.py")
    assert len(claude.run("Write it.", [write], args=ALLOWED).requests) == 4
