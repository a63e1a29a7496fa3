import re

import pytest

from errata import Record
from errata.session import selection
from tests.conftest import write

RULE = "# Install dependencies with pnpm\n## Why\nOne lock file\n"
REQUEST = "install dependencies"


@pytest.fixture
def rule(agent, project):
    """Written after the briefing, so the agent has not seen it."""
    agent.prompt("hello")
    return write(project / ".errata/rules/pnpm.md", RULE)


def test_nothing_is_sent_twice_within_twenty_prompts(agent, rule):
    assert [turn for turn in range(23) if agent.prompt(REQUEST)] == [0, 21]


def test_a_changed_record_is_sent_again(agent, rule):
    agent.prompt(REQUEST)
    write(rule, RULE.replace("One", "A single"))
    assert "A single lock file" in agent.prompt(REQUEST).context


def test_after_compaction_a_line_grows_to_its_full_text_once(agent, rule):
    agent.prompt(REQUEST)
    assert "lock file" not in agent.hook("SessionStart", source="compact").context
    assert "One lock file" in agent.prompt(REQUEST).context
    assert agent.prompt(REQUEST) == {}


@pytest.mark.parametrize(
    ("prompt", "answered"),
    [
        ("ok, go on", False),
        ("no worries, continue", False),
        ("네 계속 진행해줘", False),
        ("", False),
        (f"<task-notification>{REQUEST}</task-notification>", False),
        (f"/errata:recall {REQUEST}", False),
        (f"/plan {REQUEST}", True),
        (f"<ide_opened_file>a.py</ide_opened_file>{REQUEST}", True),
        (f'{REQUEST} "x" (NOT y)*', True),
    ],
)
def test_only_a_persons_request_is_answered(agent, project, rule, prompt, answered):
    write(project / ".errata/rules/talk.md", "Ok, go on, no worries, continue, 네 계속 진행해줘")
    answer = agent.prompt(prompt)
    assert (bool(answer.context), answer.notice) == (answered, "")


@pytest.mark.parametrize("padding", ["", "and so on " * 200], ids=["short", "long"])
def test_a_prompt_gets_three_records_within_the_budget(agent, project, rule, padding):
    request = "quartz heron lantern velvet anchor maple"
    for number in range(10):
        write(project / f".errata/rules/r{number}.md", f"# {request} {number}\n## Why\n{request} {padding}\n")
    context = agent.prompt(request).context
    assert len(context) <= 2000
    assert context.count("  Why:") == len(re.findall(r"(?m)^\[r", context)) == 3


def test_a_file_gets_the_narrowest_glob_first_and_the_rest_is_counted(agent, project):
    for number in range(40):
        write(project / f".errata/rules/w{number}.md", f"---\npaths: '*.sql'\n---\n{'Wide ' * 20}{number}\n")
    write(project / ".errata/rules/x.md", "---\npaths: db/migrations/*.sql\n---\nNarrow\n")
    write(project / ".errata/rules/y.md", "---\npaths: db/migrations/a.sql\nstatus: archived\n---\nOld\n")
    agent.prompt("hello")
    context = agent.before("Write", file_path="db/migrations/a.sql").context
    shown = re.findall(r"(?m)^\[(\w+)\]", context)
    assert len(context) <= 2000
    assert shown[0] == "x"
    assert f"Left out: {41 - len(shown)} more" in context


def test_a_correction_comes_before_imported_lines_with_a_narrower_glob(agent, memory, project):
    for number in range(60):
        header = "paths: tests/unit/*.py\nsource: docs/style.md"
        write(project / f".errata/rules/a{number}.md", f"---\n{header}\n---\n{'Trivia ' * 20}{number}\n")
    rule = memory.save(Record("rule", "Never mock the database", paths=("tests/**",))).record
    context = agent.before("Read", file_path="tests/unit/test_cart.py").context
    assert re.findall(r"(?m)^\[(.+?)\]", context)[0] == rule.id


def test_a_line_in_the_briefing_does_not_keep_a_strong_match_away(agent, memory):
    rule = memory.save(Record("rule", "Use pnpm", when=("install some dependencies",))).record
    assert rule.id in agent.prompt("hello").context
    assert rule.id in agent.prompt("install some dependencies").context
    assert agent.prompt("install some dependencies") == {}


def test_a_long_prompt_needs_a_better_match():
    bars = [selection.prompt_bar("x" * length) for length in (10, 60, 600, 6000, 60_000)]
    assert bars[0] == bars[1] < bars[2] < bars[3] == bars[4]


@pytest.mark.parametrize("loaded", [True, False])
def test_what_the_client_loads_itself_comes_only_at_an_action(agent, project, loaded):
    rule = "Create postgres indexes concurrently"
    write(project / "CLAUDE.md", f"- {rule}\n" if loaded else "- Something else\n")
    write(project / ".errata/rules/index.md", f"---\nalways: true\nsource: CLAUDE.md\n---\n{rule}\n")
    told = agent.prompt("create postgres indexes").context + agent.prompt("the postgres indexes").context
    assert ("[index]" in told) is not loaded
    given = {"file_path": "a.sql", "content": "-- postgres\nCREATE INDEX a ON b (c);"}
    assert ("[index]" in agent.hook("PostToolUse", tool_name="Write", tool_input=given).context) is loaded


@pytest.mark.parametrize(("entry", "again"), [("user", True), ("assistant", False)])
def test_what_came_with_a_prompt_that_was_taken_back_comes_again(agent, project, tmp_path, entry, again):
    write(project / ".errata/rules/pnpm.md", RULE)
    write(project / ".errata/rules/tone.md", "---\nalways: true\n---\nNo exclamation marks.\n")
    transcript = tmp_path / "transcript.jsonl"
    first = agent.prompt(REQUEST, transcript_path=str(transcript))
    assert "[tone]" in first.context and "One lock file" in first.context
    write(transcript, f'{{"type":"user"}}\n{{"type":"{entry}"}}\n')
    assert agent.prompt(REQUEST, transcript_path=str(transcript)) == (first if again else {})
