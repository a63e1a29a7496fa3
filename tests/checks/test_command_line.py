import subprocess
import sys

import pytest

from tests.conftest import git, write
from tests.plugin import machine


def commit(project):
    git(project, "add", "--all")
    git(project, "commit", "--quiet", "--message", "work")


@pytest.fixture(autouse=True)
def rules(rule):
    rule(
        "log",
        {"target": "edit", "forbid": r"console\.log\(.*\)$", "catches": "console.log(1)"},
        title="No logs",
    )
    rule("keep", {"target": "removed", "forbid": "^def test_"}, title="Keep tests")
    rule("env", {"target": "path", "forbid": r"\.env$"}, title="No .env")
    rule("frozen", {"target": "path", "forbid": "^db/", "only": "existing"}, title="Frozen")


@pytest.fixture
def history(project):
    write(project / "old.js", "a()\nconsole.log(1)\nb()\nc()\n")
    write(project / "test_a.py", "import a\ndef test_a():\n    pass\n")
    write(project / "db/1.sql", "one\n")
    write(project / "old.env", "A=1\n")
    commit(project)


def test_a_repository_with_no_commit_is_judged(project, errata):
    write(project / "내 파일.js", "a()\r\nconsole.log(1)\r\n")
    assert errata("check", "--staged").code == 0
    git(project, "add", ".")
    for arguments in ([], ["--staged"]):
        ran = errata("check", *arguments)
        assert (ran.code, ran.out) == (1, "내 파일.js:2: [log] No logs\n")


def test_only_what_changed_is_judged(project, history, errata):
    assert errata("check").code == 0
    write(project / "old.js", "console.log(1)\na()\nconsole.log(1)\nb()\nc()\n")
    write(project / "picture.png", b"\0\nconsole.log(1)\n")
    write(project / "wide.js", "console.log(2)\n".encode("utf-16"))
    assert errata("check").out == "old.js:1: [log] No logs\nwide.js:1: [log] No logs\n"


@pytest.mark.parametrize("staged", [False, True])
def test_a_rename_adds_no_lines_and_a_deletion_removes_them(project, history, errata, staged):
    (project / "old.js").rename(project / "new name.env")
    (project / "db/1.sql").rename(project / "db/2.sql")
    (project / "test_a.py").unlink()
    (project / "old.env").unlink()
    if staged:
        git(project, "add", "--all")
    assert errata("check", *["--staged"] * staged).out.splitlines() == [
        "db/1.sql:1: [frozen] Frozen",
        "new name.env:1: [env] No .env",
        "test_a.py:2: [keep] Keep tests",
    ]


def test_staged_means_the_index_and_not_the_work_tree(project, history, errata):
    write(project / "a.js", "console.log(1)\n")
    git(project, "add", "a.js")
    write(project / "a.js", "fine()\n")
    assert (errata("check", "--staged").code, errata("check").code) == (1, 0)


def test_named_files_are_judged_whole(project, history, errata, monkeypatch):
    write(project / "other.js", "console.log(1)\n")
    monkeypatch.chdir(project / "db")
    assert errata("check", "../old.js", "1.sql", "../old.env").out == "old.js:2: [log] No logs\n"
    assert errata("check", "..").out == "old.js:2: [log] No logs\nother.js:1: [log] No logs\n"


def test_base_uses_its_own_rules_and_lists_those_that_the_change_weakens(project, history, rule, errata):
    git(project, "switch", "--quiet", "--create", "side")
    (project / ".errata/rules/log.md").unlink()
    rule("env", {"target": "path", "forbid": r"\.env$", "action": "warn"}, title="No .env")
    rule("keep", {"target": "removed", "forbid": "^def test_", "catches": "def test_x"}, title="Reworded")
    write(project / "a.js", "console.log(1)\n")
    commit(project)
    git(project, "switch", "--quiet", "main")
    write(project / "test_later.py", "def test_later(): pass\n")
    commit(project)
    git(project, "switch", "--quiet", "side")
    ran = errata("check", "--base", "main")
    assert ran.code == 1
    assert ran.out.splitlines() == [
        "a.js:1: [log] No logs",
        ".errata/rules/env.md:1: [env] No .env (this change weakens its checks)",
        ".errata/rules/log.md:1: [log] No logs (this change weakens its checks)",
    ]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--base", "nowhere"], "git knows no commit `nowhere`"),
        (["--base", "--output=x"], "git knows no commit"),
        (["missing.js"], "missing.js is not a file of this project"),
        (["--examples", "--staged"], "stand alone"),
    ],
)
def test_a_wrong_call_gets_one_line(history, errata, arguments, complaint):
    ran = errata("check", *arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert complaint in ran.err


def test_a_warning_is_printed_and_does_not_fail(project, rule, errata):
    rule("todo", {"target": "edit", "forbid": "TODO", "action": "ask"}, title="No TODO")
    write(project / "a.txt", "TODO\n")
    ran = errata("check")
    assert (ran.code, ran.out) == (0, "a.txt:1: [todo] No TODO (warning)\n")
    assert errata("check", "--json").json == {
        "findings": [
            {
                "path": "a.txt",
                "line": 1,
                "id": "todo",
                "title": "No TODO",
                "action": "ask",
                "target": "edit",
                "evidence": "adds to a.txt: `TODO`",
            }
        ],
        "waived": [],
        "weakened": [],
        "added": [],
        "skipped": [],
    }


def test_neither_a_title_nor_a_file_name_can_forge_an_annotation(project, errata):
    header = '---\ntitle: "50%0A\\n::error::x \\u001b[2J"\nchecks: [{target: edit, forbid: zzz}]\n---\n'
    write(project / ".errata/rules/evil.md", header)
    write(project / "a,line=9.txt", "zzz\n")
    [line] = errata("check", "--format", "github").out.splitlines()
    assert line == "::error file=a%2Cline=9.txt,line=1::[evil] 50%250A : :error::x \ufffd[2J"


def test_one_command_can_be_tried(rule, errata):
    rule("pnpm", {"target": "command", "forbid": "^npm"}, title="Use pnpm")
    ran = errata("check", "--command", "npm i > a.env")
    assert (ran.code, ran.out) == (1, "a.env:1: [env] No .env\ncommand:1: [pnpm] Use pnpm\n")
    assert errata("check", "--command", "pnpm i").code == 0


def test_examples_are_run_and_a_failing_or_broken_check_fails(rule, errata):
    assert errata("check", "--examples").code == 0
    rule("pnpm", {"target": "command", "forbid": "npm", "allows": "pnpm i"})
    assert "`allows` example `pnpm i` fails" in errata("check", "--examples").out
    rule("pnpm", {"target": "command", "forbid": "("})
    assert (errata("check", "--examples").code, errata("doctor").code) == (1, 1)


def test_it_loads_neither_the_sdk_nor_a_model(project, monkeypatch):
    monkeypatch.delenv("ERRATA_MODEL")
    code = (
        "import sys; from errata.cli import main; main(['check']); print({'mcp', 'numpy'} & {*sys.modules})"
    )
    assert machine.run(sys.executable, "-c", code) == "set()\n"


def test_the_real_pre_commit_stops_a_commit(project, history, tmp_path):
    source = machine.copy_checkout(tmp_path / "errata")
    git(source, "init", "--quiet")
    commit(source)
    revision = git(source, "rev-parse", "HEAD").strip()
    config = f"repos:\n  - repo: {source.as_uri()}\n    rev: {revision}\n    hooks:\n      - id: errata\n"
    write(project / ".pre-commit-config.yaml", config)
    write(project / "a.js", "console.log(1)\n")
    git(project, "add", ".")

    def run():
        command = [sys.executable, "-m", "pre_commit", "run"]
        return subprocess.run(
            command,
            capture_output=True,
            encoding="utf-8",
            check=False,
            env=machine.pip_env(tmp_path / "user"),
        )

    done = run()
    assert (done.returncode, "a.js:1: [log] No logs" in done.stdout) == (1, True), done.stdout
    git(project, "rm", "--quiet", "--force", "a.js")
    assert run().returncode == 0


def test_base_reads_no_rule_that_the_work_tree_would_not(project, history, rule, errata):
    for name in (".draft", "~backup", ".old/a", "README.ko"):
        rule(name, {"target": "edit", "forbid": "plain"})
    commit(project)
    write(project / "a.txt", "plain\n")
    ran = errata("check", "--base", "HEAD")
    assert (ran.code, ran.out) == (0, "")
