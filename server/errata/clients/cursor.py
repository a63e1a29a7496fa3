"""Cursor, the editor and its command line."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from errata.clients.client import HookSettings
from errata.clients.command_hooks import HOOK_SECONDS, CommandHookClient, KnownTool
from errata.clients.event import Event, Outcome, shaped
from errata.clients.install import launch
from errata.clients.install.machine import Machine
from errata.clients.reply import Reply
from errata.records.masking import mask
from errata.session.conversation import Conversation
from errata.session.state import State
from errata.wording import unasked, verdicts

_EVENTS = {
    "sessionStart": "SessionStart",
    "preCompact": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "beforeShellExecution": "PreToolUse",
    "beforeMCPExecution": "PreToolUse",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "afterAgentResponse": "AgentResponse",
    "stop": "Stop",
}
# Only at these can the user be asked, and only the second names a call's server. `preToolUse` has the rest.
_WITH_QUESTIONS = ("beforeShellExecution", "beforeMCPExecution")
_FILE_TOOLS = "Read|Write|StrReplace|Edit|Delete"
# The arguments of the file tools are not documented, so both of the usual spellings are read.
_FILE_ARGUMENTS = {"path": "file_path", "contents": "content"}
_SHELL = "PowerShell" if os.name == "nt" else "Bash"
_LONGEST_REPLY = 20_000


@dataclass
class CursorReplies(State):
    latest_reply: str = ""
    """It comes in an event of its own, and is kept until the turn ends."""


class Cursor(CommandHookClient):
    name = "cursor"
    title = "Cursor"
    mcp_names = ("cursor",)
    # Its documentation does not say what an approval overrides.
    can_approve = False
    can_notify = False
    instruction_files = ("AGENTS.md", "**/AGENTS.md", ".cursorrules", "**/.cursor/rules/**")
    server_defaults: Mapping[str, Any] = {"type": "stdio"}
    workspace = "${workspaceFolder}"
    next_step = "Restart Cursor."

    def settings_file(self, machine: Machine) -> Path:
        return machine.home / ".cursor/mcp.json"

    def hook_settings(self, machine: Machine) -> HookSettings:
        hook = {"command": launch.hook_command(self.name, machine), "timeout": HOOK_SECONDS}
        entries = dict.fromkeys(_EVENTS, hook) | {"preToolUse": hook | {"matcher": _FILE_TOOLS}}
        return HookSettings(machine.home / ".cursor/hooks.json", entries, {"version": 1})

    def translate(self, raw: Mapping[str, Any]) -> Mapping[str, Any]:
        theirs = shaped(raw.get("hook_event_name"), "")
        name = _EVENTS.get(theirs, "")
        if raw.get("status", "completed") != "completed" or raw.get("failure_type") == "permission_denied":
            name = ""
        return {
            "hook_event_name": name,
            # Several of its events are one of ours, and differ in what the reply can do.
            "source": "compact" if theirs == "preCompact" else theirs,
            "session_id": raw.get("conversation_id") or raw.get("session_id"),
            "cwd": _folder(raw),
            "prompt": raw.get("prompt"),
            "tool_response": raw.get("tool_output"),
            "error": raw.get("error_message"),
            "is_interrupt": raw.get("is_interrupt"),
            "last_assistant_message": raw.get("text"),
            "stop_hook_active": bool(raw.get("loop_count")),
            **_call(theirs, raw),
        }

    def outcome(self, event: Event) -> Outcome:
        if event.tool_name != _SHELL:
            return Outcome(event.tool_response, succeeded=True)
        result = shaped(event.tool_response, {})
        streams = (shaped(result.get(name), "") for name in ("output", "stdout", "stderr"))
        output, status = "\n".join(filter(None, streams)), result.get("exitCode")
        return Outcome(output if result else event.tool_response, None if status is None else status == 0)

    def complete_event(self, event: Event, conversation: Conversation) -> Event:
        state = conversation.own(CursorReplies)
        if event.hook_event_name == "AgentResponse":
            state.latest_reply = mask(event.last_assistant_message[:_LONGEST_REPLY])
        elif event.hook_event_name in ("Stop", "UserPromptSubmit"):
            event = replace(event, last_assistant_message=state.latest_reply)
            state.latest_reply = ""
        return super().complete_event(event, conversation)

    def takes_context(self, event: Event) -> bool:
        return event.source in ("sessionStart", "postToolUse", "postToolUseFailure") and bool(
            event.hook_event_name
        )

    def fit_reply(self, event: Event, reply: Reply, conversation: Conversation) -> None:
        if reply.permission == "ask" and event.source not in _WITH_QUESTIONS:
            reply.permission, reply.reason = "deny", verdicts.cannot_ask(reply.reason, self.allow_command)
        super().fit_reply(event, reply, conversation)

    def render(self, event: Event, reply: Reply) -> dict[str, Any]:
        answer: dict[str, Any] = {}
        if reply.permission:
            for_user = "\n".join(reply.notices) if reply.permission == "deny" else ""
            answer["permission"] = reply.permission
            answer["agent_message"], answer["user_message"] = reply.reason, for_user or reply.reason
        if event.source == "beforeSubmitPrompt":
            answer["continue"] = True
        if reply.send_back:
            answer["followup_message"] = reply.send_back
        if reply.context:
            answer["additional_context"] = unasked.framed(reply.context)
        return answer


def _folder(raw: Mapping[str, Any]) -> str:
    """The command's, else the event's, else the workspace's."""
    roots = shaped(raw.get("workspace_roots"), []) or [""]
    inner = shaped(raw.get("tool_input"), {}).get("working_directory")
    folders = [shaped(folder, "") for folder in (roots[0], raw.get("cwd"), inner) if folder]
    # On Windows, a root is spelled as in a URL: `/c:/shop`.
    return os.path.join(*(re.sub(r"^/(?=[A-Za-z]:)", "", folder) for folder in folders)) if folders else ""


def _call(event: str, raw: Mapping[str, Any]) -> dict[str, Any]:
    name, given = shaped(raw.get("tool_name"), ""), shaped(raw.get("tool_input"), {})
    if event == "beforeShellExecution" or name == "Shell":
        return KnownTool(_SHELL).call({"command": (given or raw).get("command")})
    if event == "beforeMCPExecution" or name.startswith("MCP:"):
        server = raw.get("mcp_server_name") or "unknown"
        return KnownTool(f"mcp__{server}__{name.removeprefix('MCP:')}").call(given)
    if name not in _FILE_TOOLS.split("|"):
        return KnownTool(name).call(given)
    call = KnownTool(name, _FILE_ARGUMENTS).call(given)
    if name == "Delete":
        return KnownTool("apply_patch").call(
            {"command": f"*** Delete File: {call['tool_input'].get('file_path')}"}
        )
    if name != "Read":
        call["tool_name"] = "Write" if "content" in call["tool_input"] else "Edit"
    return call
