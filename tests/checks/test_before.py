import pytest

from tests.conftest import git, write

LINT = {"target": "before", "command": r"^git push\b", "require": r"^ruff check\b", "paths": "*.py"}
CHANGESET = {
    "target": "before",
    "command": "^gh pr create",
    "paths": "src/",
    "require_change": ".changeset/*.md",
}
CHANGELOG = {"target": "before", "command": "^git commit", "paths": "src/", "require_change": "CHANGELOG.md"}

STOPPED = [
    "git push",
    "git -C . push origin HEAD",
    "rtk git push",
    "ruff check; git push",
    "ruff check | tail && git push",
    "ruff check || true && git push",
    "ruff check --help && git push",
    "git push && ruff check",
    "ruff check && echo 1 >> a.py && git push",
]
PASSED = [
    "ruff check && git push",
    "uv run ruff check . && git commit -am x && git push 2>&1 | tail",
    "set -e\nruff check\ngit push",
    "ruff check && echo 1 >> notes.md && git push",
    "git push --help",
    "git push -n",
    "git push origin --delete fix",
    "git -C ../other push",
    "if ! ruff check; then exit 1; fi; git push",
    "echo git push",
    "git status",
]


def test_after_a_change_the_command_must_stand_behind_the_required_one(rule, turn):
    rule("lint", LINT)
    turn.write("a.py")
    assert [command for command in STOPPED + PASSED if turn.ask(command).permission == "deny"] == STOPPED


def test_a_run_holds_across_turns_until_the_next_change(rule, turn):
    rule("lint", LINT | {"allows": "ruff check ."})
    assert turn.ask("git push").permission is None
    turn.write("a.py")
    assert (
        "runs `git push`, but `ruff check .` (`^ruff check\\b`) has not succeeded since a.py was changed"
    ) in turn.ask("git push").reason
    turn.pretend("ruff check", fails=True)
    assert "latest run failed" in turn.ask("git push").reason
    turn.pretend("ruff check")
    turn.agent.prompt("push it")
    assert turn.ask("git push").permission is None
    turn.write("a.py", "y")
    assert turn.ask("git push").permission == "deny"


def test_the_work_of_an_earlier_conversation_needs_the_run_too(project, rule, turn):
    rule("lint", LINT)
    turn.commit()
    git(project, "switch", "--quiet", "-c", "fix")
    turn.commit(notes_md="x")
    assert turn.ask("git push").permission is None
    turn.commit(a_py="x")
    assert turn.ask("git push").permission == "deny"
    turn.pretend("ruff check")
    assert turn.ask("git push").permission is None


def test_without_paths_the_run_is_needed_at_least_once(rule, turn):
    rule(
        "plan",
        {"target": "before", "command": "^terraform apply", "require": "^terraform plan", "cwd": "prod"},
    )
    assert turn.ask("cd staging && terraform apply").permission is None
    assert "has not succeeded yet" in turn.ask("cd prod && terraform apply").reason
    turn.pretend("terraform plan")
    assert turn.ask("cd prod && terraform apply").permission is None


def test_a_commit_is_judged_by_the_uncommitted_changes(project, rule, turn):
    rule("log", CHANGELOG)
    turn.commit(CHANGELOG_md="old\n")
    assert turn.ask("git commit -am x").permission is None
    write(project / "src/a.py", "x")
    assert "src/a.py was changed, and nothing in `CHANGELOG.md` was" in turn.ask("git commit -am x").reason
    assert turn.ask("echo new >> CHANGELOG.md && git commit -am x").permission is None
    turn.commit(CHANGELOG_md="new\n")
    write(project / "src/a.py", "y")
    assert turn.ask("git commit -am x").permission == "deny"
    assert turn.ask("git commit -a --amend --no-edit").permission is None


@pytest.mark.parametrize("default", ["main", "master", "origin/trunk"])
def test_anything_else_is_judged_by_the_branch(project, rule, turn, default):
    rule("changeset", CHANGESET)
    turn.commit(src__old_py="x")
    git(project, "branch", "--move", "fix")
    git(project, "update-ref", f"refs/{'remotes' if '/' in default else 'heads'}/{default}", "HEAD")
    if "/" in default:
        git(project, "symbolic-ref", "refs/remotes/origin/HEAD", f"refs/remotes/{default}")
    assert turn.ask("gh pr create").permission is None
    turn.commit(src__a_py="x")
    write(project / ".changeset/a.md", "x")
    assert turn.ask("gh pr create").permission == "deny"
    assert turn.ask("git add -A && git commit -m x && gh pr create").permission is None
    turn.commit()
    assert turn.ask("gh pr create").permission is None
