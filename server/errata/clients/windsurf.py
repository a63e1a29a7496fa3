"""Windsurf, which is now Devin Desktop."""

from pathlib import Path

from errata.clients.client import Client
from errata.clients.install.machine import Machine


class Windsurf(Client):
    name = "windsurf"
    title = "Windsurf"
    mcp_names = ("windsurf",)
    next_step = "Refresh the MCP servers in Windsurf, or restart it."

    def settings_file(self, machine: Machine) -> Path:
        """The file moved with the new name."""
        renamed = machine.config / "devin"
        return (renamed if renamed.is_dir() else machine.home / ".codeium/windsurf") / "mcp_config.json"
