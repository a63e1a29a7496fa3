"""Shell calls as an agent writes them, against the model-written rules."""

import pytest

from errata.checks import calls
from errata.checks.judge import judge
from errata.checks.rulebook import Rulebook
from errata.checks.surroundings import action_of
from errata.records.record import Record
from tests.checks.test_sets import rows
from tests.conftest import git, write

CALLS = {
    "no-reset-hard": ["git -C web reset --hard HEAD~1", "git --no-pager -c a=b reset --hard @{u}"],
    "no-add-all": ["git -C web add -A", "git --git-dir .git add -- ."],
    "no-verify": ['git -c user.name=a commit -m "x" --no-verify', "git commit -m 'it'\\''s' --no-verify"],
    "use-pnpm": [
        "(cd web && CI=true npm ci) 2>&1 | tail -n 5",
        "watch -n 2 npm i",
        "flock -w 5 /tmp/lock npm i",
        "gtimeout 5 caffeinate -i npm i",
        "bash -s -- a b <<'EOF'\nnpm i\nEOF",
        "bash -euo pipefail <<'EOF'\nnpm i\nEOF",
        "bash /dev/stdin <<'EOF'\nnpm i\nEOF",
        "bash <<EOF\necho \\$(npm i)\nEOF",
    ],
    "rm-rf": ["trap 'rm -rf src' EXIT"],
    "no-env": [
        "cp .env.example .env",
        "cp -n .env.example web/.env.local",
        "cp ../.env src/",
        "touch .env",
        "curl -fsSLo .env example.com/env",
        "wget -q -O web/.env example.com/env",
        "F=.env; echo A=1 >> $F",
        'export D=web; F="$D/.env" && echo A=1 > "${F}"',
        'cd /tmp && cd "$(git rev-parse --show-toplevel)" && echo A=1 > .env',
        'echo A=1 > "$CLAUDE_PROJECT_DIR/.env"',
        "cd /tmp && ls && cd - && echo A=1 > .env",
    ],
    "no-lockfile": ["jq . package-lock.json > /tmp/x && mv /tmp/x package-lock.json"],
    "no-generated": ["sed -i 's/a/b/' src/*/api.ts", "pushd /tmp; popd; echo > src/generated/b.ts"],
    "no-console-log": ["F=src/a.ts && cat > \"$F\" <<'EOF'\nconsole.log(1)\nEOF"],
    "": [
        "git -C web log --grep 'reset --hard'",
        "git -C web push --force-with-lease",
        "bash -n <<'EOF'\nnpm i\nEOF",
        "bash -nc 'npm i'",
        "trap - EXIT",
        "cp .env /tmp/backup",
        "curl -o /dev/null example.com/.env && wget -O - example.com/.env",
        "cp .env .env.example",
        "cp -n a.ts src/generated/api.ts",
        "touch src/generated/api.ts",
        "touch -r .env stamp",
        "pushd src >/dev/null; ls; popd >/dev/null; echo > generated/x",
        'T=$(mktemp -d); cd "$T"; echo A=1 > .env',
        'D=/tmp; echo A=1 > "$D/.env"',
        "F=.env true; echo > $F",
        "(F=.env); echo > $F",
        "F=.env; for F in a b; do echo > $F; done",
        'for f in a b; do echo > "src/generated/../$f"; done',
    ],
}


def broken(memory, script, *rules):
    call = calls.understand("Bash", {"command": script}, str(memory.project.root), 10)
    verdict = judge(Rulebook(rules).checks, action_of(call, memory.project), 10)
    return [finding.check.rule.id for finding in verdict.findings]


def with_check(**check):
    return Record("rule", "A rule", id="it", checks=(check,))


def test_each_call_breaks_exactly_its_rule(project, memory):
    write(project / "src/generated/api.ts", "a\n")
    rules = [Record("rule", "T", id=row["key"], checks=tuple(row["checks"])) for row in rows("rules.jsonl")]
    found = {script: " ".join(broken(memory, script, *rules)) for each in CALLS.values() for script in each}
    assert found == {script: id for id, each in CALLS.items() for script in each}


def test_a_file_that_only_the_shell_could_name_is_not_taken_for_a_new_one(memory):
    rule = with_check(target="path", forbid=".", only="new")
    assert broken(memory, 'for f in *.py; do sed -i s/a/b/ "$f"; done', rule) == []
    assert broken(memory, "echo > '$id.tsx'", rule) == ["it"]


def test_emptying_a_file_removes_its_lines(project, memory):
    write(project / "test_a.py", "def test_a(): ...\n")
    assert broken(memory, ": > test_a.py", with_check(target="removed", forbid="^def test_")) == ["it"]


def test_unless_sees_the_options_of_git(memory):
    rule = with_check(target="command", forbid="^git push", unless=" -C vendor ")
    assert [broken(memory, f"git -C {folder} push", rule) for folder in ("vendor", "web")] == [[], ["it"]]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("git -C . push", ["it"]),
        ("git -C ../fix push", []),
        ("cd ../fix && git push", []),
        ("git -C ../fix switch -c other && git push", ["it"]),
        ("git -C . switch -c other && git push", []),
    ],
)
def test_git_is_judged_by_the_branch_of_the_work_tree_that_it_runs_in(project, memory, script, expected):
    git(project, "commit", "--quiet", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "--quiet", "../fix")
    assert (
        broken(memory, script, with_check(target="command", forbid="^git push", branch="^main$")) == expected
    )


def test_a_switch_is_followed_and_a_restored_file_is_no_switch(project, memory):
    for name in ("Makefile", "gone", "docs/a.md"):
        write(project / name, "a\n")
    git(project, "add", ".")
    git(project, "commit", "--quiet", "-m", "Start")
    git(project, "branch", "docs")
    (project / "gone").unlink()
    away = ["switch release-1.2", "checkout release-1.2", "checkout docs", "checkout -f -b Makefile"]
    away += ["switch --detach", "switch -t origin/fix", "switch Makefile", "switch 수정+1"]
    still = ["checkout Makefile", "checkout gone", "checkout .", "checkout HEAD", "checkout fix -- a"]
    still += [
        "-C docs checkout a.md",
        "checkout '*.py'",
        "switch fix && git switch -",
        "switch -t origin/main",
    ]
    rule = with_check(target="command", forbid="^git push", branch="^main$")
    assert [each for each in away + still if broken(memory, f"git {each} && git push", rule)] == still


TAKINGS = {
    "rm tests/test_a.py": "removed existing",
    "rm -f -r tests/*.py": "removed existing",
    "cd tests && unlink test_a.py": "removed existing",
    "git -C tests rm -q test_a.py": "removed existing",
    "mv tests/test_a.py ..": "removed existing",
    "mv tests/test_a.py b.py && rm b.py": "removed existing",
    "mv tests/test_a.py tests/test_b.py": "existing new",
    "git mv tests/test_a.py tests/test_b.py": "existing new",
    "cp tests/test_a.py tests/test_b.py && rm tests/test_a.py": "existing new",
    "cp tests/test_a.py b.py && rm b.py tests/test_a.py": "removed existing",
    "cp tests/test_a.py b.py && : > b.py && rm tests/test_a.py": "removed existing",
    "mv tests/test_a.py notes.py": "existing",
    "sed s/a/b/ tests/test_a.py > t && mv t tests/test_a.py": "existing",
    "mv notes.py tests/": "new",
    "mv ../outside.py tests/": "edit new",
    "echo 'def test_c(): ...' > t && mv t tests/c.py": "edit new",
    "mv -n tests/test_a.py notes.py": "",
    "git rm --cached tests/test_a.py": "",
    "rm -f tests/missing.py": "",
    "rm link.py": "",
}


def test_deleting_and_renaming_are_judged_as_in_a_diff(project, memory):
    for name in ("tests/test_a.py", "notes.py", "../outside.py"):
        write(project / name, "def test_a(): ...\n")
    (project / "link.py").symlink_to("tests/test_a.py")
    checks = {target: {"target": target, "forbid": "^def test_"} for target in ("removed", "edit")}
    checks |= {only: {"target": "path", "forbid": ".", "only": only} for only in ("existing", "new")}
    rules = [Record("rule", "T", id=id, paths=("tests/",), checks=(check,)) for id, check in checks.items()]
    assert {script: " ".join(broken(memory, script, *rules)) for script in TAKINGS} == TAKINGS
