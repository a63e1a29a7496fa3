"""A store, a journal and a trash as the first release wrote them. The fixture is never edited."""

import contextlib
import hashlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from errata import Settings
from tests.conftest import snapshot, write

FROZEN = Path(__file__).parents[1] / "data/format-1"
WRITTEN_IN = "/srv/errata-fixture"


def lay_out(project):
    """The journal and the trash know a store by its path, which is all that is changed here."""
    settings = Settings.from_env()
    shutil.copytree(FROZEN / "project", project / ".errata")
    shutil.copytree(FROZEN / "central", settings.home)
    journal = (FROZEN / "journal.sql").read_text(encoding="utf-8")
    for then, now in (
        (f"{WRITTEN_IN}/shop/.git", project / ".git"),
        (f"{WRITTEN_IN}/central", settings.home),
    ):
        old_bin, new_bin = (hashlib.sha256(str(path).encode()).hexdigest()[:16] for path in (then, now))
        shutil.copytree(FROZEN / "trash" / old_bin, settings.state / "trash" / new_bin)
        journal = journal.replace(then, str(now))
    with contextlib.closing(sqlite3.connect(settings.state / "journal.db")) as database:
        database.executescript(journal)


@pytest.fixture(autouse=True)
def old(project):
    lay_out(project)


def test_every_record_reads_whole_and_no_file_is_rewritten(project, home, errata):
    before = snapshot(project, home / ".errata")
    listed = errata("list", "--status", "all", "--json").json
    found = {r["id"]: {key: value for key, value in r.items() if value and key != "file"} for r in listed}
    assert found == {r["id"]: r for r in json.loads((FROZEN / "records.json").read_bytes())}
    assert errata("doctor").code == 0
    assert snapshot(project, home / ".errata") == before


def test_the_journal_keeps_its_counts_its_order_and_its_sessions(errata, agent):
    counts = errata("stats", "--json").json["activity"]
    assert [counts[name] for name in ("blocked", "complied", "lifted", "repeated")] == [1, 1, 1, 1]
    assert "Prescriptions that failed:\n- db down" in agent.call("report", save=False)
    npm = {"tool_name": "Bash", "tool_input": {"command": "npm i x"}}
    assert agent.hook("PreToolUse", session_id="frozen", **npm).permission is None
    assert agent.hook("PreToolUse", session_id="new", **npm).permission == "deny"


def test_everything_in_the_trash_can_be_restored(memory):
    restored = [memory.restore(trashed.id) for trashed in memory.trash.contents()]
    assert {(record.title, record.text, record.status) for record in restored} == {
        ("A forgotten central rule", "", "open"),
        ("A forgotten rule", "", "open"),
        ("Hosting", "One box", "open"),
        ("Start the database before the tests", "", "open"),
    }


@pytest.mark.parametrize("title", ["---\n# Mark it", "title: Mark it\n---"], ids=["heading", "header"])
@pytest.mark.parametrize("text", ["%% a cell %%", "End it with <!-- more -->", "- <!-- toc -->"])
def test_saved_text_that_looks_like_a_comment_stays(project, memory, title, text):
    write(project / ".errata/rules/mark-it-7k3m9q.md", f"---\nid: r-7k3m9q\n{title}\n\n{text}\n")
    assert memory.get("r-7k3m9q").text == text
