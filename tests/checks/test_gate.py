"""`errata check` where git is not plain, and where something cannot be judged."""

import shutil
import subprocess

import pytest

from errata.checks import audit
from errata.checks.changes import MAX_TEXT
from tests.conftest import git, write

BREACH = "console.log(1)\n"
HUGE = "a()\n" * (MAX_TEXT // 4)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "work")


@pytest.fixture(autouse=True)
def start(project, rule):
    rule("log", {"target": "edit", "forbid": r"(?i)console\.log", "paths": "*.js"}, title="No logs")
    write(project / "src/old.js", BREACH)
    commit(project)


def assert_unjudged(errata, complaint, *arguments):
    lenient, strict = errata("check", *arguments), errata("check", "--strict", *arguments)
    assert (lenient.code, lenient.out, strict.code) == (0, "", 1)
    assert complaint in lenient.err and "not everything was judged" in lenient.err


@pytest.mark.parametrize("arguments", [[], ["--staged"], ["big.js"]])
def test_a_file_past_the_limit_is_named(project, errata, arguments):
    write(project / "big.js", HUGE + BREACH)
    git(project, "add", ".")
    assert_unjudged(errata, "big.js:1: its lines were not judged: it is over 16 MB", *arguments)


def test_a_file_that_was_past_the_limit_is_not_blamed_for_its_old_lines(project, errata):
    write(project / "big.js", HUGE + BREACH)
    commit(project)
    write(project / "big.js", BREACH)
    assert_unjudged(errata, "big.js")


def test_deleting_a_large_file_leaves_a_gap_only_for_a_check_on_removed_lines(project, rule, errata):
    write(project / "big.js", HUGE + BREACH)
    commit(project)
    (project / "big.js").unlink()
    assert errata("check", "--strict").code == 0
    rule("keep", {"target": "removed", "forbid": "test"})
    assert_unjudged(errata, "big.js")


def test_a_large_file_that_has_no_lines_or_no_check_leaves_no_gap(project, errata):
    write(project / "film.js", b"\0" * (MAX_TEXT + 1))
    write(project / "data.csv", HUGE + BREACH)
    assert errata("check", "--strict").code == 0
    git(project, "add", ".")
    assert errata("check", "--strict", "--staged").code == 0


def test_a_pattern_that_times_out_is_named(project, rule, errata, monkeypatch):
    monkeypatch.setattr(audit, "_SECONDS", 0.1)
    rule("slow", {"target": "edit", "forbid": r"^(a|aa)+\1$"})
    write(project / "a.txt", "a" * 80 + "!\n")
    assert_unjudged(errata, "[slow] took too long")


@pytest.mark.parametrize(
    "text",
    [
        "---\nchecks: [{target: edit, forbid: '('}]\n---\n# Broken\n",
        "---\nchecks: [{target: edit, forbid: 'x\n---\n# Broken\n",
        "---\n<<<<<<< HEAD\nalways: true\n=======\nalways: false\n>>>>>>> side\n---\n# Broken\n",
    ],
)
def test_a_rule_that_does_not_read_is_named(project, errata, text):
    write(project / ".errata/rules/broken.md", text)
    assert_unjudged(errata, "broken.md")
    assert errata("check", "--strict", "--format", "github").out.startswith(
        "::error title=Not judged::.errata/rules/broken.md"
    )


def test_a_fault_that_switches_no_check_off_does_not_fail(project, errata):
    write(project / ".errata/rules/tone.md", "---\ndate: soon\n---\nBe brief")
    write(project / ".errata/lessons/a.md", "---\ntags: [a]\n---\n")
    ran = errata("check", "--strict")
    assert (ran.code, ran.err.count("errata: ")) == (0, 2)


def test_the_change_that_mends_a_broken_check_passes(project, rule, errata):
    rule("todo", {"target": "edit", "forbid": "("})
    commit(project)
    rule("todo", {"target": "edit", "forbid": "TODO"})
    ran = errata("check", "--strict", "--base", "HEAD")
    assert (ran.code, "in the base, check 1 of [todo] is skipped" in ran.err) == (0, True)


@pytest.fixture
def diverged(project):
    """The branch `side` never touched src/old.js, from which main has since removed the breach."""
    git(project, "switch", "--quiet", "--create", "side")
    write(project / "fine.js", "a()\n")
    commit(project)
    git(project, "switch", "--quiet", "main")
    write(project / "src/old.js", "a()\n")
    commit(project)
    git(project, "switch", "--quiet", "side")


def test_a_shallow_clone_is_told_to_fetch_more(project, diverged, home, errata, monkeypatch):
    git(home, "clone", "--quiet", "--depth=1", "--no-single-branch", project.as_uri(), "ci")
    monkeypatch.chdir(home / "ci")
    for base in ("origin/main", "origin/unfetched"):
        ran = errata("check", "--base", base)
        assert (ran.code, ran.out) == (2, "")
        assert "git fetch --unshallow" in ran.err
    git(home / "ci", "fetch", "--quiet", "--unshallow")
    assert errata("check", "--base", "origin/main").code == 0


def test_a_shallow_merge_commit_is_measured_from_its_parent(project, diverged, home, errata, monkeypatch):
    write(project / "new.js", BREACH)
    commit(project)
    git(project, "merge", "--quiet", "--no-edit", "main")
    git(home, "clone", "--quiet", "--depth=1", "--no-single-branch", project.as_uri(), "ci")
    monkeypatch.chdir(home / "ci")
    assert errata("check", "--base", "origin/main").out == "new.js:1: [log] No logs\n"


def test_a_sparse_checkout_is_judged_on_what_git_holds(project, errata):
    write(project / "web/new.js", BREACH)
    commit(project)
    git(project, "sparse-checkout", "set", "src")
    assert not (project / ".errata").exists()
    assert errata("check", "--base", "HEAD~1").out == "web/new.js:1: [log] No logs\n"
    assert errata("check", "--strict").code == 0
    write(project / "src/a.js", BREACH)
    assert errata("check").out == "src/a.js:1: [log] No logs\n"


def test_a_filtered_file_is_compared_as_git_would_store_it(project, errata):
    git(project, "config", "filter.case.clean", "tr A-Z a-z")
    git(project, "config", "filter.case.smudge", "tr a-z A-Z")
    write(project / ".gitattributes", "*.js filter=case\n")
    write(project / "src/old.js", "CONSOLE.LOG(1)\nCONSOLE.LOG(2)\n")
    assert errata("check").out == "src/old.js:2: [log] No logs\n"
    git(project, "add", ".")
    for arguments in ([], ["--staged"], ["--base", "HEAD"]):
        assert errata("check", *arguments).out == "src/old.js:2: [log] No logs\n"


def test_a_repository_of_another_user_names_safe_directory(errata, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    ran = errata("check")
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert "--add safe.directory" in ran.err


def test_a_path_is_printed_exactly(project, errata):
    write(project / "two  spaces.js", BREACH)
    assert errata("check").out == "two  spaces.js:1: [log] No logs\n"
    assert errata("check", "--format", "github").out == "::error file=two  spaces.js,line=1::[log] No logs\n"


def test_base_lists_the_checks_and_standing_rules_that_a_change_adds(project, rule, errata):
    write(project / ".errata/rules/tabs.md", "---\nalways: true\n---\n# Indent with tabs\n")
    commit(project)
    write(project / ".errata/rules/spaces.md", "---\nalways: true\n---\n# Indent with spaces, not tabs\n")
    write(project / ".errata/rules/quiet.md", "---\nalways: false\n---\n# Name the ticket\n")
    rule("git", {"target": "command", "forbid": "^git"}, title="Avoid git")
    ran = errata("check", "--base", "HEAD")
    assert ran.code == 0
    assert ran.out.splitlines() == [
        ".errata/rules/git.md:1: [git] Avoid git (this change adds a check)",
        ".errata/rules/spaces.md:1: [spaces] Indent with spaces, not tabs"
        " (this change adds a standing rule; the nearest record is [tabs] Indent with tabs)",
    ]
    assert [row["nearest"] for row in errata("check", "--base", "HEAD", "--json").json["added"]] == [
        "",
        "tabs",
    ]


def test_a_rule_that_the_base_gained_meanwhile_holds_and_is_not_called_weakened(
    project, diverged, rule, errata
):
    git(project, "switch", "--quiet", "main")
    rule("calls", {"target": "edit", "forbid": r"a\(\)"}, title="No calls")
    commit(project)
    git(project, "switch", "--quiet", "side")
    assert errata("check", "--base", "main").out == "fine.js:1: [calls] No calls\n"


@pytest.mark.parametrize(("mount", "inside"), [(".errata", "rules/"), (".errata/rules/team", "")])
def test_rules_in_a_submodule_are_those_of_the_base(project, home, errata, mount, inside):
    git(home, "init", "--quiet", "team")
    write(home / f"team/{inside}log.md", (project / ".errata/rules/log.md").read_bytes())
    commit(home / "team")
    git(project, "rm", "--quiet", "-r", ".errata")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", str(home / "team"), mount)
    commit(project)
    write(project / "a.js", BREACH)
    (project / mount / inside / "log.md").unlink()
    assert errata("check", "--base", "HEAD").out.startswith("a.js:1: [log] No logs\n")
    shutil.rmtree(project / mount)
    (project / mount).mkdir()
    assert_unjudged(errata, "git submodule update --init", "--base", "HEAD")


def test_waivers_are_listed_and_one_without_a_reason_is_reported(project, errata):
    write(
        project / "a.js",
        f"// errata-allow: log the banner\n{BREACH}a()\nconsole.log(2) // errata-allow: log\n",
    )
    ran = errata("check", "--strict")
    assert ran.code == 0
    assert ran.out.splitlines() == [
        "a.js:2: [log] No logs (waived: the banner)",
        "a.js:4: [log] No logs (warning: its waiver gives no reason)",
    ]
    assert [row["reason"] for row in errata("check", "--json").json["waived"]] == ["the banner", ""]
    levels = [line.split()[0] for line in errata("check", "--format", "github").out.splitlines()]
    assert levels == ["::notice", "::warning"]


def test_a_hold_is_a_warning(project, rule, errata):
    rule("todo", {"target": "edit", "forbid": "TODO", "action": "hold"}, title="No TODO")
    write(project / "a.txt", "TODO\n")
    ran = errata("check", "--strict")
    assert (ran.code, ran.out) == (0, "a.txt:1: [todo] No TODO (warning)\n")


def test_a_required_change_is_looked_for_in_the_diff(project, rule, errata):
    rule("docs", {"target": "finish", "paths": "src/", "require_change": "docs/"})
    before = {
        "target": "before",
        "command": "^gh pr create",
        "paths": "src/",
        "require_change": ".changeset/",
    }
    rule("changeset", before)
    commit(project)

    def broken(*arguments):
        return sorted(row["id"] for row in errata("check", "--json", *arguments).json["findings"])

    write(project / "src/a.txt", "new\n")
    assert (broken(), broken("--base", "HEAD"), broken("src/a.txt")) == (["docs"], ["changeset", "docs"], [])
    write(project / "docs/a.md", "new\n")
    write(project / ".changeset/a.md", "new\n")
    assert broken("--base", "HEAD") == []


def test_code_is_judged_on_a_diff_and_a_message_in_a_command(project, rule, errata):
    rule("sleep", {"target": "code", "language": "python", "forbid": "time.sleep($A)"}, title="No sleep")
    rule("wip", {"target": "message", "forbid": "wip"}, title="No wip")
    write(project / "a.py", "'time.sleep(1)'\ntime.sleep(\n    1\n)\n")
    assert errata("check").out == "a.py:2: [sleep] No sleep\n"
    assert errata("check", "--command", "git commit -m wip").out == "command:1: [wip] No wip\n"


def test_a_file_in_conflict_is_not_taken_for_deleted(project, diverged, rule, errata):
    rule("keep", {"target": "removed", "forbid": "b"})
    write(project / "src/old.js", "b()\n")
    commit(project)
    subprocess.run(["git", "merge", "main"], capture_output=True, check=False)
    assert "UU src/old.js" in git(project, "status", "--short")
    assert errata("check", "--staged").code == 0
