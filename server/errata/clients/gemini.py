"""Google's Gemini CLI."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from errata.clients.client import HookSettings
from errata.clients.command_hooks import HOOK_SECONDS, CommandHookClient, KnownTool
from errata.clients.event import Event, Outcome, shaped
from errata.clients.install import launch
from errata.clients.install.machine import Machine
from errata.clients.install.settings_file import SettingsFile
from errata.clients.reply import Reply
from errata.session.conversation import Conversation
from errata.session.state import State, checksum
from errata.wording import unasked

_EVENTS = {
    "SessionStart": "SessionStart",
    "PreCompress": "SessionStart",
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
_TOOLS = {
    "run_shell_command": KnownTool("PowerShell" if os.name == "nt" else "Bash"),
    "write_file": KnownTool("Write"),
    "replace": KnownTool("Edit", {"allow_multiple": "replace_all"}),
    "read_file": KnownTool("Read"),
}
# Without a terminal, what hooks said at the start is put before the first prompt.
_HOOK_CONTEXT = re.compile(r"(?s)\A(?:<hook_context>.*?</hook_context>\s*)+")
_UNTRUSTED = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_STATUS_LINES = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ")


@dataclass
class GeminiReplies(State):
    """After a send-back, the reply that we are given starts with the one that was sent back."""

    judged_length: int = 0
    judged_checksum: str = ""


class Gemini(CommandHookClient):
    name = "gemini"
    title = "Gemini CLI"
    mcp_names = ("gemini-cli",)
    # It documents no question, and takes an approval for no decision.
    can_ask = False
    can_approve = False
    instruction_files = ("GEMINI.md", "**/GEMINI.md", "~/.gemini/GEMINI.md")
    starts_in_project = True
    next_step = "Start Gemini CLI again. It uses servers and hooks only in folders that you trust."

    def settings_file(self, machine: Machine) -> Path:
        return machine.folder("GEMINI_CLI_HOME", "") / ".gemini/settings.json"

    def hook_settings(self, machine: Machine) -> HookSettings:
        command = launch.hook_command(self.name, machine)
        hook = {"name": "errata", "type": "command", "command": command, "timeout": HOOK_SECONDS * 1000}
        entries: dict[str, Any] = {event: {"hooks": [hook]} for event in _EVENTS}
        # The automatic one comes before every request, whether or not anything is compressed.
        entries["PreCompress"] = {"matcher": "manual", "hooks": [hook]}
        return HookSettings(self.settings_file(machine), entries)

    def obstacles(self, settings: SettingsFile) -> Iterator[str]:
        if settings.at(("hooksConfig", "enabled")) is False:
            yield "No check will run until you set `hooksConfig.enabled` to true."
        if "errata" in shaped(settings.at(("hooksConfig", "disabled")), []):
            yield "No check will run until you take `errata` out of `hooksConfig.disabled`."
        allowed = shaped(settings.at(("mcp", "allowed")), [])
        if allowed and "errata" not in allowed:
            yield "The server will not start until you add `errata` to `mcp.allowed`."
        if "errata" in shaped(settings.at(("mcp", "excluded")), []):
            yield "The server will not start until you take `errata` out of `mcp.excluded`."

    def translate(self, raw: Mapping[str, Any]) -> Mapping[str, Any]:
        name = shaped(raw.get("hook_event_name"), "")
        fields = {
            **raw,
            "hook_event_name": _EVENTS.get(name, ""),
            "source": "compact" if name == "PreCompress" else raw.get("source"),
            "prompt": _HOOK_CONTEXT.sub("", shaped(raw.get("prompt"), "")),
            "last_assistant_message": raw.get("prompt_response"),
        }
        fields |= _call(raw)
        response = shaped(raw.get("tool_response"), {})
        if error := shaped(response.get("error"), {}):
            fields |= {"hook_event_name": "PostToolUseFailure", "error": error.get("message")}
            response = {}
        return fields | {"tool_response": _text(response.get("llmContent"))}

    def outcome(self, event: Event) -> Outcome:
        text = event.tool_response
        if event.tool_name not in ("Bash", "PowerShell"):
            return Outcome(text, succeeded=True)
        if event.tool_input.get("is_background") or text.startswith("Command moved to background"):
            return Outcome(is_background=True)
        if text.startswith(("Command was cancelled", "Command was automatically cancelled")):
            return Outcome(text, succeeded=False)
        lines, succeeded = text.removeprefix("Output: ").split("\n"), True
        while lines and lines[-1].startswith(_STATUS_LINES):
            status = lines.pop()
            if status.startswith(("Exit Code: ", "Signal: ")) and not status.endswith((" 0", "(none)")):
                succeeded = False
        return Outcome("\n".join(lines), succeeded)

    def complete_event(self, event: Event, conversation: Conversation) -> Event:
        event = super().complete_event(event, conversation)
        if event.hook_event_name != "Stop":
            return event
        state, whole = conversation.own(GeminiReplies), event.last_assistant_message
        if event.stop_hook_active and checksum(whole[: state.judged_length]) == state.judged_checksum:
            event = replace(event, last_assistant_message=whole[state.judged_length :].strip() or whole)
        state.judged_length, state.judged_checksum = len(whole), checksum(whole)
        return event

    def takes_context(self, event: Event) -> bool:
        if event.hook_event_name == "SessionStart":
            return event.source != "compact"
        # The agent reads a tool's error alone, but the output of a command that failed with our context.
        return event.hook_event_name in ("UserPromptSubmit", "PostToolUse") or bool(event.tool_response)

    def render(self, event: Event, reply: Reply) -> dict[str, Any]:
        answer: dict[str, Any] = {}
        if reply.notices:
            answer["systemMessage"] = "\n".join(reply.notices)
        if reply.permission == "deny" or reply.send_back:
            answer |= {"decision": "deny", "reason": reply.send_back or reply.reason}
        if reply.context:
            answer["hookSpecificOutput"] = {"additionalContext": unasked.framed(reply.context)}
        return answer


def _call(raw: Mapping[str, Any]) -> dict[str, Any]:
    name, given = shaped(raw.get("tool_name"), ""), shaped(raw.get("tool_input"), {})
    if name.startswith("mcp_"):
        server, _, tool = name.removeprefix("mcp_").partition("_")
        about = shaped(raw.get("mcp_context"), {})
        return {"tool_name": f"mcp__{about.get('server_name', server)}__{about.get('tool_name', tool)}"}
    call = _TOOLS.get(name, KnownTool(name)).call(given)
    if name == "run_shell_command" and (folder := shaped(given.get("dir_path"), "")):
        call["cwd"] = os.path.normpath(os.path.join(shaped(raw.get("cwd"), ""), folder))
    return call


def _text(content: object) -> str:
    """A tool gives a text, or a list of parts."""
    if isinstance(content, list):
        return "\n".join(_text(part.get("text")) for part in content if isinstance(part, dict))
    return _UNTRUSTED.sub("", content) if isinstance(content, str) else ""
