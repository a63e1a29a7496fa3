"""A hook event in Errata's terms, into which each client translates its own.

The names of events, of tools and of their arguments are those that most clients have in common:

| Tool | Arguments |
|---|---|
| `Bash`, `PowerShell` | `command` |
| `Write` | `file_path`, `content` |
| `Edit` | `file_path`, `old_string`, `new_string`, `replace_all` |
| `apply_patch` | `command`, which holds the patch |
| `Read` | `file_path` |
| `mcp__SERVER__TOOL`, and any other | Its own |
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

_OWN_TOOL = re.compile(r"mcp__(?:plugin_errata_)?errata__(\w+)")
# A backslash and a whole pair are matched too, so that neither is taken for a part of something else.
_HALF_A_CHARACTER = re.compile(r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)")


@dataclass(frozen=True)
class Outcome:
    """What came of a tool call, as far as the client tells."""

    output: str = ""
    succeeded: bool | None = None
    """None if the client does not say, or the command is still running."""
    is_background: bool = False
    output_file: str = ""
    """Where the whole is, if the client has cut `output` short."""


@dataclass(frozen=True)
class Event:
    hook_event_name: str = ""
    session_id: str = ""
    agent_id: str = ""
    prompt_id: str = ""
    transcript_path: str = ""
    cwd: str = ""
    source: str = ""
    prompt: str = ""
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: dict[str, Any] = field(default_factory=dict)
    tool_response: str = ""
    """As the client sent it. Handlers read `outcome`."""
    tool_calls: list[Any] = field(default_factory=list)
    error: str = ""
    is_interrupt: bool = False
    last_assistant_message: str = ""
    stop_hook_active: bool = False
    session_crons: list[Any] = field(default_factory=list)
    client: str = ""
    """Set by the hooks that we write for a client other than Claude Code."""
    outcome: Outcome = Outcome()
    """Worked out by the client's module, after a tool call."""

    @classmethod
    def parse(cls, raw: Mapping[str, Any]) -> "Event":
        """Each field may be a JSON value or, as through an `mcp_tool` hook, its text."""
        blank = cls()
        return cls(**{name: shaped(raw.get(name), getattr(blank, name)) for name in SENT_FIELDS})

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


SENT_FIELDS = tuple(each.name for each in fields(Event) if each.name != "outcome")


def shaped(value: Any, empty: Any) -> Any:
    """The value as the type of `empty`. One of the wrong shape counts as missing."""
    if value is None or value == "":
        return empty
    if isinstance(empty, str):
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return text.encode(errors="replace").decode()
    if isinstance(value, str):
        try:
            value = json.loads(whole_characters(value))
        except (ValueError, RecursionError):
            return empty
    return value if isinstance(value, type(empty)) else empty


def whole_characters(json_text: str) -> str:
    """JavaScript can cut an emoji in two. The half, which UTF-8 cannot hold, becomes U+FFFD."""
    if "\\ud" not in json_text and "\\uD" not in json_text:
        return json_text
    return _HALF_A_CHARACTER.sub(lambda found: "\ufffd" if found[1] else found[0], json_text)
