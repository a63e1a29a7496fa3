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


def test_repositories_may_lie_deeper_beside_a_link_to_one_that_is_outside(tmp_path, found, monkeypatch):
    write(repository(tmp_path / "all/acme/api", "eval") / "a.js", "eval\n")
    (tmp_path / "all/lib").symlink_to(repository(tmp_path / "lib", "alert"), target_is_directory=True)
    monkeypatch.chdir(tmp_path / "all")
    assert found() == found(".") == found("acme") == [("acme/api/a.js", "eval")]


@pytest.fixture(params=[".bare", ".git"])
def top(tmp_path, monkeypatch, request):
    """A bare clone, with its worktrees beside it."""
    source = repository(tmp_path / "source", "eval")
    check = "{target: command, forbid: '^npm', catches: [yarn]}"
    write(source / ".errata/rules/npm.md", f"---\nchecks: [{check}]\n---\n# Avoid npm\n")
    commit(source)
    git(tmp_path, "clone", "--quiet", "--bare", "source", f"top/{request.param}")
    if request.param == ".bare":
        write(tmp_path / "top/.git", "gitdir: ./.bare\n")
    monkeypatch.chdir(tmp_path / "top")
    return tmp_path / "top"


def add_worktrees(top):
    for name in ("fix/tax", "trunk"):
        git(top, "worktree", "add", "--quiet", "-b", name, name)
        write(top / name / "a.js", "alert eval\n")
        git(top / name, "add", "a.js")


@pytest.mark.parametrize("arguments", [[], ["--staged"], ["--base", "HEAD"], ["."]])
def test_at_the_top_of_a_bare_clone_each_worktree_is_judged(top, found, monkeypatch, arguments):
    add_worktrees(top)
    assert found(*arguments) == [("fix/tax/a.js", "eval"), ("trunk/a.js", "eval")]
    monkeypatch.chdir(top.parent / "top/fix")
    assert len(found(*arguments)) == (1 if arguments == ["."] else 2)


def test_at_the_top_of_a_bare_clone_commands_and_examples_meet_the_worktrees_rules(top, errata):
    add_worktrees(top)
    assert errata("check", "--command", "cd trunk && npm i").out == "command:1: [npm] Avoid npm\n"
    assert "trunk/.errata/rules/npm.md:1: [npm]" in errata("check", "--examples").out
    ran = errata("check", "--strict", "--command", "npm i")
    assert (ran.code, "such as fix/tax" in ran.err) == (1, True)


def test_a_rule_at_the_top_of_a_bare_clone_holds_in_each_worktree(top, found):
    add_worktrees(top)
    forbid(top / ".errata", "alert")
    assert found("trunk") == [("trunk/a.js", "alert"), ("trunk/a.js", "eval")]


def test_a_worktree_is_not_taken_for_the_package_of_its_name(top, found, open_memory):
    add_worktrees(top)
    forbid(top / "trunk/.errata", "alert")
    write(top / "fix/tax/trunk/a.js", "alert\n")
    assert found("fix/tax/trunk") == []
    assert not open_memory(start=top / "fix/tax/trunk").search("alert")


def test_a_bare_clone_with_no_worktree_says_so(top, errata):
    ran = errata("check")
    assert (ran.code, ran.err.count("\n"), "is a bare repository" in ran.err) == (2, 1, True)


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
