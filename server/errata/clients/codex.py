"""OpenAI's Codex."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from errata.clients.client import Client, HookSettings
from errata.clients.event import Event, Outcome, shaped
from errata.clients.install.machine import Machine
from errata.clients.live_transcript import last_line_with, tail_with
from errata.clients.reply import Reply

# A placeholder for a field that the event lacks fails the whole hook.
_FIELDS = {
    "SessionStart": ("source",),
    "SubagentStart": (),
    "UserPromptSubmit": ("prompt",),
    "PreToolUse": ("tool_name", "tool_input", "tool_use_id"),
    "PostToolUse": ("tool_name", "tool_input", "tool_use_id", "tool_response", "transcript_path"),
    "Stop": ("last_assistant_message", "stop_hook_active"),
}
_BRIEFING = ("SessionStart", "SubagentStart", "UserPromptSubmit")
# Codex counts four bytes as a token, and by default cuts at 2,500: a third of a full briefing in Korean.
_MOST_TOKENS = 10_000
_SECONDS_TO_WRITE = 0.25


class Codex(Client):
    name = "codex"
    title = "Codex"
    mcp_names = ("codex",)
    calls_hook_tool = True
    # It takes any decision but a denial for a failed hook.
    can_ask = False
    can_approve = False
    delegates_by_prompt = True
    instruction_files = ("AGENTS.override.md or AGENTS.md", "~/.codex/AGENTS.md", "**/AGENTS.md")
    servers_key = "mcp_servers"
    server_defaults: Mapping[str, Any] = {"startup_timeout_sec": 30}
    starts_in_project = True
    next_step = "Start Codex, and trust Errata's hooks under /hooks: it skips them until you do."

    def settings_file(self, machine: Machine) -> Path:
        return machine.folder("CODEX_HOME", ".codex") / "config.toml"

    def hook_settings(self, machine: Machine) -> HookSettings:
        entries = {}
        for event, fields in _FIELDS.items():
            given = {name: f"${{{name}}}" for name in ("hook_event_name", "session_id", "cwd", *fields)}
            # Only a subagent's events have an `agent_id`, but each agent has a transcript of its own.
            given |= {"agent_id": "${transcript_path}", "client": self.name}
            hook = {"type": "mcp_tool", "server": "errata", "tool": "hook", "timeout": 20, "input": given}
            if event in _BRIEFING:
                hook["additionalContextLimit"] = _MOST_TOKENS
            entries[event] = {"hooks": [hook]}
        return HookSettings(self.settings_file(machine).with_name("hooks.json"), entries)

    def outcome(self, event: Event) -> Outcome:
        """A hook is given no exit status, but the transcript has it."""
        if event.tool_name != "Bash":
            return Outcome(event.tool_response, succeeded=True)
        marker = f'"id":"{event.tool_use_id}"'.encode()
        tail = tail_with(marker, event.transcript_path, _SECONDS_TO_WRITE)
        payload = shaped(last_line_with(marker, tail).get("payload"), {})
        status = shaped(payload.get("item"), {}).get("exit_code")
        return Outcome(event.tool_response, None if status is None else status == 0)

    def render(self, event: Event, reply: Reply) -> dict[str, Any]:
        if event.hook_event_name == "PostToolUseFailure":
            event = replace(event, hook_event_name="PostToolUse")
        return super().render(event, reply)
