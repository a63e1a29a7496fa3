"""Nudges the agent when the user's message may hold a lesson. Whether it does is for the agent to say."""

from dataclasses import dataclass

from errata.clients.messages import dialog_reply, own_words
from errata.hooks.hook import Hook
from errata.learning.detector import deserves_a_nudge
from errata.session.state import State
from errata.wording import unasked


@dataclass
class Nudges(State):
    just_nudged: bool = False


def listen(hook: Hook, request: str) -> None:
    message = own_words(request)
    state = hook.conversation.shared(Nudges)
    is_noticed = not hook.project.settings.quiet and deserves_a_nudge(message)
    state.just_nudged = is_noticed and not state.just_nudged
    if is_noticed:
        hook.reply.marks.append(("noticed", message))
    if state.just_nudged:
        hook.reply.context.append(unasked.NUDGE)


def after_batch(hook: Hook) -> None:
    """What the user types when they turn a call down comes as no prompt."""
    replies = []
    for call in hook.event.tool_calls:
        response = call.get("tool_response") if isinstance(call, dict) else None
        if isinstance(response, str) and (reply := dialog_reply(response)):
            replies.append(reply)
    if replies:
        listen(hook, "\n".join(replies))
