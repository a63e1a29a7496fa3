"""A hook event, whether its fields arrive as JSON values or, as through `mcp_tool` hooks, as text."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

_OWN_TOOL = re.compile(r"mcp__(?:plugin_errata_)?errata__(\w+)")


@dataclass(frozen=True)
class Event:
    hook_event_name: str = ""
    session_id: str = ""
    agent_id: str = ""
    cwd: str = ""
    source: str = ""
    prompt: str = ""
    tool_name: str = ""
    tool_input: dict[str, Any] = field(default_factory=dict)
    tool_response: str = ""
    tool_calls: list[Any] = field(default_factory=list)
    error: str = ""
    is_interrupt: bool = False
    last_assistant_message: str = ""
    stop_hook_active: bool = False
    client: str = ""
    """Set by the hooks that we write for a client other than Claude Code."""

    @classmethod
    def parse(cls, raw: Mapping[str, Any]) -> "Event":
        """A field of the wrong shape counts as missing."""
        blank = cls()
        return cls(**{f.name: _shaped(raw.get(f.name), getattr(blank, f.name)) for f in fields(cls)})

    @property
    def own_tool(self) -> str:
        """The name of the tool, if it is one of Errata's."""
        found = _OWN_TOOL.fullmatch(self.tool_name)
        return found[1] if found else ""

    @property
    def through_plugin(self) -> bool:
        """Without the plugin, the user has no slash commands."""
        return self.tool_name.startswith("mcp__plugin_")

    @property
    def file(self) -> str:
        return self.input_text("file_path") or self.input_text("notebook_path")

    def input_text(self, name: str) -> str:
        value = self.tool_input.get(name)
        return value if isinstance(value, str) else ""


def _shaped(value: Any, empty: Any) -> Any:
    if value is None or value == "":
        return empty
    if isinstance(empty, str):
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return text.encode(errors="replace").decode()
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return empty
    return value if isinstance(value, type(empty)) else empty
