"""The clients that `errata install` knows, and where each keeps its settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Machine:
    platform: str
    home: Path
    env: Mapping[str, str]

    def folder(self, variable: str, default: str) -> Path:
        return Path(self.env.get(variable) or self.home / default).expanduser()

    @property
    def config(self) -> Path:
        if self.platform == "win32":
            return self.folder("APPDATA", "AppData/Roaming")
        return self.folder("XDG_CONFIG_HOME", ".config")


@dataclass(frozen=True)
class Client:
    name: str
    file: Callable[[Machine], Path]
    next_step: str = ""
    servers: str = "mcpServers"
    """The key under which the file lists them."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """More keys of the server's entry, which the user may change."""
    workspace: str = ""
    """The placeholder for the open project."""
    starts_in_project: bool = False
    has_hooks: bool = False


def _claude_desktop_file(machine: Machine) -> Path:
    folder = machine.config / "Claude"
    if machine.platform == "darwin":
        folder = machine.home / "Library/Application Support/Claude"
    elif machine.platform == "win32":
        # The packaged (MSIX) app has its own copy of the roaming folder, which hides the documented one.
        packages = machine.folder("LOCALAPPDATA", "AppData/Local") / "Packages"
        folder = min(packages.glob("Claude_*/LocalCache/Roaming/Claude"), default=folder)
    return folder / "claude_desktop_config.json"


def _windsurf_file(machine: Machine) -> Path:
    """The file moved when Windsurf became Devin Desktop."""
    renamed = machine.config / "devin"
    return (renamed if renamed.is_dir() else machine.home / ".codeium/windsurf") / "mcp_config.json"


CLIENTS = {
    "cursor": Client(
        "Cursor",
        lambda machine: machine.home / ".cursor/mcp.json",
        "Restart Cursor.",
        defaults={"type": "stdio"},
        workspace="${workspaceFolder}",
    ),
    "codex": Client(
        "Codex",
        lambda machine: machine.folder("CODEX_HOME", ".codex") / "config.toml",
        "Start Codex, and trust Errata's hooks under /hooks: it skips them until you do.",
        servers="mcp_servers",
        defaults={"startup_timeout_sec": 30},
        starts_in_project=True,
        has_hooks=True,
    ),
    "windsurf": Client(
        "Windsurf",
        _windsurf_file,
        "Refresh the MCP servers in Windsurf, or restart it.",
    ),
    "claude-desktop": Client(
        "Claude Desktop", _claude_desktop_file, "Quit Claude Desktop, and start it again."
    ),
}
ANY_OTHER = Client("your client", lambda _: Path("mcp.json"))
