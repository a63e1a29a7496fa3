"""add, edit, forget, restore and resolve."""

import shlex
import sys

import pytest

from tests.cli.conftest import ids
from tests.conftest import snapshot, write


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", {"kind": "rule", "title": "Trim the wick", "always": False, "scope": "project"}),
        ("--text Short. --why Soot. --always", {"text": "Short.", "why": "Soot.", "always": True}),
        ("--when a --when b --tag c --path '*.py'", {"when": ["a", "b"], "tags": ["c"], "paths": ["*.py"]}),
        ("-k decision --decision rejected --why Soot.", {"decision": "reject", "reason": "Soot."}),
        (
            "-k lesson --category 오해 --why Soot. --pattern soot",
            {"category": "misunderstanding", "what_happened": "Soot.", "pattern": "soot"},
        ),
        ("-k context --category care --text A. --why B.", {"category": "care", "text": "A.\n\nB."}),
        ("--global", {"scope": "global"}),
    ],
)
def test_add_saves_each_option(errata, project, arguments, expected):
    added = errata("add", "Trim the wick", "--json", *shlex.split(arguments)).json["record"]
    [listed] = errata("list", "--json").json
    assert listed == added
    assert {name: listed[name] for name in expected} == expected


def test_add_says_where_it_saved_and_writes_no_repeat(errata, project):
    first, second = errata("add", "Trim the wick"), errata("add", "Trim the wick")
    [file] = project.glob(".errata/rules/*.md")
    assert first.out == f"[r-{file.stem[-6:]}] .errata/rules/{file.name}: saved.\n"
    assert "nothing new was written" in second.out


def test_add_names_a_rival_and_can_supersede_it(errata, shop):
    assert "  [r-7k3m9q] Use pnpm, never npm" in errata("add", "Use npm, never pnpm").out
    errata("add", "Use bun", "--supersedes", "7k3")
    assert ids(errata("list", "--status", "archived")) == ["r-7k3m9q", "r-yarn11"]


def test_forgotten_records_come_back_byte_for_byte(errata, shop):
    before = snapshot(shop)
    ran = errata("forget", "7k3", "r-7k3m9q", "cents")
    undoings = [line.split()[-2:] for line in ran.out.splitlines() if line.startswith("To undo:")]
    assert undoings == [["restore", "r-7k3m9q"], ["restore", "l-cents1"]]
    assert len(snapshot(shop)) == len(before) - 2
    assert sorted(ids(errata("restore"))) == ["l-cents1", "r-7k3m9q"]
    assert errata("restore", "r-7k3").out == "Restored: [r-7k3m9q] Use pnpm, never npm\n"
    assert errata("restore", "l-cents1", "--json").json["title"] == "Keep prices in cents"
    assert snapshot(shop) == before


def test_restore_goes_back_as_far_as_asked(errata, project):
    assert errata("restore").err == "The trash is empty.\n"
    for title in ("First", "Second"):
        file = write(project / ".errata/rules/wick.md", f"# {title}\n")
        assert errata("forget", "wick", "--json").json[0]["title"] == title
    trash = errata("restore", "--json").json
    assert [(each["back"], each["title"]) for each in trash] == [(1, "Second"), (2, "First")]
    errata("restore", "wick", "--back", 2)
    assert file.read_bytes() == b"# First\n"


def test_resolve_notes_the_fix_on_every_record(errata, shop):
    ran = errata("resolve", "cents", "wrap", "-m", "A linter", "--type", "script")
    assert [line[:20] for line in ran.out.splitlines()] == ["Resolved: [l-cents1]", "Resolved: [d-wrap11]"]
    resolved = errata("list", "--status", "resolved", "--json").json
    assert [(each["resolution"], each["prescription"]) for each in resolved] == [("A linter", "script")] * 2


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Sets an editor, with arguments and a space in its path, that leaves this text in the file."""

    def use(text, status=0, variable="EDITOR"):
        code = f"import pathlib, sys\npathlib.Path(sys.argv[1]).write_text({text!r})\nsys.exit({status})\n"
        script = write(tmp_path / f"my {variable}.py", code)
        monkeypatch.setenv(variable, f'"{sys.executable}" "{script}"')

    monkeypatch.delenv("VISUAL", raising=False)
    return use


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("# Use bun\n", 0, "It still reads: [pnpm] Use bun"),
        ("---\nstatus: maybe\n---\n# Use bun\n", 1, ".errata/rules/pnpm.md:2: "),
        ("", 1, "empty"),
    ],
)
def test_edit_says_whether_the_file_still_reads(errata, shop, editor, text, code, said):
    editor(text)
    ran = errata("edit", "7k3")
    assert ran.code == code
    assert said in ran.out


@pytest.mark.parametrize("name", ["r-ab12cd", "wick-ab12cd", ".errata/rules/wick-ab12cd.md"])
def test_edit_opens_a_file_that_does_not_read(errata, project, editor, name):
    write(project / ".errata/rules/wick-ab12cd.md", "---\nid: r-ab12cd\nformat: 9\n---\n# Trim\n")
    editor("# Mended\n")
    assert errata("edit", name).out == "It still reads: [wick-ab12cd] Mended\n"


def test_visual_comes_before_editor(errata, shop, editor):
    editor("# By EDITOR\n")
    editor("# By VISUAL\n", variable="VISUAL")
    assert "By VISUAL" in errata("edit", "7k3").out


def test_an_editor_that_fails_or_is_missing_is_named(errata, shop, editor, monkeypatch):
    editor("# Half done\n", status=3)
    assert "ended with status 3" in errata("edit", "7k3").err
    monkeypatch.setenv("EDITOR", "no-such-editor")
    assert "`no-such-editor` could not be started" in errata("edit", "cents").err
