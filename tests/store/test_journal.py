import time

from errata import Record
from errata.store.journal import DAY
from tests.conftest import git

OURS, GLOBAL = Record("rule", "Ours", "a"), Record("rule", "Global", "b", scope="global")


def test_worktrees_share_a_history_and_other_repositories_only_the_global_one(memory, open_memory, project):
    git(project, "commit", "--allow-empty", "-m", "first")
    git(project, "worktree", "add", "../linked")
    git(project.parent, "init", "other")
    memory.journal.note("delivered", [OURS, GLOBAL, OURS])
    usages = [open_memory(start=project.parent / name).journal.usage() for name in ("linked", "other")]
    assert [[u.of(r, "delivered").count for r in (OURS, GLOBAL)] for u in usages] == [[2, 1], [0, 1]]


def test_an_events_detail_is_masked(memory):
    memory.journal.note("resolved", [OURS], "postgres://app:hunter2x@db/x")
    [event] = memory.journal.events("resolved")
    assert event.detail.endswith("@db/x") and "hunter2x" not in event.detail


def test_session_keys_are_removed_by_none_and_by_age(memory, monkeypatch):
    memory.journal.update_session("s", {"a": [1, True], "b": 2})
    memory.journal.update_session("s", {"b": None})
    memory.journal.expire()
    assert memory.journal.session("s") == {"a": [1, True]}
    later = time.time() + 31 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    memory.journal.expire()
    assert memory.journal.session("s") == {}


def test_reading_creates_nothing(memory):
    assert memory.journal.events("saved") == []
    assert not (memory.settings.state / "journal.db").exists()


def test_a_damaged_journal_is_kept_aside_and_starts_afresh(memory):
    memory.journal.note("saved", [OURS])
    memory.journal.close()
    (memory.settings.state / "journal.db").write_bytes(b"junk" * 2000)
    memory.journal.note("saved", [GLOBAL])
    assert [event.record for event in memory.journal.events("saved")] == ["b"]
    [aside] = memory.settings.state.glob("journal.db.damaged-*[0-9]")
    assert aside.read_bytes() == b"junk" * 2000
    assert str(aside) in memory.take_warnings()[0]


def test_a_wrong_query_does_not_set_a_healthy_journal_aside(memory):
    memory.journal.mark("reported")
    assert memory.journal._database.read(lambda db: db.execute("SELECT colour FROM events"), None) is None
    assert list(memory.settings.state.glob("*.damaged-*")) == []
    assert "no such column" in memory.take_warnings()[0]
