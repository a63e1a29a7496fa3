"""`errata check` in each place that a repository has."""

import pytest

from tests.conftest import git, write


def forbid(folder, word, paths="*.js"):
    header = f"checks: [{{target: edit, forbid: {word}, paths: '{paths}'}}]"
    write(folder / f"rules/{word}.md", f"---\n{header}\n---\n# Avoid {word}\n")


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "work")


def repository(folder, word, records=".errata"):
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet")
    forbid(folder / records, word)
    commit(folder)
    return folder


def add_submodule(project, source, path):
    git(project, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(source), path)
    commit(project)


@pytest.fixture
def found(errata):
    def check(*arguments):
        ran = errata("check", "--strict", "--json", *arguments)
        assert not ran.json["skipped"]
        return [(row["path"], row["id"]) for row in ran.json["findings"]]

    return check


@pytest.mark.parametrize("arguments", [[], ["--base", "HEAD"], ["."]])
def test_a_packages_rules_hold_in_it_alone(project, found, arguments):
    forbid(project / ".errata", "alert")
    forbid(project / "web/.errata", "eval", "src/*.js")
    commit(project)
    for path in ("src/a.js", "web/src/a.js"):
        write(project / path, "alert eval\n")
    assert found(*arguments) == [("src/a.js", "alert"), ("web/src/a.js", "alert"), ("web/src/a.js", "eval")]


def test_the_base_has_the_rules_of_a_package_that_the_change_empties(project, found):
    forbid(project / "web/.errata", "eval")
    commit(project)
    git(project, "rm", "--quiet", "-r", "web/.errata")
    write(project / "web/a.js", "eval\n")
    assert found("--base", "HEAD") == [("web/a.js", "eval")]


def test_each_repository_below_the_start_folder_has_its_own_rules(tmp_path, found, monkeypatch):
    for name, word in (("api", "eval"), ("web", "alert")):
        write(repository(tmp_path / "all" / name, word) / "a.js", "alert eval\n")
    monkeypatch.chdir(tmp_path / "all")
    assert found() == [("api/a.js", "eval"), ("web/a.js", "alert")]
    assert found("web/a.js") == [("web/a.js", "alert")]


def test_a_submodule_has_its_own_rules_and_its_parents(project, home, found, monkeypatch):
    forbid(project / ".errata", "alert")
    add_submodule(project, repository(home / "lib", "eval"), "lib")
    write(project / "lib/a.js", "alert eval\n")
    assert found() == [("lib/a.js", "alert"), ("lib/a.js", "eval")]
    monkeypatch.chdir(project / "lib")
    assert found() == found("--base", "HEAD") == [("a.js", "alert"), ("a.js", "eval")]


def test_a_shared_set_of_rules_may_be_a_submodule_with_its_own_folders(project, home, found):
    add_submodule(project, repository(home / "team", "eval", records="."), ".errata/team")
    write(project / "a.js", "eval\n")
    assert found() == found("--base", "HEAD") == [("a.js", "eval")]


def test_a_worktree_has_the_rules_that_the_main_checkout_has_added(project, home, found, monkeypatch):
    forbid(project / ".errata", "alert")
    commit(project)
    git(project, "worktree", "add", "--quiet", str(home / "side"))
    forbid(project / ".errata", "eval")
    write(home / "side/a.js", "alert eval\n")
    monkeypatch.chdir(home / "side")
    assert found() == found("--base", "main") == [("a.js", "alert"), ("a.js", "eval")]


def test_a_muted_rule_is_still_judged(project, memory, found):
    forbid(project / ".errata", "eval")
    write(memory.project.private_folder / "muted.txt", "eval\n")
    write(project / "a.js", "eval\n")
    assert not memory.snapshot().rulebook.checks
    assert found() == [("a.js", "eval")]


def test_the_rules_of_the_base_follow_a_package_that_the_branch_renames(project, errata):
    forbid(project / "web/.errata", "eval")
    write(project / "web/a.js", "go()\n")
    commit(project)
    git(project, "checkout", "--quiet", "-b", "rename")
    git(project, "mv", "web", "front")
    write(project / "front/b.js", "eval(x)\n")
    commit(project)
    findings = errata("check", "--base", "main", "--json").json["findings"]
    assert [(each["path"], each["id"]) for each in findings] == [("front/b.js", "eval")]
