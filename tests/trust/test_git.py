"""Real git, under a server that keeps running: once scanning before each answer, once watching."""

import shutil
import threading

import pytest

from errata import Record
from errata.store import loader, scanner, watcher
from tests.conftest import git, write


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "work")


def rule(folder, name, word):
    write(folder / f".errata/rules/{name}.md", f"Deploy {word}")


@pytest.fixture(params=["scan", "watcher"])
def shows(request, project, monkeypatch):
    """Asserts what is recalled: at once when scanning, and at one of its events when watching."""
    seen, notice = threading.Event(), watcher.Watcher.on_any_event
    watching = request.param == "watcher"
    if watching:
        monkeypatch.setattr(scanner, "WATCH_ABOVE", -1)
        # Or a file this fresh would be scanned again, whatever the watcher says.
        monkeypatch.setattr(loader, "_is_settled", lambda stamp, now: True)
        monkeypatch.setattr(watcher.Watcher, "on_any_event", lambda *event: (notice(*event), seen.set()))
    commit(project)

    def check(memory, *words):
        while (found := {m.record.title for m in memory.recall("deploy", 99)}) != {
            f"Deploy {w}" for w in words
        }:
            assert watching and seen.wait(10), found
            seen.clear()
        assert memory.snapshot().problems == []

    return check


@pytest.mark.parametrize("join", ["merge", "rebase"])
def test_two_branches_that_add_link_and_resolve_join_without_a_conflict(project, memory, join):
    def log(title):
        return memory.save(Record("lesson", title)).record

    shared, *fixed = map(log, ["Flaky payment webhook retries", "Wrong port", "Stale fixtures"])
    commit(project)
    added = []
    for branch, old in zip(["one", "two"], fixed, strict=True):
        git(project, "switch", "--create", branch, "main")
        # The same title on the same day, and linked to the same record.
        added.append(log("Flaky payment webhook retries again"))
        memory.resolve([old.id], f"Fixed on {branch}")
        commit(project)
    git(project, join, "one")
    assert {record.id for record in memory.snapshot().linked(shared)} == {record.id for record in added}
    assert [memory.get(old.id).resolution for old in fixed] == ["Fixed on one", "Fixed on two"]
    assert (len(memory.search()), memory.snapshot().problems, git(project, "status", "--short")) == (
        5,
        [],
        "",
    )


def test_a_branch_switch_shows_even_when_it_takes_the_whole_folder(project, memory, shows):
    for branch, word in (("one", "early"), ("two", "later")):
        git(project, "switch", "--create", branch, "main")
        rule(project, "same", word)
        rule(project, f"{branch}/own", branch)
        commit(project)
    for branch, words in [("one", ["early", "one"]), ("two", ["later", "two"]), ("main", [])] * 2:
        git(project, "switch", branch)
        shows(memory, *words)
    git(project, "switch", "one")
    shows(memory, "early", "one")
    rule(project, "one/own", "edited")
    shows(memory, "early", "edited")


def test_a_rebase_and_its_undoing_show(project, memory, shows):
    rule(project, "a", "first")
    commit(project)
    git(project, "branch", "topic")
    rule(project, "a", "amended")
    commit(project)
    git(project, "switch", "topic")
    rule(project, "b", "topical")
    commit(project)
    shows(memory, "first", "topical")
    git(project, "rebase", "main")
    shows(memory, "amended", "topical")
    git(project, "reset", "--hard", "ORIG_HEAD")
    shows(memory, "first", "topical")


def test_a_worktree_has_its_own_records_also_when_it_is_removed_and_added_again(project, memory, shows):
    rule(project, "a", "shared")
    commit(project)
    linked = project.with_name("linked")
    for word in ("first", "second"):
        git(project, "worktree", "add", "--detach", str(linked))
        shows(memory.at(linked), "shared")
        rule(linked, "b", word)
        shows(memory.at(linked), "shared", word)
        shows(memory, "shared")
        git(project, "worktree", "remove", "--force", str(linked))
    shows(memory, "shared")


@pytest.mark.parametrize("folder", [".errata", ".errata/rules"])
@pytest.mark.parametrize("asked_between", [True, False])
@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: shutil.move(path, "away")], ids=["rm", "mv"])
def test_a_folder_that_goes_and_is_restored_is_followed(
    project, memory, shows, folder, asked_between, remove
):
    rule(project, "a", "kept")
    commit(project)
    rule(project, "b", "uncommitted")
    shows(memory, "kept", "uncommitted")
    remove(project / folder)
    if asked_between:
        shows(memory)
    git(project, "restore", ".errata")
    shows(memory, "kept")
    rule(project, "a", "edited")
    shows(memory, "edited")
