"""What the clients have in common whose hooks are commands, and so run `relay.py`."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from errata.clients.client import Client
from errata.clients.event import Event
from errata.clients.reply import Reply
from errata.session.conversation import Conversation
from errata.session.state import State, checksum
from errata.wording import unasked

# For one hook. With no server, a cold start comes on top of the time that the answer may take.
HOOK_SECONDS = 30
_MOST_WAITING = 8


class KnownTool(NamedTuple):
    """One of a client's tools in our terms."""

    name: str
    renamed: Mapping[str, str] = {}
    """Our names for its arguments, where they differ."""

    def call(self, given: Mapping[str, Any]) -> dict[str, Any]:
        arguments = {self.renamed.get(key, key): value for key, value in given.items()}
        return {"tool_name": self.name, "tool_input": arguments}


@dataclass
class Carryover(State):
    waiting_context: dict[str, str] = field(default_factory=dict)
    """What the agent is told at the next event that allows it, by the time at which it arose."""
    expected_echo: str = ""
    """The checksum of the latest send-back, which returns to us as a prompt."""
    was_sent_back: bool = False
    """Since the user's last prompt. A client's own flag may be reset by the next tool call."""


class CommandHookClient(Client):
    can_notify = True
    """Whether a hook can show the user a line."""

    def takes_context(self, event: Event) -> bool:
        """Whether context in the reply to this event reaches the agent."""
        raise NotImplementedError

    def complete_event(self, event: Event, conversation: Conversation) -> Event:
        state = conversation.own(Carryover)
        if event.hook_event_name == "Stop" and state.was_sent_back:
            return replace(event, stop_hook_active=True)
        if event.hook_event_name == "UserPromptSubmit":
            expected, state.expected_echo = state.expected_echo, ""
            if checksum(event.prompt.strip()) == expected:
                # Our own words start no turn, and are no feedback.
                return Event(session_id=event.session_id, agent_id=event.agent_id)
            state.was_sent_back = False
        return event

    def fit_reply(self, event: Event, reply: Reply, conversation: Conversation) -> None:
        state = conversation.own(Carryover)
        if reply.send_back:
            state.expected_echo, state.was_sent_back = checksum(reply.send_back.strip()), True
        if not self.can_notify:
            reply.context += (f"Tell the user: {line}" for line in reply.notices if line in reply.alerts)

        waiting = state.waiting_context
        if event.hook_event_name == "SessionStart" and reply.context:
            # A new briefing starts afresh.
            waiting.clear()
        if reply.permission == "deny" or self.takes_context(event):
            reply.context[:0] = [waiting[key] for key in sorted(waiting)]
            waiting.clear()
        elif reply.context:
            waiting[str(time.time_ns())] = "\n".join(reply.context)
            reply.context = []
            if len(waiting) > _MOST_WAITING:
                del waiting[min(waiting)]
        if reply.permission == "deny" and reply.context:
            reply.reason += f"\n{unasked.framed(reply.context)}"
            reply.context = []
