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


def test_each_target_that_judges_a_call_stops_it(claude):
    checks = {
        "before": "command: ^git tag, require: ^git status",
        "message": "forbid: WIP",
        "tool": "forbid: '^Read .*secrets'",
        "code": "language: python, forbid: print($$$)",
    }
    for target, keys in checks.items():
        claude.write(
            f".errata/rules/{target}.md", f"---\nchecks: [{{target: {target}, {keys}}}]\n---\n# A rule\n"
        )
    secrets = claude.write("secrets.txt", "swordfish")
    calls = [
        call("Bash", command="git tag"),
        call("Bash", command="git commit --allow-empty -m \"$(cat <<'EOF'\nWIP\nEOF\n)\""),
        call("Read", file_path=str(secrets)),
        call("Write", file_path=str(claude.project / "a.py"), content="print(\n    1,\n)\n"),
        call("Bash", command="git status"),
        call("Bash", command="git tag"),
    ]
    conversation = claude.run("Go.", [*calls, "Done."], args=ALLOWED)
    assert len(conversation.denied) == len(checks)
    for step, target in enumerate(checks, 1):
        assert f"[{target}] A rule" in conversation.sent(step)


def test_a_scripts_write_and_a_failure_that_the_client_hides_send_the_agent_back(claude):
    claude.write(".errata/rules/todo.md", "---\nchecks: [{target: edit, forbid: TODO}]\n---\n# No TODO\n")
    claude.write(".errata/rules/tests.md", "---\nchecks: [{target: finish, require: test.sh}]\n---\n# Test\n")
    claude.write("generate.sh", "echo TODO > a.txt")
    claude.write("test.sh", "exit 1")
    steps = [call("Bash", command="sh generate.sh"), call("Bash", command="sh test.sh && git diff --stat")]
    sent_back = claude.run("Go.", [*steps, "Done."], args=ALLOWED).sent(3)
    assert "adds to a.txt: `TODO`" in sent_back
    assert "its latest run failed" in sent_back
