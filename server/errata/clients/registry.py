"""The clients that Errata knows."""

from errata.clients.claude_code import ClaudeCode
from errata.clients.client import Client
from errata.clients.codex import Codex

DEFAULT = ClaudeCode()
CLIENTS = {client.name: client for client in (DEFAULT, Codex())}


def client_named(name: object) -> Client:
    """An event that names no client that we know is read as Claude Code's."""
    return CLIENTS.get(str(name), DEFAULT)
