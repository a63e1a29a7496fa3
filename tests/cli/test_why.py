import re

import pytest

from tests.conftest import write


@pytest.fixture
def talked(agent, project):
    rules = project / ".errata/rules"
    write(rules / "pnpm.md", "# Install dependencies with pnpm\n## Why\nOne lock file\n")
    write(rules / "sql.md", "---\npaths: '*.sql'\n---\nName every index.\n")
    write(rules / "pr.md", "---\ncommands: [gh pr create]\n---\nAdd a changeset.\n")
    write(rules / "near.md", "Keep the lodash imports short, sorted, grouped and free of duplicates")
    write(rules / "old.md", "---\nstatus: archived\n---\nUse yarn.\n")
    agent.prompt("install dependencies", session_id="earlier")
    agent.prompt("install axolotl dependencies with pnpm, and lodash")
    agent.prompt("ok")
    agent.before("Bash", command="gh pr create --title axolotl")
    return agent


def test_the_latest_conversation_newest_turn_first(talked, errata):
    text = re.sub(r", \d{4}-.*| \(score .*", "", errata("why").out)
    assert text.splitlines() == [
        "Turn 2",
        "  [pr] Add a changeset.",
        "      in a hold, by commands: gh pr create",
        "Turn 1",
        "  The briefing had a line for 4 records.",
        "  [pnpm] Install dependencies with pnpm",
        "      with the prompt, by words: install, dependencies, pnpm",
    ]
    assert errata("why", "pr", "--json").json["told"][0]["moment"] == "hold"


@pytest.mark.parametrize(
    ("id", "reason"),
    [
        ("near", "where it takes over"),
        ("sql", "It comes with a file that matches *.sql."),
        ("old", "It is archived"),
        ("pnpm", "Turn 1: with the prompt"),
    ],
)
def test_why_a_record_did_not_come(talked, errata, id, reason):
    assert reason in errata("why", id).out
    assert reason in talked.prompt(f"/errata:why {id}").context


def test_no_prompt_or_command_is_kept(talked, memory):
    assert not any(b"axolotl" in file.read_bytes() for file in memory.settings.state.glob("journal.db*"))


def test_without_a_conversation_or_with_a_wrong_id(errata, agent):
    assert errata("why").out == "No conversation has been seen in this project yet.\n"
    assert errata("why", "nope").code == 2
    assert "No record has the id" in agent.prompt("/errata:why nope").context
