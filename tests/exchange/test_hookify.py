import pytest

from errata.checks.action import Action
from errata.checks.changes import Change
from errata.checks.judge import judge
from tests.conftest import write


def conditions(event, *rows):
    items = (
        f"  - field: {field}\n    operator: {operator}\n    pattern: {text}" for field, operator, text in rows
    )
    return "\n".join((f"event: {event}", "conditions:", *items))


def run(script):
    return Action(script=script)


def save(path, text="x"):
    return Action(changes=[Change(path, None, text)])


@pytest.fixture
def imported(errata, project):
    def of(header):
        text = f"---\nname: one\n{header}\n---\n\n**Stop!**\n\nAsk first.\n".replace("\n", "\r\n")
        return errata("import", write(project / ".claude/hookify.one.local.md", text), "--json").json

    return of


@pytest.mark.parametrize(
    ("header", "caught", "allowed"),
    [
        ('event: bash\npattern: "\\brm\\s+-rf"', run("sudo RM  -rf x"), run("rm x")),
        ("event: bash\npattern: curl.*\\| sh # x", run("curl a | sh # x"), run("curl a | sh")),
        ("event: bash\npattern: ^npm ", run("npm i"), run("cd a\nnpm i")),
        ("event: file\npattern: console\\.log\\(", save("a.js", "Console.log(1)"), save("a.js")),
        (conditions("bash", ("command", "contains", "-D")), run("git branch -D a"), run("git branch -d a")),
        (
            conditions("bash", ("command", "regex_match", "push"), ("command", "not_contains", "--dry-run")),
            run("git push"),
            run("git push --dry-run"),
        ),
        (
            conditions("bash", ("command", "contains", "prod"), ("command", "starts_with", "psql")),
            run("psql prod"),
            run("psql dev"),
        ),
        (conditions("file", ("file_path", "regex_match", "/dist/")), save("dist/a.js"), save("redist/a.js")),
        (
            conditions("file", ("file_path", "regex_match", "\\.tsx?$"), ("new_text", "contains", "any")),
            save("src/a.tsx", "x: any"),
            save("a.md", "any"),
        ),
        ("conditions:\n  - field: command, operator: contains, pattern: sudo", run("sudo x"), run("x")),
    ],
)
def test_a_pattern_becomes_a_check_with_the_same_meaning(imported, memory, header, caught, allowed):
    assert imported(header)["remarks"] == []
    checks = memory.snapshot().rulebook.checks
    assert [len(judge(checks, action, 5).findings) for action in (caught, allowed)] == [1, 0]


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("event: stop\npattern: .*", "event `stop`"),
        ("event: bash\npattern: (", "not a valid pattern"),
        ('event: bash\npattern: "rm\\\\s"', "one backslash or two"),
        ("event: file\npattern: a\\nb", "each line"),
        ("event: bash\ntool_matcher: Read\npattern: a", "one tool"),
        ("event: bash", "no pattern"),
        (conditions("file", ("file_path", "starts_with", "/srv")), "absolute path"),
        (conditions("file", ("file_path", "regex_match", "/etc/")), "absolute path"),
        (conditions("file", ("new_text", "not_contains", "license")), "each line"),
        (conditions("file", ("file_path", "contains", "api"), ("new_text", "contains", "x")), "globs"),
        (conditions("bash", ("file_path", "contains", "x")), "never matched"),
    ],
)
def test_the_rest_is_reported_and_kept_as_advice(imported, header, reason):
    result = imported(header)
    assert reason in result["remarks"][0]["message"]
    assert [(r["title"], r["text"], r["checks"]) for r in result["added"]] == [("Stop!", "Ask first.", [])]


@pytest.mark.parametrize(
    ("keys", "status", "action"),
    [("enabled: true", "open", "warn"), ("enabled: False\naction: block", "archived", "block")],
)
def test_the_action_and_the_switch_are_kept(imported, keys, status, action):
    [rule] = imported(f"{keys}\nevent: bash\npattern: x")["added"]
    assert (rule["status"], rule["checks"][0]["action"]) == (status, action)


@pytest.mark.parametrize(("name", "scope"), [("hookify.rm.md", "project"), ("hookify.rm.local.md", "global")])
def test_a_rule_keeps_its_check_without_local_and_in_the_users_folder(errata, project, home, name, scope):
    folder = home if scope == "global" else project
    file = write(folder / ".claude" / name, "---\nevent: bash\npattern: rm -rf\n---\nNo rm")
    assert [each["format"] for each in errata("import", "--json").json] == ["hookify"]
    [rule] = errata("import", file, "--json").json["added"]
    assert (rule["scope"], len(rule["checks"])) == (scope, 1)
