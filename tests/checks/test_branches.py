import os
import re

import pytest

from tests.conftest import git, unavailable


@pytest.fixture
def reftable(home, monkeypatch):
    """A repository whose file HEAD is a stub."""
    if tools := os.environ.get("NEW_GIT_BIN"):
        monkeypatch.setenv("PATH", tools, prepend=os.pathsep)
    if tuple(map(int, re.findall(r"\d+", git(home, "--version"))[:2])) < (2, 45):
        unavailable("reftable needs git 2.45")
    git(home, "init", "--quiet", "--ref-format=reftable", "--initial-branch=main", "shop")
    git(home / "shop", "commit", "--quiet", "--allow-empty", "--message=start")
    monkeypatch.chdir(home / "shop")
    return home / "shop"


def test_the_branch_is_known_in_a_reftable_repository(reftable, errata, monkeypatch):
    (reftable / ".errata/rules").mkdir(parents=True)
    check = "{target: command, forbid: '^git push', branch: '^main$'}"
    (reftable / ".errata/rules/a.md").write_text(f"---\nchecks: [{check}]\n---\nNo push", encoding="utf-8")
    git(reftable, "worktree", "add", "--quiet", "../side")

    def is_blocked(command="git push"):
        return errata("check", "--command", command).code == 1

    assert is_blocked()
    assert not is_blocked("git -C ../side push")
    for arguments, expected in (("--create fix", False), ("main", True), ("--detach", False)):
        git(reftable, "switch", "--quiet", *arguments.split())
        assert is_blocked() == expected
