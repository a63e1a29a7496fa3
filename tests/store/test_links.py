"""Links between records, superseding, and the last day of a record."""

import datetime as dt
from pathlib import Path
from types import SimpleNamespace

import pytest

from errata import ErrataError, Record
from errata.store import catalog, loader
from tests.conftest import write

CHECK = "checks:\n  - target: command\n    forbid: ^npm"


@pytest.fixture
def rule(project):
    def save(name, header="", text=""):
        return write(project / f".errata/rules/{name}.md", f"---\n{header}\n---\n# Rule {name}\n{text}")

    return save


def open_ids(memory):
    return sorted(record.id for record in memory.snapshot().open)


def test_a_file_holds_names_and_the_api_gives_ids_also_after_a_rename(memory):
    old, other = (memory.save(Record("rule", title)).record for title in ("Use npm", "Be brief"))
    new = memory.save(Record("rule", "Prefer pnpm", related=(other.id,), supersedes=(old.id,))).record
    names = [Path(record.file).stem for record in (other, old)]
    assert 'related:\n  - "[[{}]]"\nsupersedes:\n  - "[[{}]]"\n'.format(*names) in Path(new.file).read_text()
    for record in (old, other):
        Path(record.file).rename(Path(record.file).with_name(f"{record.title}.md"))
    assert memory.get(new.id) == new
    assert (new.related, new.supersedes) == ((other.id,), (old.id,))
    assert memory.get(old.id).status == "archived"


def test_a_link_carries_an_id_that_the_name_does_not(memory, rule):
    old = rule("voice", "id: tone")
    new = memory.save(Record("rule", "Be warm", supersedes=("tone",))).record
    assert '"[[voice|tone]]"' in Path(new.file).read_text()
    old.rename(old.with_name("other.md"))
    assert open_ids(memory) == [new.id]


def test_a_save_shows_five_neighbours_and_writes_two(memory):
    for number in range(40):
        memory.save(Record("rule", f"Topic{number} item{number}"))
    for number in range(6):
        saved = memory.save(
            Record("lesson", f"Start the postgres database before integration tests {number}")
        )
    assert (len(saved.similar), len(saved.record.related)) == (5, 2)


@pytest.mark.parametrize(
    "link",
    [
        "old",
        "[[old]]",
        '"[[Old|it]]"',
        '"[Use npm](old.md)"',
        "[Use npm](../rules/old.md#why)",
        "rules/old.md",
    ],
)
def test_superseding_follows_every_kind_of_link(memory, rule, link):
    rule("old"), rule("new", f"supersedes: {link}")
    assert (open_ids(memory), memory.get("new").supersedes) == (["new"], ("old",))


def test_the_folder_in_a_link_picks_one_of_two_names(memory, rule):
    web, api = rule("web/testing"), rule("api/testing")
    rule("new", 'supersedes: "[[web/testing]]"')
    assert [memory.get(str(file)).status for file in (web, api)] == ["archived", "open"]


def test_links_in_the_text_are_followed_both_ways_but_not_in_code(memory, rule):
    rule("a", text=r"See [[b]], \[[c]\] and [it](./d%20e.md); not `[[f]]` or [this](../../docs/f.md).")
    for name in ("b", "c", "d e", "f"):
        rule(name)
    snapshot = memory.snapshot()
    assert [record.id for record in snapshot.links_from(snapshot.get("a"))] == ["b", "c", "d e"]
    assert [record.id for record in snapshot.links_to(snapshot.get("b"))] == ["a"]


def test_a_change_keeps_the_spelling_of_the_links_that_stay(memory, rule):
    rule("b"), rule("c")
    file = rule("a", 'related:\n  - "[[b|my label]]"\n  - gone\nsupersedes: [lost]')
    assert memory.snapshot().dead_links(memory.get("a")) == {"related": ("gone",), "supersedes": ("lost",)}
    memory.revise("a", related=["b", "c"], supersedes=[])
    assert file.read_text().startswith('---\nrelated:\n  - "[[b|my label]]"\n  - "[[c]]"\n---')


def test_a_link_to_a_file_that_does_not_read_is_not_dead(memory, rule):
    rule("a", "related: b"), rule("b", text="<<<<<<< HEAD\n")
    assert memory.snapshot().dead_links(memory.get("a")) == {}


def test_a_linked_record_is_the_same_object_until_it_changes(memory, rule):
    rule("a", 'related: "[[b]]"'), rule("b")
    before = memory.get("a")
    rule("c")
    assert memory.get("a") is before


def test_of_a_ring_one_stays_in_force_and_the_ring_is_named(memory, rule):
    rule("a", f"supersedes: b\n{CHECK}"), rule("b", "supersedes: [a, old]"), rule("old")
    (problem,) = memory.snapshot().problems
    assert open_ids(memory) == ["a"]
    assert "[a] and [b] supersede each other" in problem.message


def test_forgetting_the_middle_of_three_leaves_the_oldest_archived(memory, rule):
    rule("a"), rule("b", "supersedes: a"), rule("c", "supersedes: b")
    memory.forget("b")
    assert open_ids(memory) == ["c"]
    memory.restore("b")
    assert open_ids(memory) == ["c"]


def test_renaming_a_superseded_file_that_has_no_id_is_noticed(memory, rule):
    old = rule("old")
    rule("new", "id: r-7k3m9q\nsupersedes: old")
    old.rename(old.with_name("older.md"))
    (problem,) = memory.snapshot().problems
    assert "If that was renamed it applies again" in problem.message


def test_a_record_counts_as_archived_from_the_midnight_after_its_last_day(memory, rule, monkeypatch):
    rule("freeze", f"expires: {dt.date.today()}\n{CHECK}")
    assert open_ids(memory) == ["freeze"]
    tomorrow = dt.date.today() + dt.timedelta(days=1)
    for module in (catalog, loader):
        monkeypatch.setattr(module, "dt", SimpleNamespace(date=SimpleNamespace(today=lambda: tomorrow)))
    snapshot = memory.snapshot()
    assert (snapshot.open, snapshot.rulebook.checks) == ([], [])
    assert [(record.id, record.status) for record in snapshot.expired] == [("freeze", "archived")]
    with pytest.raises(ErrataError, match="Clear its `expires`"):
        memory.revise("freeze", status="open")
    assert memory.revise("freeze", expires=None).record.status == "open"


@pytest.mark.parametrize(
    "name",
    [
        "a (Kim's conflicted copy 2026-12-25)",
        "a.sync-conflict-20261225-101010-ABCDEFG",
        "a_BACKUP_4711",
        "a_REMOTE_4711",
        "a.orig",
    ],
)
def test_a_copy_left_by_a_conflict_is_named_and_not_enforced(memory, rule, name):
    (
        rule("a"),
        rule(name, CHECK),
        rule("_template", "always: true"),
        rule("use-a-template"),
        rule("use_base_64"),
    )
    (problem,) = memory.snapshot().problems
    assert (open_ids(memory), Path(problem.file).stem) == (["a", "use-a-template", "use_base_64"], name)
