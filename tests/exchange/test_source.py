"""A record's `source`: it is not said twice, and a change there is noticed."""

import pytest

from errata import Record
from errata.clients.claude_code import ClaudeCode
from errata.clients.codex import Codex
from errata.store.provenance import Provenance
from tests.conftest import write

FILE = """# Shop

We sell
candles and soap.

## Tooling
- Package manager: pnpm. The lock file of npm breaks
  the deploy.
- Indent with 2 spaces

## Never
- Drop a column
- Rename a table

## Always
- Add an index
"""


def outdated(memory):
    stale = {problem.file for problem in Provenance(memory.project).outdated(memory.snapshot().open)}
    return [record.title for record in memory.snapshot().open if record.file in stale]


def told(memory, client=ClaudeCode):
    provenance = Provenance(memory.project, client.instruction_files)
    return [provenance.already_told(record) for record in memory.snapshot().open]


@pytest.fixture
def imported(errata, project):
    file = write(project / "CLAUDE.md", FILE.replace("## Tooling", "## Conventions"))
    errata("import", file)
    return file


@pytest.mark.parametrize(
    ("old", "new", "titles"),
    [
        ("- ", "* ", []),
        ("We sell\ncandles and", "We\nsell candles\nand", []),
        ("\n", "\r\n", []),
        ("breaks\n  the", "breaks the", []),
        ("Indent with 2 spaces", "**Indent** with `2` spaces.", []),
        ("2 spaces", "4 spaces", ["Indent with 2 spaces"]),
        ("Indent with", "Never indent with", ["Indent with 2 spaces"]),
        ("2 spaces", "2 spaces in YAML", ["Indent with 2 spaces"]),
        ("- Indent with 2 spaces", "<!-- - Indent with 2 spaces -->", ["Indent with 2 spaces"]),
        ("- Indent with 2 spaces", "- ~~Indent with 2 spaces~~", ["Indent with 2 spaces"]),
        ("- Rename a table\n\n## Always\n", "\n## Always\n- Rename a table\n", ["Never: Rename a table"]),
        ("\n## Always\n- Add an index", "- Add an index\n## Always", ["Always: Add an index"]),
    ],
)
def test_a_change_of_meaning_is_noticed_and_one_of_form_is_not(memory, imported, old, new, titles):
    write(imported, imported.read_text(encoding="utf-8").replace(old, new))
    assert outdated(memory) == titles
    assert told(memory).count(False) == len(titles)


def test_import_and_doctor_name_the_record(errata, imported):
    write(imported, imported.read_text(encoding="utf-8").replace("- Drop a column\n", ""))
    for ran in (errata("import", imported), errata("import"), errata("doctor")):
        assert (ran.out + ran.err).count("its source CLAUDE.md no longer says this") == 1
    imported.unlink()
    assert "its source CLAUDE.md is gone" in errata("doctor").out


def test_a_rule_in_the_agents_own_words_follows_its_source(agent, memory, project):
    file = write(project / "CLAUDE.md", FILE)
    id = agent.save("add_rule", title="Install with pnpm, never with npm", source=str(file))
    assert (memory.get(id).source, memory.get(id).quote[:21]) == ("CLAUDE.md", "Package manager: pnpm")
    write(file, FILE.replace("2 spaces", "tabs"))
    assert (told(memory), outdated(memory)) == ([True], [])
    write(file, FILE.replace(": pnpm", ": bun"))
    assert (told(memory), len(outdated(memory))) == ([False], 1)


def test_a_rule_that_was_reworded_is_sent_again(memory, project):
    write(project / "CLAUDE.md", FILE)
    id = memory.save(Record("rule", "Install with pnpm", source="CLAUDE.md")).record.id
    memory.revise(id, title="Install with bun")
    assert told(memory) == [False]


@pytest.mark.parametrize(
    ("source", "claude_md", "by_claude", "by_codex"),
    [
        ("CLAUDE.md", None, True, False),
        ("AGENTS.md", None, True, True),
        ("AGENTS.md", "Be brief.", False, True),
        ("AGENTS.md", "Read @AGENTS.md first.", True, True),
        ("docs/style.md", "Read `@docs/style.md` if you like.", False, False),
        (".claude/rules/web/a.md", None, True, False),
        (".cursor/rules/a.mdc", None, False, False),
    ],
)
def test_only_a_file_that_the_client_loads_speaks_for_a_record(
    memory, project, source, claude_md, by_claude, by_codex
):
    write(project / source, "- Use tabs")
    if claude_md:
        write(project / "CLAUDE.md", claude_md)
    memory.save(Record("rule", "Use tabs", source=source))
    assert (told(memory), told(memory, Codex)) == ([by_claude], [by_codex])


@pytest.mark.parametrize("source", ["~/diary.md", "../home/diary.md", "link.md"])
def test_a_committed_record_quotes_no_file_outside_the_project(memory, project, home, source):
    (project / "link.md").symlink_to(write(home / "diary.md", "I like tabs, secretly"))
    assert memory.save(Record("rule", "Use tabs", source=source)).record.quote == ""
