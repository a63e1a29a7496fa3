"""The clients that Errata knows."""

from errata.clients import claude_code, claude_desktop, codex, copilot, cursor, gemini, windsurf
from errata.clients.client import Client

DEFAULT = claude_code.ClaudeCode()
_ALL = (
    DEFAULT,
    cursor.Cursor(),
    codex.Codex(),
    gemini.Gemini(),
    copilot.Copilot(),
    windsurf.Windsurf(),
    claude_desktop.ClaudeDesktop(),
)
CLIENTS = {client.name: client for client in _ALL}
INSTALLABLE = {client.name: client for client in _ALL if not client.has_plugin}
# How the names begin of other MCP clients, none of which has a hook that calls a tool.
_OTHERS = ("visual studio code", "zed", "cline")


def client_named(name: object) -> Client:
    """An event that names no client that we know is read as Claude Code's."""
    return CLIENTS.get(str(name), DEFAULT)


def may_call_hook_tool(mcp_name: str) -> bool:
    """Of the client that introduces itself so. One that we do not know might."""
    name = mcp_name.lower()
    if name.startswith(_OTHERS):
        return False
    return all(client.calls_hook_tool for client in _ALL if name.startswith(client.mcp_names))
