"""Files that people name by hand share an id, as two packages' `testing.md` do. Each is still its own."""

import shlex

import pytest

from tests.conftest import git, write
from tests.teams.conftest import add_submodule, commit, repository, rule, run


def namesake(folder, program="jest"):
    return rule(folder, "testing", {"target": "command", "forbid": f"^{program}"}, title="Testing")


@pytest.fixture
def packages(project):
    for name in ("web", "api"):
        namesake(project / name / ".errata")
    commit(project)
    return project / "web", project / "api"


def denied(agent, folders):
    return [folder.name for folder in folders if run(agent, "jest", folder).permission == "deny"]


def test_muting_one_leaves_the_other_on(packages, agent, errata, monkeypatch):
    monkeypatch.chdir(packages[0])
    undo = errata("mute", "testing").out.partition("To undo: ")[2]
    assert denied(agent, packages) == ["api"]
    monkeypatch.chdir(packages[1])
    assert errata("list").out.startswith("testing\trule\t")
    assert errata(*shlex.split(undo)[-2:]).out.startswith("Applies again")
    assert denied(agent, packages) == ["web", "api"]


def test_the_id_is_enough_to_unmute_the_only_one_that_is_muted(packages, agent, errata):
    assert errata("mute", "web/.errata/rules/testing.md").code == 0
    assert errata("unmute", "testing").out.startswith("Applies again")
    assert denied(agent, packages) == ["web", "api"]


def test_a_path_may_start_in_the_working_directory(packages, agent, errata, monkeypatch):
    monkeypatch.chdir(packages[0])
    assert errata("mute", ".errata/rules/testing.md").code == 0
    assert denied(agent, packages) == ["api"]


@pytest.mark.parametrize("muted", ["jest", "mocha", "ava"])
def test_each_tier_is_muted_apart(project, memory, agent, muted):
    folders = {
        "jest": project / ".errata",
        "mocha": memory.project.private_folder,
        "ava": memory.settings.home,
    }
    files = {program: namesake(folder, program) for program, folder in folders.items()}
    memory.mute(str(files[muted]))
    assert [program for program in files if not run(agent, program, project).permission] == [muted]


def test_muting_the_parents_leaves_the_submodules_on(project, tmp_path, memory, agent):
    namesake(repository(tmp_path / "lib") / ".errata", "mocha")
    commit(tmp_path / "lib")
    file = namesake(project / ".errata")
    add_submodule(project, tmp_path / "lib", "lib")
    memory.mute(str(file))
    assert [run(agent, name, project / "lib").permission for name in ("jest", "mocha")] == [None, "deny"]


def test_a_mute_holds_in_each_worktree(project, packages, memory, agent):
    git(project, "worktree", "add", "--quiet", "../fix")
    memory.at(packages[0]).mute("testing")
    assert denied(agent, [project.parent / "fix/web", project.parent / "fix/api"]) == ["api"]


def test_the_user_is_told_which_way_one_went_off(packages, memory, agent):
    web, api = packages
    assert denied(agent, packages) == ["web", "api"]
    memory.at(web).mute("testing")
    assert run(agent, "ls", api).notice == "Errata no longer enforces [testing] Testing (muted)"
    memory.at(web).unmute("testing")
    (api / ".errata/rules/testing.md").unlink()
    assert run(agent, "ls", api).notice.splitlines() == [
        "Errata no longer enforces [testing] Testing (its file is gone)",
        "Errata again enforces [testing] Testing",
    ]


def test_one_that_a_merge_brings_is_news(project, packages, agent):
    assert denied(agent, packages) == ["web", "api"]
    namesake(project / "admin/.errata")
    commit(project)
    assert "new or changed rules now apply: [testing]" in run(agent, "ls", project / "admin").notice


def test_a_worktree_gets_the_one_that_the_main_checkout_has_added(
    project, packages, agent, errata, monkeypatch
):
    write(project / "admin/a.js", "")
    commit(project)
    git(project, "worktree", "add", "--quiet", "../fix")
    namesake(project / "admin/.errata")
    fix = project.parent / "fix"
    assert denied(agent, [fix / "web", fix / "admin"]) == ["web", "admin"]
    monkeypatch.chdir(fix)
    assert errata("check", "--command", "cd admin && jest").code == 1


def test_lifting_one_leaves_the_other_on_and_holds_in_each_worktree(project, packages, agent):
    git(project, "worktree", "add", "--quiet", "../linked")
    assert "lifted the checks" in agent.prompt("/errata:allow testing", cwd=str(packages[0])).notice
    assert denied(agent, packages) == ["api"]
    assert denied(agent, [project.parent / "linked" / name for name in ("web", "api")]) == ["api"]


def test_lifting_one_repositorys_leaves_its_neighbours_on(home, open_memory, connect):
    both = [repository(home / "code" / name) for name in ("shop", "blog")]
    for root in both:
        namesake(root / ".errata")
    agent = connect(open_memory(start=home / "code"))
    agent.prompt("/errata:allow testing", cwd=str(both[0]))
    assert denied(agent, both) == ["blog"]


@pytest.mark.parametrize("tier", ["project", "private", "global"])
def test_a_lift_in_the_parent_holds_in_its_submodule(project, tmp_path, memory, agent, tier):
    commit(repository(tmp_path / "lib"))
    add_submodule(project, tmp_path / "lib", "lib")
    namesake(next(folder.path for folder in memory.project.folders if folder.tier == tier))
    assert denied(agent, [project, project / "lib"]) == ["shop", "lib"]
    agent.prompt("/errata:allow testing")
    assert denied(agent, [project, project / "lib"]) == []
