"""The checks of a package with records of its own start at that package, and end there."""

import json

import pytest

from tests.conftest import write


@pytest.fixture
def web_rule(project):
    def write_rule(check):
        write(project / "web/.errata/rules/it.md", f"---\nchecks: [{json.dumps(check)}]\n---\n# A rule\n")

    return write_rule


@pytest.mark.parametrize(
    ("check", "command"),
    [
        ({"target": "command", "forbid": "^npm i"}, "npm i"),
        ({"target": "command", "forbid": "^npm i", "cwd": "."}, "npm i"),
        ({"target": "script", "forbid": "npm i"}, "npm i"),
        ({"target": "message", "forbid": "WIP"}, "git commit -m WIP"),
        ({"target": "before", "command": "^deploy", "require": "^build"}, "deploy"),
        ({"target": "path", "forbid": "^dist/"}, "echo > dist/a.js"),
        ({"target": "edit", "forbid": "TODO", "paths": "/src/"}, "echo TODO > src/a.js"),
        ({"target": "edit", "forbid": "TODO"}, "echo TODO > a.js"),
    ],
)
def test_a_call_is_judged_only_in_the_package(web_rule, turn, check, command):
    web_rule(check)
    assert turn.ask(f"cd web && {command}").permission == "deny"
    assert turn.ask(command).permission is None


def test_only_a_change_in_the_package_makes_its_command_due(web_rule, turn):
    web_rule({"target": "finish", "require": "^pnpm test"})
    turn.write("api/a.js")
    assert not turn.stop()
    turn.write("web/a.js")
    assert "web/a.js was changed" in turn.stop()
