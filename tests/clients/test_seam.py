"""A client is one module and one line in the registry."""

import ast
from pathlib import Path

import pytest

import errata
from errata.clients.registry import CLIENTS

PACKAGE = Path(errata.__file__).parent
MODULES = {type(client).__module__ for client in CLIENTS.values()}


def other_modules():
    for file in PACKAGE.rglob("*.py"):
        name = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        if name not in {*MODULES, "errata.clients.registry"}:
            yield name, ast.parse(file.read_bytes())


def compared_texts(tree):
    """Those that something is compared with, matched against or looked up by."""
    for node in ast.walk(tree):
        is_lookup = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "client_named"
        if is_lookup or isinstance(node, ast.Compare | ast.MatchValue | ast.Subscript):
            yield from (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))


def test_no_clients_name_is_tested_for_outside_its_module():
    names = {*CLIENTS, *(client.title for client in CLIENTS.values())}
    # `cursor` is also a format of import and export.
    formats = ("errata.exchange", "errata.cli.export")
    found = [
        (module, text)
        for module, tree in other_modules()
        for text in compared_texts(tree)
        if text in names and not (text == "cursor" and module.startswith(formats))
    ]
    assert found == []


def test_only_the_registry_imports_a_clients_module():
    found = [
        module
        for module, tree in other_modules()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        and MODULES & {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    ]
    assert found == []


@pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)
@pytest.mark.parametrize(
    "value", [None, 7, "", "{", [], [7], {}, {"path": [], "error": 7, "llmContent": [7]}]
)
def test_no_field_of_the_wrong_shape_makes_a_client_raise(client, value):
    names = ["cwd", "prompt", "tool_name", "tool_input", "tool_response", "tool_output", "toolArgs"]
    names += ["toolResult", "mcp_context", "workspace_roots", "hook_event_name", "status", "parentAgentId"]
    tools = (
        "run_shell_command",
        "mcp_a_b",
        "bash",
        "Bash",
        "Shell",
        "Delete",
        "apply_patch",
        "str_replace_editor",
    )
    for event in ("AfterTool", "postToolUse", "PostToolUse"):
        for tool in tools:
            for name in names:
                raw = {"hook_event_name": event, "tool_name": tool, "toolResult": {}, name: value}
                assert isinstance(client.parse(raw).tool_input, dict)
