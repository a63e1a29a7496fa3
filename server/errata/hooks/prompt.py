"""What is done when the user sends a prompt."""

from dataclasses import dataclass

from errata.clients.messages import slash_command, typed
from errata.hooks import briefing, feedback, reminder
from errata.hooks.enforcement import Enforcement
from errata.hooks.hook import Hook
from errata.session import selection
from errata.session.briefing import CEILING
from errata.session.conversation import Turns
from errata.session.state import State
from errata.wording import unasked


@dataclass
class Delegation(State):
    is_delegated: bool = False
    """Whether this agent's prompts come from another agent."""


def expect_a_task(hook: Hook) -> None:
    if hook.client.delegates_by_prompt:
        hook.conversation.own(Delegation).is_delegated = True


def at_prompt(hook: Hook) -> None:
    is_briefed = hook.delivered.is_briefed
    hook.conversation.shared(Turns).turn += 1
    is_users = not hook.conversation.own(Delegation).is_delegated
    text = typed(hook.event.prompt)
    if text.startswith(hook.client.allow_command):
        text = f"/{text.removeprefix('/')}"
    command, request = slash_command(text)

    enforcement = Enforcement(hook)
    if command in ("errata:allow", "allow") and is_users:
        enforcement.allow(request.replace(",", " ").split())
    enforcement.at_prompt()
    if request and not command and is_users:
        feedback.listen(hook, request)
    if not is_briefed:
        briefing.brief(hook)
    if not command.startswith("errata:"):
        _recall(hook, request)
    hook.report_problems()
    reminder.remind(hook)


def _recall(hook: Hook, request: str) -> None:
    room = min(selection.BUDGET, CEILING - hook.reply.size) - unasked.PROMPT_OVERHEAD
    chosen = selection.for_prompt(hook.recall, hook.snapshot.standing, hook.delivered, request, room)
    hook.deliver(chosen, unasked.with_prompt(chosen))
