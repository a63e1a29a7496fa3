import pytest

from errata import Record
from tests.conftest import write

PLUGIN = "mcp__plugin_errata_errata__"
ERROR = "Exit code 1\nOperationalError: connection refused on port 5433"


def after(agent, tool, prefix=PLUGIN, **arguments):
    response = [{"type": "text", "text": agent.call(tool, **arguments)}]
    return agent.hook("PostToolUse", tool_name=prefix + tool, tool_input=arguments, tool_response=response)


@pytest.fixture
def briefed(agent, project):
    write(project / ".errata/rules/tone.md", "---\nalways: true\n---\n느낌표 금지 🕯️\n")
    assert "[tone] 느낌표 금지 🕯️" in agent.prompt("안녕").context
    return agent


@pytest.mark.parametrize(("source", "again"), [("compact", True), ("clear", True), ("resume", False)])
def test_standing_rules_come_again_when_the_context_was_reset(briefed, source, again):
    assert ("[tone]" in briefed.hook("SessionStart", source=source).context) is again
    assert briefed.prompt("ok") == {}


def test_a_subagent_has_its_own_briefing_and_deliveries(briefed, project):
    assert "[tone]" in briefed.hook("SubagentStart", agent_id="a").context
    write(project / ".errata/rules/sql.md", "---\npaths: '*.sql'\n---\nName every index.\n")
    read = {"tool_name": "Read", "tool_input": {"file_path": "a.sql"}}
    answers = [briefed.hook("PreToolUse", agent_id=who, **read) for who in ("", "a", "a", "")]
    assert ["[sql]" in answer.context for answer in answers] == [True, True, False, False]


def test_a_restarted_server_remembers_the_conversation(briefed, open_memory, connect):
    assert connect(open_memory()).prompt("ok") == {}


def test_a_relative_file_is_taken_from_the_events_folder(agent, project):
    write(project / ".errata/rules/sql.md", "---\npaths: db/migrations/*.sql\n---\nAdd a down step.\n")
    event = {"tool_name": "Write", "tool_input": {"file_path": "migrations/new.sql"}}
    assert agent.hook("PreToolUse", **event) == {}
    assert "[sql] Add a down step." in agent.hook("PreToolUse", cwd=str(project / "db"), **event).context


@pytest.mark.parametrize(
    ("kind", "error", "interrupted", "delivered"),
    [
        ("lesson", ERROR, False, True),
        ("lesson", ERROR, True, False),
        ("lesson", "Exit code 2\nSyntaxError: unexpected indent in line 4", False, False),
        ("context", ERROR, False, False),
    ],
)
def test_a_failure_brings_only_a_close_lesson(agent, memory, kind, error, interrupted, delivered):
    memory.save(Record(kind, "Start postgres first", text="OperationalError: connection refused, port 5433"))
    event = {"tool_name": "Bash", "tool_input": {"command": "make"}, "is_interrupt": interrupted}
    answer = agent.hook("PostToolUseFailure", error=error, **event)
    assert ("Start postgres first" in answer.context) is delivered
    assert agent.hook("PostToolUseFailure", error=error, **event) == {}


def test_a_failed_call_is_matched_by_its_korean_arguments(agent, memory):
    memory.save(Record("lesson", "배송비 정산표 조회 권한부터 확인"))
    event = {"tool_name": "Query", "tool_input": {"q": "배송비 정산표 조회"}, "error": "403"}
    assert "권한부터" in agent.hook("PostToolUseFailure", **event).context


def test_a_save_shows_one_line_with_its_undo_and_is_not_sent_back(briefed, memory):
    notice = after(briefed, "add_rule", title="Use pnpm workspaces").notice
    id = memory.search("pnpm")[0].id
    assert notice == f"Errata saved [{id}] Use pnpm workspaces (undo: /errata:forget {id})"
    assert briefed.prompt("set up pnpm workspaces") == {}
    notice = after(briefed, "revise", id=id, changes={"why": "One lock file"}).notice
    assert (
        notice == f"Errata updated [{id}] Use pnpm workspaces (undo: {memory.settings.command} restore {id})"
    )


def test_without_the_plugin_the_undo_is_a_shell_command(agent, memory):
    notice = after(agent, "add_rule", prefix="mcp__errata__", title="Use pnpm").notice
    assert f"(undo: {memory.settings.command} forget r-" in notice


def test_a_call_that_saved_nothing_shows_nothing(agent):
    agent.call("add_rule", title="Word the draft toast as Draft: saved.")
    agent.call("add_rule", title="Word the draft toast")
    assert after(agent, "add_rule", title="Word the draft toast") == {}
    assert after(agent, "search", keyword="toast") == {}
