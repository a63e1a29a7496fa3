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


def client_named(name: object) -> Client:
    """An event that names no client that we know is read as Claude Code's."""
    return CLIENTS.get(str(name), DEFAULT)


def may_call_hook_tool(mcp_name: str) -> bool:
    """Of the client that introduces itself so. One that we do not know might."""
    return all(client.calls_hook_tool for client in _ALL if mcp_name.lower().startswith(client.mcp_names))
