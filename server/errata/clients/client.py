"""What Errata needs to know about a program that runs an agent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from errata.clients import messages
from errata.clients.event import Event, Outcome
from errata.clients.install.machine import Machine
from errata.clients.install.settings_file import SettingsFile
from errata.clients.reply import Reply
from errata.clients.transcripts import Transcript
from errata.session.conversation import Conversation
from errata.wording import unasked


@dataclass(frozen=True)
class HookSettings:
    """What a client's settings need, to send us its events."""

    file: Path
    entries: Mapping[str, Mapping[str, Any]]
    """For the list of each event under `hooks`: a hook, or a group that has one under `hooks`."""
    header: Mapping[str, Any] = field(default_factory=dict)
    """Other keys that the file must have."""
    is_own_file: bool = False
    """Whether the file is there for Errata alone."""


class Client:
    """The defaults are those of any MCP client, and Claude Code's hook protocol, which most others copy."""

    name = ""
    """As in `errata install NAME`, and in an event's `client`."""
    title = "your client"
    mcp_names: tuple[str, ...] = ()
    """How the name begins, in lower case, that it gives to an MCP server."""
    calls_hook_tool = False
    """Whether its hooks call the server's tool `hook`."""
    can_ask = True
    """Whether a hook can have the user asked about a call."""
    can_approve = True
    """Whether a hook can spare the user a permission prompt."""
    has_slash_commands = False
    delegates_by_prompt = False
    """Whether a subagent's task arrives as a prompt, and so must not pass for the user's words."""
    reports_failed_commands = False
    """Whether a command that fails has an event of its own."""
    instruction_files: tuple[str, ...] = ()
    """Globs of the files that it loads by itself; `A or B` is the first that exists."""
    transcripts: type[Transcript] | None = None
    """How its past conversations are found and read, if they can be."""

    has_plugin = False
    """Whether a plugin takes the place of `errata install`."""
    servers_key = "mcpServers"
    server_defaults: Mapping[str, Any] = {}
    """More keys of the server's entry, which the user may change."""
    workspace = ""
    """The placeholder for the open project."""
    starts_in_project = False
    next_step = ""

    def settings_file(self, machine: Machine) -> Path:
        """Where it lists its MCP servers."""
        return Path("mcp.json")

    def hook_settings(self, machine: Machine) -> HookSettings | None:
        return None

    def obstacles(self, settings: SettingsFile) -> Iterator[str]:
        """A sentence for each value in its settings file that keeps the server or the hooks from running."""
        return iter(())

    def parse(self, raw: Mapping[str, Any]) -> Event:
        event = Event.parse(self.translate(raw))
        if event.hook_event_name == "PostToolUseFailure":
            return replace(event, outcome=Outcome(event.error, succeeded=False))
        if event.hook_event_name != "PostToolUse":
            return event
        outcome = self.outcome(event)
        if outcome.succeeded is False and not self.reports_failed_commands:
            event = replace(event, hook_event_name="PostToolUseFailure", error=outcome.output)
        return replace(event, outcome=outcome)

    def translate(self, raw: Mapping[str, Any]) -> Mapping[str, Any]:
        """The fields of one of its events, under the names of `Event`. It never raises."""
        return raw

    def outcome(self, event: Event) -> Outcome:
        """Of a call that the client reports as done."""
        return Outcome(event.tool_response)

    def complete_event(self, event: Event, conversation: Conversation) -> Event:
        """The event, with what only the earlier ones can tell."""
        return event

    def fit_reply(self, event: Event, reply: Reply, conversation: Conversation) -> None:
        """Move what the client would drop to where it arrives."""

    def render(self, event: Event, reply: Reply) -> dict[str, Any]:
        specific: dict[str, Any] = {}
        if reply.permission:
            specific["permissionDecision"] = reply.permission
            specific["permissionDecisionReason"] = reply.reason
        if reply.context:
            specific["additionalContext"] = unasked.framed(reply.context)
        answer: dict[str, Any] = {}
        if reply.notices:
            answer["systemMessage"] = "\n".join(reply.notices)
        if reply.send_back:
            answer |= {"decision": "block", "reason": reply.send_back}
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": event.hook_event_name, **specific}
        return answer

    @property
    def allow_command(self) -> str:
        """What the user types to the agent, before a rule's id, to lift its checks."""
        return "/errata:allow" if self.has_slash_commands else "errata:allow"

    def slash_command(self, text: str) -> tuple[str, str]:
        """The command's name and the rest. In some clients, ours is typed without a slash."""
        if text.startswith(self.allow_command):
            text = f"/{text.removeprefix('/')}"
        return messages.slash_command(text)

    def rules_to_lift(self, text: str) -> list[str] | None:
        """The words after the allow command; None if the text is no such command."""
        command, rest = self.slash_command(text)
        return rest.replace(",", " ").split() if command in ("errata:allow", "allow") else None

    def command(self, name: str, program: str) -> str:
        """How the user runs what is both a slash command and a command of `program`."""
        return f"/errata:{name}" if self.has_slash_commands else f"`{program} {name}`"
