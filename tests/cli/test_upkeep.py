"""stats, report, prune, doctor and index."""

import re
from pathlib import Path

from tests.cli.conftest import ids
from tests.conftest import snapshot, write


def test_stats_counts_records_and_recurrences(errata, shop):
    errata("add", "Use pnpm, never npm")
    found = errata("stats", "--json").json
    assert found["by_kind"] == {"rule": 3, "decision": 1, "lesson": 1, "context": 1}
    assert found["by_month"] == {"2025-12": 1, "2026-01": 5}
    assert [(each["id"], each["repeated"]) for each in found["busiest"]] == [("r-7k3m9q", 1)]
    assert errata("stats").out.startswith("6 records.\nBy kind: rule 3, ")


def test_report_leads_with_a_failed_fix_and_saves_unless_told_not_to(errata, shop):
    errata("resolve", "cents", "-m", "A linter")
    errata("add", "Sum as integers", "-k", "lesson", "--pattern", "floats")
    before = snapshot(shop)
    assert "Prescriptions that failed:\n- floats" in errata("report", "--no-save").out
    assert snapshot(shop) == before
    made = errata("report", "--json").json
    assert [fix["id"] for fix in made["patterns"][0]["failed"]] == ["l-cents1"]
    assert "A linter" in Path(made["file"]).read_text(encoding="utf-8")


def test_prune_changes_nothing_until_applied_and_can_be_undone(errata, project):
    for name in "ab":
        write(project / f".errata/rules/{name}.md", "# Trim the wick\n")
    before = snapshot(project)
    assert "Nothing was changed; to do it, add --apply." in errata("prune").out
    assert not errata("prune", "--dry-run", "--json").json["applied"]
    assert snapshot(project) == before
    [[kept, copy]] = errata("prune", "--apply", "--json").json["identical"]
    assert ids(errata("list")) == [kept]
    errata("restore", copy)
    assert snapshot(project) == before


def test_prune_archives_after_the_days_given(errata, shop):
    errata("hook", stdin='{"hook_event_name": "SessionStart", "session_id": "one"}')
    assert errata("prune", "--json").json["unused"] == []
    assert errata("prune", "--unused-days", 0, "--json").json["unused"] == ["r-7k3m9q"]


def test_prune_lists_pairs_as_alike_as_asked(minilm, errata, shop):
    write(shop / ".errata/rules/bun.md", "# Install packages with pnpm\n")
    assert errata("prune", "--similarity", 0.99, "--json").json["similar"] == []
    [pair] = errata("prune", "--similarity", 0.5, "--json").json["similar"]
    assert sorted(pair["ids"]) == ["bun", "r-7k3m9q"]


def test_doctor_passes_a_sound_project_even_with_a_stale_record(errata, shop):
    write(shop / ".errata/rules/sql.md", "---\npaths: [db/*.sql]\n---\n# Mind locks\n")
    ran = errata("doctor")
    assert ran.code == 0
    for said in (f"shop, at {shop}", "6 open of 7", "Every file reads.", "Stale:\n.errata/rules/sql.md"):
        assert said in ran.out


def test_doctor_fails_on_a_file_that_does_not_read(errata, shop):
    file = write(shop / ".errata/rules/odd.md", "---\nstatus: maybe\n---\n# Odd\n")
    plain, data = errata("doctor"), errata("doctor", "--json")
    assert (plain.code, data.code) == (1, 1)
    assert ".errata/rules/odd.md:2: " in plain.out
    assert [(each["file"], each["line"]) for each in data.json["problems"]] == [(str(file), 2)]


def test_doctor_explains_a_setup_without_project_model_hooks_or_room(errata, home, monkeypatch):
    monkeypatch.setenv("ERRATA_OFF", "1")
    monkeypatch.setenv("ERRATA_MODEL", str(home / "no-model"))
    monkeypatch.setenv("ERRATA_HOME", str(write(home / "a-file", "")))
    ran = errata("doctor")
    assert ran.code == 1
    for said in ("none here", "keywords answer alone", "off, by ERRATA_OFF", "a-file cannot be written"):
        assert said in ran.out


def test_index_names_its_model(minilm, errata, shop):
    assert errata("index").out == f"Indexed 6 records, with {minilm}.\n"
    assert errata("index", "--rebuild", "--json").json == {"records": 6, "model": minilm}


def test_index_fails_only_if_a_model_was_wanted_and_none_came(errata, shop, monkeypatch):
    assert errata("index").code == 0
    monkeypatch.setenv("ERRATA_MODEL", str(shop / "no-model"))
    ran = errata("index")
    assert (ran.code, ran.out) == (1, "Indexed 6 records, with keywords alone.\n")
    assert "no model could be had" in ran.err


def fields(value):
    if isinstance(value, list):
        return set().union(*map(fields, value))
    if isinstance(value, dict):
        return set(value).union(*(fields(each) for name, each in value.items() if not name.startswith("by_")))
    return set()


def test_every_json_field_is_documented(errata, shop):
    write(shop / ".errata/rules/sql.md", "---\npaths: [db/*.sql]\n---\n# Mind locks\n")
    page = (Path(__file__).parents[2] / "docs/cli.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"`(\w+)`", page.partition("\n## JSON")[2].partition("\n## ")[0]))
    calls = "add Trim, add Trim, list, show 7k3, recall pnpm, stats, report, prune, doctor, index"
    for call in f"{calls}, resolve cents -m Fixed, forget 7k3, restore, restore r-7k3".split(", "):
        printed = fields(errata(*call.split(), "--json").json)
        assert printed, call
        assert printed - documented == set(), call
