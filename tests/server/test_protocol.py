import json
import subprocess
import sys

import anyio
import pytest
from mcp import Client
from mcp_types import Implementation

from errata.server.protocol import Server
from errata.tools import TOOLS
from tests.conftest import snapshot

READS = {
    "recall_corrections": {"task": "use pnpm"},
    "find_rules": {"query": "use pnpm"},
    "get_project_context": {},
    "list_memory": {},
    "search": {"keyword": "pnpm"},
    "stats": {},
}


@pytest.fixture
def visible(agent):
    return {tool.name: tool for tool in agent.tools() if tool.name != "hook"}


def keys(schema):
    """The schema's own keywords, at every depth; an argument may well be called `title`."""
    inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return set(schema).union(*map(keys, inner))


def test_the_definitions_that_the_model_sees_stay_within_their_budget(visible):
    dumped = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in visible.values()]
    assert len(json.dumps(dumped, separators=(",", ":"))) <= 13_500


def test_schemas_hold_no_generated_noise(visible):
    used = set().union(*(keys(tool.input_schema) for tool in visible.values()))
    assert used == {"type", "properties", "required", "description", "enum", "items"}


def test_descriptions_say_when_to_call_and_saving_tools_ask_for_placeholders(visible):
    assert all(tool.description.startswith("Call ") for tool in visible.values())
    asking = {name for name, tool in visible.items() if "placeholders" in tool.description}
    assert asking == {"record_decision", "add_rule", "log", "set_project_context"}


def test_four_tools_are_always_loaded_and_the_hook_is_hidden(agent):
    loaded = {"anthropic/alwaysLoad": True}
    assert {tool.name: tool.meta for tool in agent.tools() if tool.meta} == {
        **dict.fromkeys(("recall_corrections", "record_decision", "add_rule", "log"), loaded),
        "hook": {"ui": {"visibility": ["app"]}},
    }


def test_annotations_tell_reading_adding_and_changing_apart(visible):
    hints = {name: tool.annotations for name, tool in visible.items()}
    assert {name for name in hints if hints[name].read_only_hint} == set(READS)
    adding = {name for name in hints if hints[name].destructive_hint is False}
    assert adding == {"record_decision", "add_rule", "log"}
    assert {hint.open_world_hint for hint in hints.values()} == {False}


@pytest.mark.parametrize("tool", READS)
def test_a_read_only_tool_makes_no_folder_and_changes_no_record(agent, project, home, tool):
    agent.call(tool, **READS[tool])
    assert not (project / ".errata").exists() and not (home / ".errata").exists()
    agent.call("add_rule", rule="Use pnpm")
    before = snapshot(project)
    agent.call(tool, **READS[tool])
    assert snapshot(project) == before


def test_an_unknown_tool_is_answered_with_the_known_ones(agent):
    assert agent.refused("remember") == f"There is no such tool. Call one of: {', '.join(TOOLS)}."


def test_a_warning_is_told_once(agent, memory):
    memory.warnings.append("The index was rebuilt.")
    assert agent.call("search") == "No record matches.\nErrata: The index was rebuilt."
    assert agent.call("search") == "No record matches."


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    ("name", "is_listed"),
    [
        ("claude-code", True),
        ("codex-mcp-client", True),
        ("unheard-of", True),
        ("cursor-vscode", False),
        ("Windsurf", False),
        ("claude-ai", False),
        ("Visual Studio Code", False),
    ],
)
def test_the_hook_is_listed_only_where_it_may_be_needed_and_can_always_be_called(
    memory, name, is_listed, mode
):
    async def converse():
        async with Client(
            Server(memory), mode=mode, client_info=Implementation(name=name, version="1")
        ) as client:
            return (await client.list_tools()).tools, await client.call_tool(
                "hook", {"hook_event_name": "Stop"}
            )

    tools, answer = anyio.run(converse)
    assert ("hook" in [tool.name for tool in tools], answer.content[0].text) == (is_listed, "{}")


def test_half_an_emoji_is_replaced_and_the_request_is_answered(project):
    text = "Keep \U0001f56f, drop \ud83d and \udd6f, write \\ud83d"
    requests = [
        (
            "initialize",
            {
                "protocolVersion": "2025-11-25",
                "capabilities": {},
                "clientInfo": {"name": "a", "version": "1"},
            },
        ),
        ("tools/call", {"name": "add_rule", "arguments": {"rule": text}}),
        (
            "tools/call",
            {"name": "hook", "arguments": {"hook_event_name": "UserPromptSubmit", "prompt": text}},
        ),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-m", "errata", "serve"], **pipes) as server:
        for method, params in requests:
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            result = json.loads(server.stdout.readline())["result"]
    context = json.loads(result["content"][0]["text"])["hookSpecificOutput"]["additionalContext"]
    assert "Keep \U0001f56f, drop \ufffd and \ufffd, write \\ud83d" in context
