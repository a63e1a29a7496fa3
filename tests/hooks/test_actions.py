"""The records that come after a write or a command."""

import re

import pytest

from errata import Record
from errata.search.texts import gist_of_work
from tests.conftest import write

SQL = "CREATE INDEX parcels_carrier ON parcels (carrier_id);"
RULE = "# Create each index concurrently\n## Bad example\nCREATE INDEX orders_day ON orders (day);\n"


def after(agent, tool, response="", **tool_input):
    return agent.hook("PostToolUse", tool_name=tool, tool_input=tool_input, tool_response=response)


def labels(answer):
    return re.findall(r"(?m)^\[(.+?)\]", answer.context)


@pytest.fixture
def rule(agent, project):
    file = write(project / ".errata/rules/index.md", RULE)
    assert "[index]" in agent.prompt("the carrier page is slow").context
    return file


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Write", {"file_path": "db/1.sql", "content": SQL}),
        ("Write", {"file_path": "db/1.sql", "content": SQL + "\n" * 5_000_000}),
        ("Edit", {"file_path": "db/1.sql", "old_string": "BEGIN;", "new_string": f"BEGIN;\n{SQL}"}),
        ("MultiEdit", {"file_path": "db/1.sql", "edits": [7, {"old_string": "", "new_string": SQL}]}),
        ("NotebookEdit", {"notebook_path": "a.ipynb", "new_source": SQL}),
        ("apply_patch", {"command": f"*** Begin Patch\n*** Add File: db/1.sql\n+{SQL}\n*** End Patch"}),
        ("Bash", {"command": f"ls && psql -c '{SQL}'"}),
        ("Bash", {"command": f"cat > db/1.sql <<EOF\n{SQL}\nEOF"}),
    ],
    ids=["write", "huge", "edit", "edits", "cell", "patch", "command", "heredoc"],
)
def test_a_record_comes_once_with_the_result_though_it_was_briefed(agent, rule, tool, given):
    assert after(agent, tool, **given).context.splitlines()[1:3] == [
        "Check what you just did against these earlier corrections, and mend it if it breaks one:",
        "[index] Create each index concurrently",
    ]
    assert after(agent, tool, **given) == {}


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Read", {"file_path": "create-index-concurrently.sql"}),
        ("Bash", {"command": f"cd db && grep -r '{SQL}' . 2>/dev/null | head"}),
        ("Bash", {"command": f"rtk git -C db log -S '{SQL}'"}),
        ("Edit", {"file_path": "db/1.sql", "old_string": SQL, "new_string": f"{SQL}\nCOMMIT;"}),
        ("Write", {"file_path": "../elsewhere.sql", "content": SQL}),
        ("Write", {"file_path": ".errata/rules/new.md", "content": SQL}),
        ("Write", {"file_path": "a\0.sql", "content": SQL}),
        ("Write", {"file_path": "README.md", "content": "A shop for candles."}),
    ],
)
def test_looking_and_unrelated_work_bring_nothing(agent, rule, tool, given):
    assert after(agent, tool, **given) == {}


@pytest.mark.parametrize("header", ["paths: '*.py'", "status: archived"])
def test_a_record_for_other_files_or_an_archived_one_stays_away(agent, rule, header):
    write(rule, f"---\n{header}\n---\n{RULE}")
    assert after(agent, "Write", file_path="db/1.sql", content=SQL) == {}


def test_the_request_decides_between_records_and_outlasts_a_go_ahead(agent, memory):
    ids = {
        topic: memory.save(Record("rule", f"Cache lookups for {topic}", why="redis client expiry")).record.id
        for topic in ("avatars", "invoices", "tariffs")
    }
    agent.prompt("why do the tariffs take such a long time to show up on the checkout page for guests abroad")
    agent.prompt("ok, go ahead")
    answer = after(agent, "Write", file_path="a.py", content="redis client expiry")
    assert labels(answer)[0] == ids["tariffs"]


def test_an_action_gets_two_and_a_turn_four(agent, project):
    topics = ["quartz heron flute", "velvet anchor drum", "maple lantern harp"]
    for topic in topics:
        for number in range(3):
            write(project / f".errata/rules/{topic[0]}{number}.md", f"{topic} {number}")
    agent.prompt("hello")
    counts = [len(labels(after(agent, "Bash", command=f"make {topic}"))) for topic in topics]
    assert counts == [2, 2, 0]
    agent.prompt("go on")
    assert len(labels(after(agent, "Bash", command=f"make {topics[2]}"))) == 2


@pytest.mark.parametrize(
    ("command", "output", "comes"),
    [
        ("pytest | tail -3", "OperationalError: connection refused on port 5433", True),
        ("pytest | tail -3", "connection on port 5433 is up\n12 passed, 0 failed", False),
        ("cat notes.txt", "OperationalError: connection refused on port 5433", False),
    ],
)
def test_a_failure_that_only_the_output_shows_brings_its_lesson(agent, memory, command, output, comes):
    memory.save(
        Record("lesson", "Start postgres first", text="OperationalError: connection refused, port 5433")
    )
    answer = after(agent, "Bash", {"stdout": output}, command=command)
    assert ("was seen before" in answer.context) is comes


def test_the_model_reads_code_as_its_distinct_words():
    assert gist_of_work("parseHTTPDate(parse_date, 42) // 날짜 déjà") == "parse http date 날짜 deja"


@pytest.mark.parametrize(
    "command", ["grep -n total billing/a.py", "rtk read billing/a.py", "cat billing/*.py"]
)
def test_a_shell_command_that_prints_a_file_brings_its_records(project, agent, command):
    write(project / ".errata/rules/cents.md", "---\npaths: billing/**\n---\n# Keep money in cents\n")
    write(project / "billing/a.py", "total = 1\n")
    assert "[cents]" in agent.before("Bash", command=command).context


@pytest.mark.parametrize(("mode", "comes"), [("content", True), ("files_with_matches", False)])
def test_grep_brings_a_files_records_only_if_it_shows_the_lines(project, agent, mode, comes):
    write(project / ".errata/rules/cents.md", "---\npaths: billing/**\n---\n# Keep money in cents\n")
    file = write(project / "billing/a.py", "total = 1\n")
    answer = agent.before("Grep", pattern="total", path=str(file), output_mode=mode)
    assert ("[cents]" in answer.context) is comes
