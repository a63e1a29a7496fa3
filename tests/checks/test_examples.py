import json
import re
from pathlib import Path

import pytest
import yaml

from errata.checks.examples import require_proven
from errata.checks.targets import TARGETS
from errata.records.record import Record
from errata.records.validation import validated
from tests.conftest import snapshot, write

GOOD = {"target": "command", "forbid": r"^npm i\b", "catches": "npm i x", "allows": ["pnpm i"]}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"catches": None}, "needs both `catches`"),
        ({"allows": []}, "needs both `catches`"),
        ({"catches": "npm install"}, "`catches` example `npm install` fails: `forbid` matches none of its"),
        (
            {"allows": "ls && npm i -g x"},
            "`allows` example `ls && npm i -g x` fails: `forbid` matches `npm i -g x`",
        ),
        ({"unless": "x"}, "`unless` excuses it"),
        ({"forbid": "^sudo", "catches": "sudo ls"}, "simple commands (`ls`); for wrappers and pipes, use"),
        ({"forbid": "^npm i\b"}, "holds a backspace"),
        ({"forbid": "(a|aa)+$", "catches": "a" * 60 + "!"}, "takes too long"),
        ({"forbid": "["}, "not a valid pattern"),
        ({"pattern": "x"}, "A check takes no `pattern`"),
        ({"target": "bash"}, "Send `target` as one of command"),
        ({"only": "new"}, "`only` is for `path` checks;"),
        ({"target": "path", "forbid": "x", "catches": "a/x", "paths": "b/"}, "outside `paths`"),
        ({"target": "edit", "forbid": r"a\nb", "catches": "a\nb"}, "does not match any one line"),
        ({"target": "reply", "forbid": "!", "catches": "`!`"}, "does not match it"),
        (
            {"target": "finish", "forbid": None, "require": "^pytest", "catches": None},
            "`require` matches none",
        ),
    ],
)
def test_a_check_that_fails_its_examples_is_refused_with_the_reason(project, agent, change, complaint):
    assert complaint in agent.refused("add_rule", title="Use pnpm", checks=[GOOD | change])
    assert snapshot(project) == {}


def test_revise_proves_new_checks_and_keeps_the_old_ones_when_sent_none(agent, memory):
    id = agent.save(
        "add_rule",
        title="Use pnpm",
        checks='[{"target": "command", "forbid": "^npm", "catches": "npm", "allows": "ls"}]',
    )
    assert "fails" in agent.refused("revise", id=id, changes={"checks": [GOOD | {"allows": "npm i"}]})
    agent.call("revise", id=id, changes={"why": "Locks.", "checks": [], "tags": None})
    assert memory.get(id).checks[0]["forbid"] == "^npm"
    agent.call("revise", id=id, changes={"checks": GOOD})
    assert memory.get(id).checks[0]["forbid"] == GOOD["forbid"]
    agent.call("revise", id=id, clear="checks")
    assert memory.get(id).checks == ()


def test_the_answer_says_what_the_check_matches_today(project, agent):
    write(project / "src/a.js", "x\nconsole.log(1)\nconsole.log(2)\n")
    write(project / "docs/a.md", "console.log(3)\n")
    write(project / "src/built.js", "console.log(4)\n")
    write(project / ".gitignore", "built.js\n")
    lines = {
        "target": "edit",
        "forbid": r"console\.log",
        "paths": "src/",
        "catches": "console.log",
        "allows": "x",
    }
    paths = {"target": "path", "forbid": r"\.md$", "catches": "a.md", "allows": "a.js"}
    assert (
        "Check 1 matches 2 lines of the repository today:\n"
        "  src/a.js:2: `console.log(1)`\n  src/a.js:3: `console.log(2)`\n"
        "If any of these is innocent, narrow the check.\n"
        "Check 2 matches 1 path of the repository today:\n  docs/a.md\n"
    ) in agent.call("add_rule", title="Tidy", checks=[lines, paths])


def test_a_key_that_a_check_spells_out_is_not_masked(agent, memory):
    key = "AKIA" + "ABCDEFGH12345678"
    check = {"target": "edit", "forbid": "AKIA[A-Z0-9]{16}", "catches": key, "allows": "AKIA"}
    assert memory.get(agent.save("add_rule", title="No keys", checks=[check])).checks[0]["catches"] == (key,)


def test_a_checks_paths_are_kept_from_the_root_and_a_rules_new_paths_must_suit_its_examples(
    project, agent, memory
):
    lines = {"target": "edit", "forbid": "x", "catches": "x", "allows": "y", "paths": f"{project}/src/**"}
    paths = {"target": "path", "forbid": "x", "catches": "db/x", "allows": "db/y"}
    id = agent.save("add_rule", title="No x", checks=[lines, paths])
    assert memory.get(id).checks[0]["paths"] == ("src/**",)
    assert "outside `paths`" in agent.refused("revise", id=id, changes={"file_paths": "web/"})


@pytest.mark.parametrize(
    ("check", "remedy"),
    [
        ({"target": "command", "forbid": "/^npm install/"}, "slashes"),
        ({"target": "command", "forbid": "/npm install/i"}, "slashes"),
        ({"target": "before", "command": "`^npm`", "require": "a"}, "backticks"),
        ({"target": "command", "forbid": "^npm\xa0install"}, "U+00A0"),
        ({"target": "command", "forbid": "r'^npm install'"}, "remove the r"),
        ({"target": "command", "forbid": "^npm i \u2013g"}, "U+2013"),
        ({"target": "command", "forbid": r"^npm\\s+install"}, "two backslashes"),
        ({"target": "edit", "forbid": r"\\bprint"}, "two backslashes"),
        ({"target": "edit", "forbid": r"console\\.log"}, "two backslashes"),
        ({"target": "edit", "forbid": r"C:\\src\\bin"}, ""),
        ({"target": "edit", "forbid": r"\\d", "catches": r"re.compile('\d')"}, ""),
        ({"target": "command", "forbid": "Bash(npm install:*)"}, "not a permission rule"),
        ({"target": "command", "forbid": "$ npm install"}, "prompt"),
        ({"target": "reply", "forbid": " \u2014 "}, ""),
        ({"target": "command", "forbid": r"'^npm\b"}, "at one end only"),
        ({"target": "command", "forbid": "^npm$'"}, "at one end only"),
        ({"target": "edit", "forbid": "^import .* from '"}, ""),
        ({"target": "path", "forbid": r"/my\.app/"}, ""),
        ({"target": "edit", "forbid": "`.*`", "catches": "echo `date`"}, ""),
        ({"target": "code", "language": "js", "forbid": "`$A`"}, ""),
    ],
)
def test_a_pattern_that_will_never_match_what_was_meant_is_reported(rule, memory, check, remedy):
    rule("it", check)
    assert [remedy in problem.message for problem in memory.snapshot().problems] == ([True] if remedy else [])


@pytest.mark.parametrize("page", ["skills/log/SKILL.md", "docs/checks.md"])
def test_each_target_is_shown_by_a_check_that_works(page):
    text = (Path(__file__).parents[2] / page).read_text(encoding="utf-8")
    checks = [json.loads(line) for line in text.splitlines() if line.startswith('{"target"')]
    for block in re.findall(r"(?ms)^```yaml\n(- target.*?)^```", text):
        checks += yaml.safe_load(block)
    assert {check["target"] for check in checks} == set(TARGETS)
    require_proven(Record("rule", "A rule", **validated("rule", {"checks": checks})))
