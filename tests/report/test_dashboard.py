import datetime as dt
import os
import stat
from pathlib import Path

import pytest

from errata.records.record import Record
from errata.report.dashboard.figures import gather
from errata.report.dashboard.trend import trend, verdict
from tests.conftest import snapshot, write

TODAY = dt.date(2026, 6, 30)


def made(ago, kind="lesson", title=None, **fields):
    return Record(kind, title or f"From {ago} days ago", date=TODAY - dt.timedelta(days=ago), **fields)


@pytest.fixture
def browser_calls(monkeypatch):
    calls = []
    monkeypatch.setattr("webbrowser.open", calls.append)
    return calls


@pytest.mark.parametrize(
    ("before", "recent", "expected"),
    [
        (20, 8, "fewer"),
        (8, 20, "more"),
        (20, 12, "level"),
        (3, 1, "level"),
        (0, 1, "level"),
        (30, 0, "silent"),
    ],
)
def test_only_a_difference_beyond_chance_is_called_a_change(before, recent, expected):
    assert verdict(before, recent) == expected


@pytest.mark.parametrize(("oldest", "expected"), [(55, "early"), (56, "level")])
def test_there_is_no_verdict_while_the_first_week_would_be_compared(oldest, expected):
    assert trend([made(oldest), made(0)], [], TODAY).verdict == expected


def test_weeks_end_today_and_hold_only_dated_corrections():
    records = [
        made(0),
        made(6, "rule"),
        made(7, "decision", decision="edit"),
        made(28, "decision", decision="reject"),
        made(1, "decision", decision="approve"),
        made(1, "context"),
        made(-1),
        made(4000),
        Record("rule", "No date"),
    ]
    found = trend(records, [], TODAY)
    assert [week.total for week in found.weeks] == [0] * 21 + [1, 0, 0, 1, 2]
    assert found.weeks[-1].start == dt.date(2026, 6, 24)
    assert (found.before.total, found.recent.total, found.undated) == (1, 3, 1)


def test_the_same_text_or_pattern_counts_as_seen_before():
    records = [made(0, pattern="flaky-tests"), made(1, title="Use cents"), made(2)]
    records += [made(8, pattern="Flaky tests"), made(9, title="Use cents.")]
    weeks = trend(records, [], TODAY).weeks
    assert [(week.new, week.again) for week in weeks[-2:]] == [(2, 0), (1, 2)]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (Record("rule", "Use pnpm"), (1, 2)),
        (Record("decision", "Gift wrap", decision="reject"), (1, 2)),
        (Record("lesson", "Use cents", category="environment"), (1, 2)),
        (Record("decision", "Gift wrap", decision="approve"), (0, 0)),
    ],
)
def test_each_exact_repeat_of_a_correction_counts_once(memory, record, expected):
    for _ in range(3):
        memory.save(record)
    recent = gather(memory, dt.date.today()).trend.recent
    assert (recent.new, recent.again) == expected


def test_a_problem_holds_with_its_latest_fix_unless_it_is_back(memory, project):
    for name, header in {
        "a1": "pattern: a\ndate: 2026-01-01\nstatus: resolved\nresolved: 2026-01-02",
        "a2": "pattern: a\ndate: 2026-02-01\nstatus: resolved\nresolved: 2026-02-02",
        "b1": "pattern: b\ndate: 2026-01-01\nstatus: resolved\nresolved: 2026-01-02",
        "b2": "pattern: b\ndate: 2026-03-01",
    }.items():
        write(project / f".errata/lessons/{name}.md", f"---\n{header}\n---\n# {name}\n")
    found = gather(memory, TODAY)
    assert [record.id for record in found.holding] == ["a2"]
    assert [(pattern.name, pattern.failed[0].id) for pattern in found.patterns] == [("b", "b1")]


def test_the_rule_that_was_corrected_again_comes_first(memory):
    heeded, ignored = (memory.save(Record("rule", title)).record for title in ("Use pnpm", "Write tests"))
    memory.journal.note("delivered", [heeded, heeded, ignored])
    memory.journal.note("blocked", [heeded])
    memory.save(Record("rule", "Write tests"))
    assert [
        (rule.record.title, rule.activity["delivered"], rule.activity["blocked"], rule.corrected_again)
        for rule in gather(memory, TODAY).rules
    ] == [("Write tests", 1, 0, 1), ("Use pnpm", 2, 1, 0)]


def test_the_page_goes_to_a_private_file_in_the_cache_and_is_opened(errata, memory, project, browser_calls):
    memory.save(Record("rule", "Answer briefly", scope="global"))
    before = snapshot(project)
    ran = errata("dashboard")
    file = Path(ran.out.strip())
    assert file.is_relative_to(memory.settings.cache)
    assert "Answer briefly" in file.read_text(encoding="utf-8")
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert browser_calls == [file.as_uri()]
    assert (ran.code, ran.err) == (0, "No browser could be started. Open the file in one.\n")
    assert snapshot(project) == before


def test_out_and_no_open_only_write_the_file(errata, project, browser_calls):
    assert errata("dashboard", "--out", "new/a.html", "--no-open").out == f"{project / 'new/a.html'}\n"
    assert (project / "new/a.html").read_text(encoding="utf-8").startswith("<!doctype html>")
    assert browser_calls == []


def test_a_folder_is_refused_as_the_file(errata, project, browser_calls):
    ran = errata("dashboard", "--out", project)
    assert (ran.code, browser_calls) == (2, [])
    assert "Give --out a file's name" in ran.err


def test_the_page_leaves_out_secrets_and_other_projects(errata, project, home):
    token = "ghp_" + "a1B2c3" * 6
    write(project / ".errata/rules/deploy.md", f"---\nrelated: [theirs]\n---\nDeploy with {token}")
    write(home / ".errata/rules/theirs.md", "---\nproject: bakery\n---\nKnead twice")
    html = Path(errata("dashboard", "--no-open").out.strip()).read_text(encoding="utf-8")
    assert "Deploy with" in html
    assert token not in html
    assert "Knead twice" not in html
