"""A linked worktree in the real Claude Code."""

from dataclasses import replace

from tests.conftest import git
from tests.plugin.scripted_model import call


def test_a_rule_that_is_not_even_committed_holds_in_a_worktree(claude):
    linked = claude.project.with_name("linked")
    git(claude.project, "commit", "--quiet", "--allow-empty", "-m", "first")
    git(claude.project, "worktree", "add", "--quiet", str(linked))
    claude.write(
        ".errata/rules/no-touch.md", "---\nchecks: [{target: command, forbid: ^touch}]\n---\nNo touch"
    )
    replies = [call("Bash", command="touch made.txt"), "Blocked."]
    conversation = replace(claude, project=linked).run("Make it.", replies, args=("--allowedTools", "Bash"))
    assert "[no-touch] No touch" in conversation.sent(1)
    assert not (linked / "made.txt").exists()
