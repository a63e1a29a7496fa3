"""Checks that keep state, over a conversation whose files are gone."""

from errata.checks.action import Ending
from errata.session.replay import Replay


def test_what_is_owed_is_known_from_the_calls_alone(project, rule, memory):
    rule("lint", {"target": "before", "command": "^git push", "require": "^ruff", "paths": "*.py"})
    rule("log", {"target": "before", "command": "^git commit", "require_change": "CHANGELOG.md"})
    rule("tests", {"target": "finish", "require": "^pytest"})
    replay = Replay(memory.snapshot().rulebook.checks, memory.project)

    def broken(verdict):
        return [finding.check.rule.id for finding in verdict.findings]

    def call(tool, output="", **given):
        verdict = replay.before(tool, given, str(project), "main")
        replay.after(tool, given, str(project), Ending(True, output))
        return broken(verdict)

    call("Edit", file_path="a.py", old_string="1", new_string="2")
    assert sorted(call("Bash", command="git commit -am x && git push")) == ["lint", "log"]
    call("Bash", "All checks passed!", command="ruff check | tail")
    assert call("Bash", command="git commit --allow-empty -m x && git push") == []
    assert broken(replay.stop("Done.", "main")) == ["tests"]
    replay.prompt()
    assert broken(replay.stop("Done.", "main")) == []
