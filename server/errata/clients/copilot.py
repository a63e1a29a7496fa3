"""GitHub's Copilot CLI."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from errata.clients.client import HookSettings
from errata.clients.command_hooks import HOOK_SECONDS, CommandHookClient, KnownTool
from errata.clients.event import Event, Outcome, shaped
from errata.clients.install import launch
from errata.clients.install.machine import Machine
from errata.clients.live_transcript import last_line_with, tail_with
from errata.clients.reply import Reply
from errata.wording import unasked

_HOOKED = (
    "sessionStart",
    "preCompact",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "agentStop",
)
# An event does not say which it is. The first of these fields that it has tells.
_TELLING_FIELDS = {
    "tool_result": "PostToolUse",
    "error": "PostToolUseFailure",
    "tool_name": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "stop_reason": "Stop",
    "source": "SessionStart",
    "trigger": "SessionStart",
}
_FOR_A_SUBAGENT = {"UserPromptSubmit": "SubagentStart", "Stop": "SubagentStop"}
_FILE_ARGUMENTS = {
    "path": "file_path",
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
}
_TOOLS = {
    "bash": "Bash",
    "powershell": "PowerShell",
    "create": "Write",
    "edit": "Edit",
    "str_replace": "Edit",
    "insert": "Edit",
    "view": "Read",
    "grep": "Grep",
    "rg": "Grep",
}
# These type into a shell that is running, and name other keys in braces.
_TYPING = {"write_bash": "Bash", "write_powershell": "PowerShell"}
_KEY = re.compile(r"\{(?:up|down|left|right|backspace)\}")
_SECONDS_TO_WRITE = 1.0
_EXIT = re.compile(r"\n?<[^<>\n]*exit code (-?\d+)>\s*\Z")
_STILL_RUNNING = re.compile(r"<command [^<>\n]*(?:background|still running)")


class Copilot(CommandHookClient):
    name = "copilot"
    title = "Copilot CLI"
    mcp_names = ("copilot-cli", "github-copilot")
    can_notify = False
    instruction_files = ("AGENTS.md", ".github/copilot-instructions.md", ".github/instructions/**")
    server_defaults: Mapping[str, Any] = {"type": "local", "tools": ["*"]}
    starts_in_project = True
    next_step = "Start Copilot CLI again."

    def settings_file(self, machine: Machine) -> Path:
        return machine.folder("COPILOT_HOME", ".copilot") / "mcp-config.json"

    def hook_settings(self, machine: Machine) -> HookSettings:
        shell = "powershell" if machine.platform == "win32" else "bash"
        hook = {"type": "command", shell: launch.hook_command(self.name, machine), "timeoutSec": HOOK_SECONDS}
        file = self.settings_file(machine).parent / "hooks/errata.json"
        return HookSettings(file, dict.fromkeys(_HOOKED, hook), {"version": 1}, is_own_file=True)

    def translate(self, raw: Mapping[str, Any]) -> Mapping[str, Any]:
        """Hooks that are set up under Claude Code's names for the events get snake case, and are read too."""
        fields = _in_snake_case(raw)
        name = next((name for field, name in _TELLING_FIELDS.items() if field in fields), "")
        if parent := fields.get("parent_agent_id"):
            fields["session_id"] = parent
            name = _FOR_A_SUBAGENT.get(name, name)
        if "trigger" in fields:
            fields["source"] = "compact"
        if name == "Stop":
            fields["last_assistant_message"] = _last_reply(fields)
        result = _in_snake_case(shaped(fields.get("tool_result"), {}))
        fields |= {"hook_event_name": name, "tool_response": result.get("text_result_for_llm")}
        return fields | _call(
            shaped(fields.get("tool_name"), ""), fields.get("tool_args", fields.get("tool_input"))
        )

    def outcome(self, event: Event) -> Outcome:
        text = event.tool_response
        if event.tool_name not in ("Bash", "PowerShell"):
            return Outcome(text, succeeded=True)
        if status := _EXIT.search(text):
            return Outcome(text[: status.start()], succeeded=status[1] == "0")
        return Outcome(text, is_background=bool(_STILL_RUNNING.search(text)))

    def takes_context(self, event: Event) -> bool:
        return event.hook_event_name not in ("", "Stop", "SubagentStop") and event.source != "compact"

    def render(self, event: Event, reply: Reply) -> dict[str, Any]:
        answer: dict[str, Any] = {}
        if reply.permission:
            answer |= {"permissionDecision": reply.permission, "permissionDecisionReason": reply.reason}
        if reply.send_back:
            answer |= {"decision": "block", "reason": reply.send_back}
        if reply.context:
            answer["additionalContext"] = unasked.framed(reply.context)
        return answer


def _in_snake_case(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {re.sub("(?=[A-Z])", "_", key).lower(): value for key, value in fields.items()}


def _last_reply(stop: Mapping[str, Any]) -> object:
    """The event does not have it. The transcript does, by the time that it shows the event."""
    marker = f'"timestamp":{stop.get("timestamp")}'.encode(errors="replace")
    tail = tail_with(marker, shaped(stop.get("transcript_path"), ""), _SECONDS_TO_WRITE)
    return shaped(last_line_with(b'{"type":"assistant.message",', tail).get("data"), {}).get("content")


def _call(name: str, arguments: object) -> dict[str, Any]:
    given = shaped(arguments, {})
    patch = shaped(given.get("input") if given else arguments, "")
    if name in ("apply_patch", "Edit") and patch.lstrip().startswith("*** "):
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    if name in _TYPING:
        typed = _KEY.sub("", shaped(given.get("input"), "")).replace("{enter}", "\n")
        return KnownTool(_TYPING[name]).call({"command": typed})
    if name == "str_replace_editor":
        name = shaped(given.get("command"), "")
        given = {key: value for key, value in given.items() if key != "command"}
    if name == "insert":
        # It adds whole lines, which must not run into the file's first.
        given = given | {"new_str": shaped(given.get("new_str"), "").removesuffix("\n") + "\n"}
    server, _, tool = name.rpartition("-")
    if server:
        return KnownTool(f"mcp__{server}__{tool}").call(given)
    name = _TOOLS.get(name, name)
    return KnownTool(name, _FILE_ARGUMENTS if name in ("Write", "Edit", "Read") else {}).call(given)
