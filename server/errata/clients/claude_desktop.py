"""Claude Desktop."""

from pathlib import Path

from errata.clients.client import Client
from errata.clients.install.machine import Machine


class ClaudeDesktop(Client):
    name = "claude-desktop"
    title = "Claude Desktop"
    mcp_names = ("claude-ai",)
    next_step = "Quit Claude Desktop, and start it again."

    def settings_file(self, machine: Machine) -> Path:
        folder = machine.config / "Claude"
        if machine.platform == "darwin":
            folder = machine.home / "Library/Application Support/Claude"
        elif machine.platform == "win32":
            # The packaged (MSIX) app has its own copy of the roaming folder, which hides the documented one.
            packages = machine.folder("LOCALAPPDATA", "AppData/Local") / "Packages"
            folder = min(packages.glob("Claude_*/LocalCache/Roaming/Claude"), default=folder)
        return folder / "claude_desktop_config.json"
