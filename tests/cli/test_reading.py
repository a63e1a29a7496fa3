"""list, show and recall."""

import sys

import pytest

from tests.cli.conftest import ids
from tests.conftest import snapshot, write

OPEN = ["r-7k3m9q", "r-7kzzzz", "l-cents1", "d-wrap11", "c-wax111"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", OPEN),
        ("use PNPM", ["r-7k3m9q"]),
        ("pnpm cents", []),
        ("-k lesson", ["l-cents1"]),
        ("--status archived", ["r-yarn11"]),
        ("--status all", [*OPEN, "r-yarn11"]),
        ("--category environment", ["l-cents1"]),
        ("--project shop", OPEN),
        ("--project other", []),
        ("-n 2", OPEN[:2]),
    ],
)
def test_list_filters_and_puts_the_newest_first(errata, shop, arguments, expected):
    assert ids(errata("list", *arguments.split())) == expected
    assert [record["id"] for record in errata("list", "--json", *arguments.split()).json] == expected


def test_a_pipe_gets_tabs_and_no_heading(errata, shop):
    assert errata("list", "marks").out == "r-7kzzzz\trule,standing\t2026-01-04\tNo exclamation marks\n"


def test_a_terminal_gets_a_table_in_which_a_title_is_only_text(errata, project, monkeypatch):
    write(project / ".errata/rules/odd.md", "# Keep [bold]this[/bold] \x1b[2Jas it is\n")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "100")
    heading, row = errata("list").out.splitlines()
    assert all(column in heading for column in ("id", "kind", "date", "record"))
    assert "Keep [bold]this[/bold]" in row
    assert "\x1b[2J" not in row


def test_an_empty_list_says_how_to_start_and_creates_nothing(errata, project):
    ran = errata("list")
    assert (ran.code, ran.out) == (0, "")
    assert 'add "Use pnpm, never npm"' in ran.err
    assert not (project / ".errata").exists()


def test_list_points_to_doctor_when_a_file_does_not_read(errata, shop):
    write(shop / ".errata/rules/new.md", "---\nformat: 9\n---\n# From the future\n")
    ran = errata("list")
    assert ids(ran) == OPEN
    assert ran.err.startswith("Files that need attention: 1.")


@pytest.mark.parametrize("name", ["r-7k3m9q", "[r-7k3m9q]", "r-7k3", "7K3", ".errata/rules/pnpm.md"])
def test_a_record_is_named_by_its_id_a_start_of_it_or_its_path(errata, shop, name):
    assert errata("show", name).out.startswith("[r-7k3m9q] Use pnpm, never npm\n")


def test_show_follows_links_backwards_and_counts_deliveries(errata, shop):
    errata("hook", stdin='{"hook_event_name": "SessionStart", "session_id": "one"}')
    shown = errata("show", "d-wrap11", "--json").json
    assert (shown["linked"], shown["activity"]["briefed"], shown["date"]) == (["l-cents1"], 1, "2026-01-02")
    assert errata("show", "d-wrap11").out.endswith("On this machine: briefed 1.\n")


def test_recall_gives_the_standing_rules_and_then_as_many_matches_as_asked(errata, shop):
    before = snapshot(shop)
    task = ("pnpm", "dependency", "prices")
    assert ids(errata("recall", *task)) == ["r-7kzzzz", "r-7k3m9q", "l-cents1"]
    assert ids(errata("recall", *task, "-n", 1)) == ["r-7kzzzz", "r-7k3m9q"]
    assert snapshot(shop) == before


def test_recall_explains_each_record(errata, shop):
    standing, match = (line.split("\t")[1] for line in errata("recall", "pnpm", "--explain").out.splitlines())
    assert standing == "standing rule"
    assert "words" in match
    assert match.endswith("(pnpm)")
    assert errata("recall", "pnpm", "--json").json[1]["shared_words"] == ["pnpm"]


def test_recall_favours_the_records_of_a_file(errata, project):
    for name in ("api", "web"):
        write(project / f".errata/rules/{name}.md", f"---\npaths: ['{name}/**']\n---\n# Test it first\n")
    for name in ("api", "web"):
        assert ids(errata("recall", "test", "--file", f"{name}/main.py"))[0] == name


def test_recall_finds_by_meaning_with_a_model(minilm, errata, shop):
    best = errata("recall", "install a javascript package", "--json").json[1]
    assert (best["id"], best["shared_words"]) == ("r-7k3m9q", [])
    assert best["meaning"] > 0


def test_recall_says_when_it_has_no_model_and_no_match(errata, project, monkeypatch):
    monkeypatch.setenv("ERRATA_MODEL", str(project / "no-model"))
    ran = errata("recall", "anything")
    assert (ran.code, ran.out) == (0, "")
    assert "No record matches.\nKeywords alone were used." in ran.err
