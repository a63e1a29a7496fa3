import subprocess
import sys

import pytest

from errata.checks import languages, syntax
from errata.checks.targets import code
from tests.conftest import snapshot

NO_TIMEOUT = {"pattern": "requests.get($$$)", "not": {"has": {"pattern": "timeout", "stopBy": "end"}}}
IN_LOOP = {"kind": "await_expression", "inside": {"kind": "for_in_statement", "stopBy": "end"}}
PRINTLN = {"pattern": {"context": "func f() { fmt.Println($$$) }", "selector": "call_expression"}}
# For each check, its breaches and its near misses.
FILES = [
    (
        {"language": "python", "forbid": "print($$$)", "unless": "# shown"},
        [("a.py", "print(\n    1,\n)"), ("a.pyi", "def f(:\n    pass\nprint('\ud83d')")],
        [
            ("a.py", "# print(1)\nx = 'print(1)'\npprint(1)"),
            ("a.md", "print(1)"),
            ("a.py", "print(1)  # shown"),
        ],
    ),
    (
        {"language": "py", "rule": NO_TIMEOUT, "paths": "src/"},
        [("src/a.py", "requests.get(\n    url,\n)")],
        [("src/a.py", "requests.get(\n    url,\n    timeout=5,\n)"), ("a.py", "requests.get(url)")],
    ),
    (
        {"language": "typescript", "rule": IN_LOOP},
        [
            ("a.ts", "for (const a of b) { await c(<T>a) }"),
            ("a.tsx", "for (const a of b) { await c(<p>it's</p>) }"),
        ],
        [("a.ts", "await all(b.map(c))"), ("a.js", "for (const a of b) { await c(a) }")],
    ),
    (
        {"language": "go", "rule": PRINTLN},
        [("a.go", "package a\nfunc g() { fmt.Println(1, 2) }")],
        [("a.go", "package a\nfunc g() { log.Println(1) }")],
    ),
    (
        {
            "language": "js",
            "rule": {"rule": {"pattern": "$F($$$)"}, "constraints": {"F": {"regex": "^eval$"}}},
        },
        [("a.mjs", "eval(x)")],
        [("a.mjs", "evaluate(x)")],
    ),
]


@pytest.mark.parametrize(("check", "breaches", "near_misses"), FILES)
def test_a_write_is_stopped_only_for_a_breach(rule, agent, check, breaches, near_misses):
    rule("it", {"target": "code", **check})
    files = breaches + near_misses
    assert [f for f in files if agent.before("Write", file_path=f[0], content=f[1]).reason] == breaches


@pytest.mark.parametrize(
    ("language", "pattern", "call", "function"),
    [
        ("go", "fmt.Println($$$)", "fmt.Println(1)", "package a\nfunc g() {\n%s\n}"),
        ("c", "gets($A)", "gets(line)", "int main() {\n%s;\n}"),
        ("c", "sizeof($A)", "sizeof(line)", "int main() {\nreturn %s;\n}"),
        ("dart", "print($A);", "print(a);", "void main() {\n%s\n}"),
    ],
)
def test_a_call_that_passes_its_example_is_found_in_a_function(agent, language, pattern, call, function):
    check = {"target": "code", "language": language, "forbid": pattern, "catches": call, "allows": "log(1)"}
    agent.call("add_rule", title="Not that call", checks=[check])
    assert agent.before("Write", file_path=f"a.{language}", content=function % call).permission == "deny"


def test_removing_a_line_can_make_a_match(project, rule, turn):
    turn.commit(a_py="requests.get(\n    url,\n    timeout=5,\n)\n")
    rule("it", {"target": "code", "language": "python", "rule": NO_TIMEOUT})
    assert "adds to a.py: `requests.get( url, )`" in turn.write("a.py", "requests.get(\n    url,\n)\n").reason


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"language": "sql"}, "ast-grep does not know `sql`"),
        ({"language": None}, "`language`: it needs one"),
        ({"forbid": None}, "needs either `forbid`"),
        ({"forbid": "a\nb"}, "Multiple AST nodes"),
        ({"forbid": "print($$$"}, "finds no match"),
        ({"forbid": None, "rule": {"kind": "nothing"}}, "Kind `nothing` is invalid"),
        ({"forbid": None, "rule": {"patern": "x"}}, "unknown field `patern`"),
        ({"forbid": "$A"}, "`allows` example `log(1)` fails"),
        ({"language": "js", "forbid": "a = 1", "catches": "class A { a = 1 }"}, "selector"),
    ],
)
def test_a_check_that_cannot_work_is_refused_in_one_line(project, agent, change, complaint):
    check = {
        "target": "code",
        "language": "python",
        "forbid": "print($$$)",
        "catches": "print(1)",
        "allows": "log(1)",
    }
    refusal = agent.refused("add_rule", title="No print", checks=[check | change])
    assert complaint in refusal
    assert "\n" not in refusal
    assert snapshot(project) == {}
    assert "hold from now on" in agent.call("add_rule", title="No print", checks=[check])


def test_a_rule_that_takes_too_long_is_ended_and_the_others_hold(rule, turn):
    slow = {"kind": "identifier"}
    for _ in range(4):
        slow = {"kind": "expression_statement", "follows": {"stopBy": "end", **slow}}
    rule("a-slow", {"target": "code", "language": "python", "rule": slow})
    rule("print", {"target": "code", "language": "python", "forbid": "print($$$)"})
    answer = turn.write("a.py", "x\n" * 2000 + "print(1)\n")
    assert "[print]" in answer.reason
    assert "[a-slow] took too long" in answer.notice


def test_without_the_library_the_user_is_told_and_the_others_hold(rule, turn, monkeypatch):
    monkeypatch.setattr(syntax, "find_spec", lambda name: None)
    monkeypatch.setattr(syntax, "_idle", [])
    monkeypatch.setattr(code, "_fault", code._fault.__wrapped__)
    rule("print", {"target": "code", "language": "python", "forbid": "print($$$)"})
    rule("todo", {"target": "edit", "forbid": "TODO"})
    answer = turn.write("a.py", "print(1)  # TODO")
    assert "[todo]" in answer.reason
    assert "ast-grep-py is not installed" in answer.notice


def test_every_language_that_is_offered_parses():
    for language in languages._ENDINGS:
        assert syntax.find(language, '{"rule": {"regex": "never"}}', "a", 10) == []


def test_the_server_itself_never_loads_the_library():
    program = "import sys, errata.hooks.runner; print('ast_grep_py' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
