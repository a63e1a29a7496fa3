"""Above a few thousand files a watcher replaces the scan. Here the limit is lowered instead."""

import shutil
import threading

import pytest

from errata import Record
from errata.store import listing, loader, scanner, watcher
from tests.conftest import write


def titles(memory):
    return sorted(record.title for record in memory.snapshot().open)


@pytest.fixture
def watched(project, memory, monkeypatch):
    monkeypatch.setattr(scanner, "WATCH_ABOVE", 0)
    monkeypatch.setattr(loader, "_is_settled", lambda stamp, now: True)
    write(project / ".errata/rules/a.md", "First")
    assert titles(memory) == titles(memory) == ["First"]
    return memory


@pytest.fixture
def eventually(watched, monkeypatch):
    """Asks again at each of the watcher's events, until the answer is the expected one."""
    seen, notice = threading.Event(), watcher.Watcher.on_any_event
    monkeypatch.setattr(
        watcher.Watcher, "on_any_event", lambda self, event: (notice(self, event), seen.set())
    )

    def wait_for(expected):
        while titles(watched) != expected:
            assert seen.wait(20), titles(watched)
            seen.clear()

    return wait_for


def test_nothing_is_scanned_while_nothing_changes(watched, monkeypatch):
    monkeypatch.setattr(scanner, "scan", None)
    assert titles(watched) == ["First"]


def test_edits_new_subfolders_and_renames_are_noticed(project, eventually):
    write(project / ".errata/rules/a.md", "Edited")
    eventually(["Edited"])
    write(project / ".errata/lessons/deep/b.md", "Second")
    eventually(["Edited", "Second"])
    (project / ".errata/rules/a.md").rename(project / "a.md")
    eventually(["Second"])


def test_a_folder_that_is_deleted_and_comes_back_is_watched_again(project, eventually):
    for title in ("Back", "Back again"):
        shutil.rmtree(project / ".errata")
        write(project / ".errata/rules/a.md", title)
        eventually([title])
    write(project / ".errata/rules/a.md", "Edited")
    eventually(["Edited"])


def test_a_central_folder_that_appears_later_is_noticed_at_once(home, watched):
    write(home / ".errata/rules/b.md", "Central")
    assert titles(watched) == ["Central", "First"]


def test_our_own_write_does_not_wait_for_an_event(watched, monkeypatch):
    monkeypatch.setattr(watcher.Watcher, "on_any_event", lambda self, event: None)
    watched.save(Record("rule", "Second"))
    assert titles(watched) == ["First", "Second"]


def test_without_a_watch_to_be_had_every_answer_scans(project, home, watched, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(28, "inotify watch limit reached")

    monkeypatch.setattr(watcher.BaseObserver, "schedule", refuse)
    (home / ".errata").mkdir()
    for title in ("One", "Another"):
        write(project / ".errata/rules/a.md", title)
        assert titles(watched) == [title]


def test_an_edit_costs_no_second_look_at_the_other_files(project, eventually, monkeypatch):
    write(project / ".errata/rules/b.md", "Second")
    eventually(["First", "Second"])
    looked_at, stat = set(), listing._stat
    monkeypatch.setattr(listing, "_stat", lambda entry: looked_at.add(entry.name) or stat(entry))
    write(project / ".errata/rules/b.md", "Edited")
    eventually(["Edited", "First"])
    assert looked_at == {"b.md"}


def test_a_new_rule_behind_a_link_is_noticed(home, eventually):
    (home / "dotfiles").mkdir()
    (home / ".errata").mkdir()
    (home / ".errata/rules").symlink_to(home / "dotfiles", target_is_directory=True)
    write(home / "dotfiles/b.md", "Second")
    eventually(["First", "Second"])
    eventually(["First", "Second"])
    write(home / "dotfiles/b.md", "Second, edited")
    write(home / "dotfiles/c.md", "Third")
    eventually(["First", "Second, edited", "Third"])
