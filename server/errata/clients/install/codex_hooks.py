"""Codex's hooks.json, which sends its events to the running server."""

from typing import Any

from errata.clients.install.settings_file import SettingsFile

_TOOLS = "^(Bash|apply_patch|mcp__errata__.*)$"
# A placeholder for a field that the event lacks fails the whole hook.
_FIELDS = {
    "SessionStart": ("source",),
    "SubagentStart": (),
    "UserPromptSubmit": ("prompt",),
    "PreToolUse": ("tool_name", "tool_input"),
    "PostToolUse": ("tool_name", "tool_input", "tool_response"),
    "Stop": ("last_assistant_message", "stop_hook_active"),
}
_BRIEFING = ("SessionStart", "SubagentStart", "UserPromptSubmit")
# Codex counts four bytes as a token, and by default cuts at 2,500: a third of a full briefing in Korean.
_MOST_TOKENS = 10_000
_OURS = {"type": "mcp_tool", "server": "errata", "tool": "hook"}


def add(file: SettingsFile) -> None:
    """Last, or where ours already is: Codex remembers by position which hooks the user trusts."""
    for event, fields in _FIELDS.items():
        given = {name: f"${{{name}}}" for name in ("hook_event_name", "session_id", "cwd", *fields)}
        # Only a subagent's events have an `agent_id`, but each agent has a transcript of its own.
        given |= {"agent_id": "${transcript_path}", "client": "codex"}
        hook = {**_OURS, "timeout": 20, "input": given}
        if event in _BRIEFING:
            hook["additionalContextLimit"] = _MOST_TOKENS
        groups = file.get(("hooks", event), list)
        if places := _places(groups):
            group, index = places[0]
            file.put(("hooks", event, group, "hooks", index), hook)
        else:
            matcher = {"matcher": _TOOLS} if "tool_name" in fields else {}
            file.put(("hooks", event, len(groups)), {**matcher, "hooks": [hook]})


def remove(file: SettingsFile) -> None:
    for event in _FIELDS:
        for group, index in reversed(_places(file.get(("hooks", event), list))):
            groups = file.get(("hooks", event), list)
            if len(groups[group]["hooks"]) > 1:
                file.drop(("hooks", event, group, "hooks", index))
            else:
                file.drop(("hooks", event, group) if len(groups) > 1 else ("hooks", event))


def _places(groups: list[Any]) -> list[tuple[int, int]]:
    return [
        (number, index)
        for number, group in enumerate(groups)
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for index, hook in enumerate(group["hooks"])
        if isinstance(hook, dict) and _OURS.items() <= hook.items()
    ]
