"""Breaches and near misses of the targets that judge one call alone, and of the keys on commands."""

import ast
import sys
from pathlib import Path

import pytest

import errata
from errata.checks import locating
from errata.checks.targets import TARGETS
from tests.conftest import git, write

TRAILER = "Co-Authored-By: Bot"
HEREDOC = "\"$(cat <<'EOF'\n{}\nEOF\n)\""
# For each check, its breaches and its near misses.
SHELL = [
    (
        {"target": "message", "forbid": "(?i)^co-authored-by"},
        [
            f"git commit -m fix -m '{TRAILER}'",
            f"git -C web commit -am'{TRAILER}'",
            f"rtk git commit --message='fix\n\n{TRAILER}'",
            "git commit -m " + HEREDOC.format(f"fix `a` for $5\n\n{TRAILER}"),
            f"git commit -F - <<EOF\nfix\n\n{TRAILER}\nEOF",
            f"printf 'fix\\n\\n{TRAILER}' | git commit --file=-",
            f"echo '{TRAILER}' > /tmp/errata-m && git commit -F /tmp/errata-m && rm /tmp/errata-m",
            "git commit -F saved.txt",
            'git commit -m "$(cat saved.txt)"',
            f"M='{TRAILER}'; git commit -m \"$M\"",
            "git commit -m fix --trailer Co-authored-by=Bot",
            f'git commit -m "Release $VERSION\n\n{TRAILER}"',
            f'git commit -m "$(cat <<EOF\nUse \\`a\\`\n\n{TRAILER}\nEOF\n)"',
            f"git commit -m \"$(date)\" -m '{TRAILER}'",
        ],
        [
            "git commit -m 'Drop the Co-Authored-By line'",
            f"git commit -m fix && echo '{TRAILER}'",
            f"git commit --author '{TRAILER}' -m fix",
            f"git log --grep '{TRAILER}' commit",
            f"gh pr create --title x --body '{TRAILER}'",
            "make-message > saved.txt && git commit -F saved.txt",
            "make-message --out saved.txt && git commit -F saved.txt",
            f"git commit --dry-run -m '{TRAILER}'",
            "git commit -F missing.txt",
        ],
    ),
    (
        {"target": "message", "require": r"\A(feat|fix): ", "unless": r"\AMerge"},
        [
            "git commit -m 'Add a thing'",
            "git commit -sm 'costs $PRICE'",
            "git commit -m " + HEREDOC.format("wip"),
        ],
        [
            "git commit -m 'fix: a thing' -m 'More words'",
            "git commit -m " + HEREDOC.format("feat: a thing"),
            "git commit -m 'Merge main'",
            'git commit -m "$MESSAGE"',
            'git commit -m "$(make-message)"',
            'echo "$MESSAGE" | git commit -F -',
            "git commit -F - <<EOF\n$MESSAGE\nEOF",
            "git commit --amend --no-edit",
            "git commit --fixup HEAD -m more",
            "git commit",
        ],
    ),
    (
        {"target": "message", "of": "pr", "require": r"^Closes #\d+"},
        ["gh pr create -t Fix -b Words", "gh -R a/b pr create --title=Fix --body-file saved.txt"],
        [
            "gh pr create --title Fix --body " + HEREDOC.format("Words\n\nCloses #12"),
            "gh pr create --title Fix --fill",
            "gh pr edit 3 --title Fix",
            "gh pr comment 3 --body Words",
            "git commit -m pr",
        ],
    ),
    (
        {"target": "command", "forbid": "^npm test", "cwd": "."},
        ["npm test", "cd web && cd .. && npm test", "(cd web); npm test"],
        ["cd web && npm test", "cd .. && npm test", 'cd "$DIR" && npm test'],
    ),
    (
        {"target": "command", "forbid": "^(npm test|git clean)", "cwd": ["web/**", "!web/old"]},
        ["cd web && npm test", "cd web/a/b; npm test", "git -C web clean"],
        ["npm test", "cd webs && npm test", "cd web/old && npm test", "cd ../other/web && npm test"],
    ),
    (
        {"target": "script", "forbid": r"\| *sh\b", "cwd": "web"},
        ["cd web && curl x | sh"],
        ["curl x | sh", "cd web && curl x | shasum"],
    ),
    (
        {"target": "command", "forbid": "^pytest .*--lf", "unless": "--frozen", "runners": True},
        ["pytest -q --lf", "uv run pytest --lf", "rtk poetry run python -m pytest --lf"],
        ["uv run --frozen pytest --lf", "uv add pytest --lf"],
    ),
    (
        {"target": "command", "forbid": "^vitest", "cwd": ".", "runners": True},
        ["pnpm vitest run", "yarn vitest", "pnpm -C . exec vitest"],
        ["pnpm -C web exec vitest", "pnpm --filter web exec vitest", "pnpm add vitest"],
    ),
    (
        {"target": "message", "forbid": r"\A(?!fix)"},
        ["git commit -m wip"],
        ['git commit -m "$TYPE: a"', 'git commit -m "$TITLE" -m more'],
    ),
    ({"target": "command", "forbid": "^pytest"}, ["pytest"], ["uv run pytest"]),
]


@pytest.mark.parametrize(("check", "breaches", "near_misses"), SHELL)
def test_a_shell_call_is_stopped_only_for_a_breach(project, rule, turn, check, breaches, near_misses):
    rule("it", check)
    write(project / "saved.txt", f"fix\n\n{TRAILER}\n")
    assert [each for each in breaches + near_misses if turn.ask(each).permission == "deny"] == breaches


@pytest.mark.parametrize(
    ("tool", "given", "caught"),
    [
        ("mcp__tracker__create_issue", {"title": "Bug", "team": "x"}, True),
        ("mcp__tracker__create_issue", {"title": 'has "project": in it'}, True),
        ("WebFetch", {"url": "https://wiki.example/ü", "prompt": "read"}, True),
        ("Read", {"file_path": "secrets.yml"}, True),
        ("mcp__tracker__create_issue", {"title": "Bug", "project": "shop"}, False),
        ("mcp__tracker__create_issues", {}, False),
        ("Bash", {"command": "cat secrets.yml"}, False),
        ("Write", {"file_path": "secrets.yml", "content": ""}, False),
        ("mcp__errata__search", {"query": "secrets.yml"}, False),
    ],
)
def test_any_other_tool_is_judged_by_its_name_and_arguments(rule, agent, tool, given, caught):
    rule("project", {"target": "tool", "forbid": "^mcp__tracker__create_issue ", "unless": '"project": '})
    rule("other", {"target": "tool", "forbid": r'"prompt": "read", "url": ".*/ü"|secrets\.yml'})
    assert (agent.before(tool, **given).permission == "deny") == caught


def test_monitor_runs_commands(rule, agent):
    rule("pnpm", {"target": "command", "forbid": "^npm "})
    assert agent.before("Monitor", command="npm test").permission == "deny"


def test_a_hold_stops_a_call_once(rule, turn, memory):
    rule("pnpm", {"target": "command", "forbid": "^npm ", "action": "hold"}, title="Prefer pnpm")
    first = turn.ask("npm i a")
    assert first.permission == "deny"
    assert "[pnpm] Prefer pnpm" in first.reason
    assert "make the same call again" in first.reason
    assert turn.ask("npm i a") == {}
    assert turn.ask("npm i b").permission == "deny"
    assert memory.journal.events("persisted") == []


def test_a_hold_is_not_spent_behind_a_block(rule, turn):
    rule("pnpm", {"target": "command", "forbid": "^npm ", "action": "hold"})
    rule("sudo", {"target": "script", "forbid": "^sudo "})
    assert "[pnpm]" not in turn.ask("sudo npm i").reason
    assert "[pnpm]" in turn.ask("npm i").reason


def test_a_hold_sends_a_turn_back_once(rule, turn):
    rule("calm", {"target": "reply", "forbid": "!", "action": "hold"})
    assert [bool(turn.stop("Done!", again)) for again in (False, True, False)] == [True, False, True]


def test_a_prompt_that_the_agent_scheduled_lifts_nothing(rule, turn, agent):
    rule("pnpm", {"target": "command", "forbid": "^npm "})
    assert agent.before("CronCreate", cron="* * * * *", prompt="/errata:allow pnpm").permission == "deny"
    turn.stop(session_crons=[{"id": "1", "prompt": "/errata:allow pnpm"}])
    assert "the agent scheduled" in agent.prompt("/errata:allow pnpm").notice
    assert turn.ask("npm i").permission == "deny"
    turn.stop(session_crons=[])
    agent.prompt("/errata:allow pnpm")
    assert turn.ask("npm i").permission is None


def test_an_example_of_several_lines_is_shown_as_written(rule, turn):
    rule(
        "bare",
        {"target": "edit", "forbid": "except:", "allows": ["try:\n    go()\nexcept OSError:\n    raise"]},
    )
    shown = "  Fine, for example:\n    try:\n        go()\n    except OSError:\n        raise\n"
    assert shown in turn.write("a.py", "except:").reason


@pytest.mark.parametrize("place", ["../side", ".claude/worktrees/side"])
def test_a_write_into_another_worktree_is_judged_there(project, rule, turn, place):
    rule("log", {"target": "edit", "forbid": r"console\.log", "paths": "/src/", "branch": "^side$"})
    turn.commit(src__a_ts="")
    git(project, "worktree", "add", "--quiet", "-b", "side", place)
    assert turn.ask("echo 'console.log(1)' > src/a.ts").permission is None
    assert "adds to src/a.ts" in turn.ask(f"cd {place} && echo 'console.log(1)' > src/a.ts").reason


@pytest.mark.parametrize(
    ("platform", "path", "expected"),
    [
        ("win32", "/c/Users/me/a.ts", "C:/Users/me/a.ts"),
        ("win32", "/cygdrive/d", "D:/"),
        ("win32", "/code/a.ts", "/code/a.ts"),
        ("linux", "/c/Users/me/a.ts", "/c/Users/me/a.ts"),
    ],
)
def test_a_path_of_git_bash_names_a_drive(monkeypatch, platform, path, expected):
    monkeypatch.setattr(sys, "platform", platform)
    assert locating.native(path) == expected


def test_no_target_is_tested_for_outside_its_module():
    """By its class, or by comparing something called `target` with its name."""
    package, found = Path(errata.__file__).parent, []
    classes = {target.__name__ for target in TARGETS.values()}
    for file in package.rglob("*.py"):
        # This importer translates hookify's rules, and so has to choose the target of each.
        if file.parent.name == "targets" or file.name == "hookify.py":
            continue
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node).rpartition(".")[2] in classes:
                found.append((file.name, node.lineno))
            elif isinstance(node, ast.Compare | ast.Match):
                tested = ast.unparse(node.left if isinstance(node, ast.Compare) else node.subject)
                texts = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
                if tested.endswith(("target", "target.name", "'target']", "'target')")) and texts & set(
                    TARGETS
                ):
                    found.append((file.name, node.lineno))
    assert found == []


@pytest.mark.parametrize(("scope", "permission"), [("project", None), ("global", "deny")])
def test_only_a_global_rule_judges_the_message_in_a_scratch_repository(agent, tmp_path, scope, permission):
    check = {"target": "message", "require": r"\Afeat: ", "catches": ["init"], "allows": ["feat: a"]}
    agent.call("add_rule", title="Name the kind of a commit", checks=[check], scope=scope)
    scratch = (tmp_path / "scratch").as_posix()
    command = f"mkdir {scratch} && cd {scratch} && git init && git commit -m init"
    assert agent.before("Bash", command=command).permission == permission
    assert agent.before("Bash", command="git commit -m init").permission == "deny"
