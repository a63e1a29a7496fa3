"""What Errata needs to know about a program that runs an agent."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from errata.clients.event import Event, Outcome
from errata.clients.reply import Reply
from errata.clients.transcripts import Transcript
from errata.wording import unasked


class Client:
    """The defaults are Claude Code's hook protocol, which the others copy to varying degrees."""

    name: str
    """As in `errata install NAME`, and in an event's `client`."""
    can_ask = True
    """Whether a hook can have the user asked about a call."""
    can_approve = True
    """Whether a hook can spare the user a permission prompt."""
    has_slash_commands = False
    delegates_by_prompt = False
    """Whether a subagent's task arrives as a prompt, and so must not pass for the user's words."""
    instruction_files: tuple[str, ...] = ()
    """Globs of the files that it loads by itself; `A or B` is the first that exists."""
    transcripts: type[Transcript] | None = None
    """How its past conversations are found and read, if they can be."""

    def parse(self, raw: Mapping[str, Any]) -> Event:
        event = Event.parse(raw)
        if event.hook_event_name == "PostToolUseFailure":
            return replace(event, outcome=Outcome(event.error, succeeded=False))
        if event.hook_event_name == "PostToolUse":
            return replace(event, outcome=self.outcome(event))
        return event

    def outcome(self, event: Event) -> Outcome:
        """Of a call that the client reports as done."""
        return Outcome(event.tool_response)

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

    def command(self, name: str, program: str) -> str:
        """How the user runs what is both a slash command and a command of `program`."""
        return f"/errata:{name}" if self.has_slash_commands else f"`{program} {name}`"
