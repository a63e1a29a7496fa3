"""The cache and the journal: damaged, deleted, outdated, or shared with another version."""

import contextlib
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import errata
from errata import Record
from errata.store import loader
from errata.store.cache import Cache
from tests.conftest import write

RULE = Record("rule", "Use pnpm", id="a")
COUNTING = """
from errata import Memory
from errata.store import loader
parsed, read = [], loader.read
loader.read = lambda *arguments: parsed.append(1) or read(*arguments)
loader._is_settled = lambda stamp, now: True
with Memory() as memory:
    [match] = memory.recall("pnpm")
    memory.journal.note("blocked", [match.record])
    print(len(parsed), len(memory.journal.events("blocked")), memory.take_warnings())
"""


def sql(file, script):
    with contextlib.closing(sqlite3.connect(file)) as db:
        db.executescript(script)


def scribble(file):
    data, chance = bytearray(file.read_bytes()), random.Random(7)
    for _ in range(len(data) // 200):
        data[chance.randrange(4096, len(data))] = chance.randrange(256)
    file.write_bytes(data)


HARMS = {
    "deleted": Path.unlink,
    "emptied": lambda file: os.truncate(file, 0),
    "cut short": lambda file: os.truncate(file, 6000),
    "scribbled on": scribble,
    "a word changed": lambda file: file.write_bytes(file.read_bytes().replace(b"pnpm", b"yarn")),
    "short values": lambda file: sql(file, "UPDATE cache SET value = substr(value, 1, 10)"),
    "values of another type": lambda file: sql(file, "UPDATE cache SET value = 7"),
    "another schema": lambda file: sql(file, "DROP TABLE cache; CREATE TABLE cache (old)"),
    "a schema that is no text": lambda file: write(file, file.read_bytes().replace(b"TABLE", b"\xff" * 5)),
}


@pytest.fixture(autouse=True)
def rules(project, monkeypatch):
    monkeypatch.setattr(loader, "_is_settled", lambda stamp, now: True)
    for id, title in enumerate(["Use pnpm", "Name every index", "No exclamation marks"]):
        write(project / f".errata/rules/{id}.md", title)


def ranking(memory):
    with memory:
        return [(m.record, m.score) for m in memory.recall("install a package with pnpm", floor=-99)]


@pytest.mark.parametrize("harm", HARMS)
def test_a_harmed_cache_gives_the_same_answer_and_rebuilds_itself(minilm, open_memory, monkeypatch, harm):
    first = open_memory()
    expected, models = ranking(first), first.models()
    monkeypatch.setattr(errata.Memory, "models", lambda memory: models)
    caches = list(first.settings.cache.glob("*.db"))
    assert len(caches) == 2 and expected[0][0].title == "Use pnpm"
    for file in caches:
        HARMS[harm](file)
    assert ranking(open_memory()) == ranking(open_memory()) == expected
    monkeypatch.setattr(loader, "read", None)
    assert ranking(last := open_memory()) == expected
    assert last.take_warnings() == []


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be deleted")
def test_a_cache_and_a_journal_deleted_under_a_running_server_come_back(memory, open_memory):
    memory.save(Record("lesson", "Before"))
    for folder in (memory.settings.cache, memory.settings.state):
        shutil.rmtree(folder)
    saved = memory.save(Record("lesson", "After")).record
    assert memory.get(saved.id).title == "After"
    assert [event.record for event in open_memory().journal.events("saved")] == [saved.id]
    assert list(memory.settings.cache.glob("files-*.db")) and memory.take_warnings() == []


@pytest.mark.parametrize("harm", ["cut short", "a schema that is no text"])
def test_a_corrupt_journal_is_set_aside_with_one_notice(memory, agent, harm):
    memory.journal.note("saved", [RULE])
    memory.journal.close()
    HARMS[harm](journal := memory.settings.state / "journal.db")
    damaged, answer = journal.read_bytes(), agent.prompt("use pnpm")
    [aside] = journal.parent.glob("journal.db.damaged-*[0-9]")
    assert "Use pnpm" in answer.context and aside.read_bytes() == damaged
    assert answer.notice.count("The journal was damaged") == len(answer.notice.splitlines()) == 1
    assert agent.prompt("use pnpm") == {}


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be renamed")
def test_two_servers_that_meet_the_same_damage_set_it_aside_once(open_memory, monkeypatch):
    one, other = open_memory(), open_memory()
    write(one.settings.state / "journal.db", "junk" * 2000)
    database = other.journal._database
    replace = database._replace
    monkeypatch.setattr(database, "_replace", lambda: one.journal.mark("reported") or replace())
    other.journal.mark("reported")
    assert len(other.journal.events("reported")) == 2
    assert [file.read_bytes() for file in one.settings.state.glob("*.damaged-*")] == [b"junk" * 2000]


def test_a_journal_that_a_later_version_added_to_stays_in_use(memory):
    memory.journal.note("saved", [RULE])
    additions = (f"ALTER TABLE {table} ADD COLUMN later;" for table in ("tallies", "events", "sessions"))
    sql(memory.settings.state / "journal.db", f"CREATE TABLE later (x); {''.join(additions)}")
    memory.journal.note("saved", [RULE])
    memory.journal.update_session("one", {"turn": 1})
    assert memory.journal.usage().of(RULE, "saved").count == len(memory.journal.events("saved")) == 2
    assert memory.take_warnings() == []


def test_an_old_and_an_upgraded_version_take_turns_and_neither_rebuilds(tmp_path):
    for version in ("old", "new"):
        copy = shutil.copytree(Path(errata.__file__).parent, tmp_path / version / "errata")
        with (copy / "records/reading.py").open("a", encoding="utf-8") as reader:
            reader.write(f"# {version}\n")
    turns = [
        subprocess.check_output(
            [sys.executable, "-c", COUNTING], env=os.environ | {"PYTHONPATH": str(tmp_path / version)}
        ).strip()
        for version in ("old", "new", "old", "new")
    ]
    assert turns == [b"3 1 []", b"3 2 []", b"0 3 []", b"0 4 []"]


def test_a_cache_whose_keys_are_out_of_order_heals(home):
    values = {b"key %d" % number: b"value" for number in range(9)}
    with contextlib.closing(Cache(file := home / "cache.db", print)) as cache:
        cache.put(values)
    # The index's page comes last, and a search starts in its middle.
    before, _, after = file.read_bytes().rpartition(b"key 4")
    file.write_bytes(before + b"key 9" + after)
    with contextlib.closing(Cache(file, print)) as cache:
        for _ in range(4):
            cache.put({key: value for key, value in values.items() if not cache.get([key])})
        assert [key for key in values if not cache.get([key])] == []
