import datetime as dt
import json
import os
import re
import stat
from dataclasses import replace
from pathlib import Path

import pytest

from errata.records.record import FOLDERS, Record
from errata.records.writing import render
from errata.report.dashboard import figures
from errata.report.dashboard.trend import verdict
from tests.conftest import snapshot, write

TODAY = dt.date(2026, 6, 30)


def made(ago, kind="lesson", title=None, **fields):
    return Record(kind, title or f"From {ago} days ago", date=TODAY - dt.timedelta(days=ago), **fields)


def gather(memory, today):
    return figures.gather(memory.snapshot(), memory.journal, today)


@pytest.fixture
def trend(memory, project):
    def of(records):
        for number, record in enumerate(records):
            folder = memory.settings.home if record.scope == "global" else project / ".errata"
            write(folder / FOLDERS[record.kind] / f"n{number}.md", render(replace(record, id=f"n{number}")))
        return gather(memory, TODAY).trend

    return of


@pytest.fixture
def words(errata, project):
    """The page's text."""

    def read():
        page = Path(errata("dashboard", "--no-open").out.strip()).read_text(encoding="utf-8")
        return " ".join(re.sub(r"<.*?>", "", page.partition("<main>")[2].partition("</main>")[0]).split())

    return read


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
def test_there_is_no_verdict_while_the_first_week_would_be_compared(trend, oldest, expected):
    assert trend([made(oldest), made(0)]).verdict == expected


@pytest.mark.parametrize("scope", ["global", "project"])
def test_one_old_rule_and_five_new_ones_are_too_early_to_tell(trend, scope):
    records = [made(300, "rule", scope=scope), *(made(0, "rule", f"Rule {number}") for number in range(5))]
    assert trend(records).verdict == "early"


def test_weeks_end_today_and_hold_only_dated_corrections(trend):
    records = [
        made(0),
        made(6, "rule"),
        made(7, "decision", decision="edit"),
        made(28, "decision", decision="reject"),
        made(1, "decision", decision="approve"),
        made(1, "context"),
        made(2, "rule", source="CLAUDE.md"),
        made(-1),
        made(4000),
        Record("rule", "No date"),
    ]
    found = trend(records)
    assert [week.total for week in found.weeks] == [0] * 21 + [1, 0, 0, 1, 2]
    assert found.weeks[-1].start == dt.date(2026, 6, 24)
    assert (found.before.total, found.recent.total, found.undated) == (1, 3, 1)


def test_the_same_text_or_pattern_counts_as_seen_before(trend):
    records = [made(0, pattern="flaky-tests"), made(1, title="Use cents"), made(2)]
    records += [made(8, pattern="Flaky tests"), made(9, title="Use cents.")]
    weeks = trend(records).weeks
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
    found = gather(memory, TODAY).findings
    outcomes = {fix.record.id: fix.outcome for fix in found.fixes}
    assert outcomes == {"a1": "failed", "a2": "held", "b1": "failed"}
    assert [pattern.name for pattern in found.at("failed")] == ["b"]


def test_a_relapse_that_is_not_confirmed_is_neither_held_nor_failed(words, lesson):
    for id in ("a", "b"):
        lesson(id, f"Lesson {id}", status="resolved", resolved="2025-03-02", resolution=f"Fix {id}")
    lesson("alike", "Much like b", date="2025-04-01", related="b")
    assert "1 of 2 1 held, 1 to confirm" in words()


def test_blocks_do_not_fall_when_their_rule_is_superseded_or_forgotten(memory, words):
    old = memory.save(Record("rule", "Use yarn")).record
    memory.journal.note("blocked", [old, old])
    memory.save(Record("rule", "Use pnpm", supersedes=(old.id,)))
    assert "Blocks by checks 2 in all" in words()
    assert "Superseded byUse pnpm" in words()
    memory.forget(old.id)
    assert "Blocks by checks 2 in all" in words()


def test_a_rule_said_four_times_is_listed_and_one_named_lesson_is_not(memory, words):
    for _ in range(4):
        memory.save(Record("rule", "Use pnpm"))
    memory.save(Record("lesson", "Count in cents", pattern="money"))
    listed = words().partition("What keeps coming back")[2].partition("Are the rules")[0]
    assert "Use pnpm corrected again 3 times" in listed and "money" not in listed


def test_rules_that_no_agent_has_had_get_the_next_step_and_no_zeros(memory, words):
    memory.save(Record("rule", "Use pnpm"))
    assert "No agent has been given these rules" in words() and "Briefed" not in words()


def test_a_check_that_cannot_be_used_is_a_warning(memory, project, words):
    write(project / ".errata/rules/bad.md", "---\nchecks: [{target: command, forbid: '(npm'}]\n---\nNo npm")
    memory.journal.note("briefed", memory.search())
    assert "a check is off" in words() and "has a check" not in words()


def test_a_record_says_that_it_is_standing_or_resolved_and_when(memory, words, lesson):
    memory.save(Record("rule", "Be brief", always=True))
    lesson("a", "Count in cents", status="resolved", resolved="2025-03-02", prescription="script")
    assert "StandingGiven at the start" in words()
    assert "Resolved2025-03-02, by a fix of the type script" in words()


def test_the_page_shows_what_the_checks_found_in_past_conversations(errata, project, tmp_path, words):
    write(project / ".errata/rules/npm.md", "---\nchecks: [{target: command, forbid: ^npm}]\n---\nUse pnpm")
    assert "check --history" in words() and "would have fired in" not in words()
    entries = [{"type": "user", "message": {"role": "user", "content": "Add dayjs"}}]
    for number in range(2):
        call = {
            "type": "tool_use",
            "id": f"t{number}",
            "name": "Bash",
            "input": {"command": f"npm i p{number}"},
        }
        entries.append({"type": "assistant", "message": {"role": "assistant", "content": [call]}})
    place = {"cwd": str(project), "timestamp": "2026-01-01T10:00:00Z"}
    past = write(tmp_path / "past.jsonl", "".join(json.dumps(entry | place) + "\n" for entry in entries))
    assert errata("check", "--history", "--transcripts", past, "--json").json["rules"][0]["count"] == 2
    assert "in 1 conversation" in words() and "Use pnpm 2 times" in words()


def test_a_pattern_has_its_cause_and_prescription(agent, words, lesson):
    lesson("a", "Tag first")
    fix = {"prescription_type": "script", "prescription": "Write release.ts."}
    agent.call("report", patterns={"name": "release", "ids": "a", "cause": "Three places.", **fix})
    assert "CauseThree places." in words() and "Prescribed Have a script do it Write release.ts." in words()


def test_the_rule_that_was_corrected_again_comes_first(memory):
    heeded, ignored = (memory.save(Record("rule", title)).record for title in ("Use pnpm", "Write tests"))
    memory.journal.note("delivered", [heeded, heeded, ignored])
    memory.journal.note("blocked", [heeded])
    memory.save(Record("rule", "Write tests"))
    assert [
        (rule.record.title, rule.counts["delivered"], rule.counts["blocked"], rule.corrected_again)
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
