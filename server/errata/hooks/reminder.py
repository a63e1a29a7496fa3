"""Reminds the user of the report, when one is due."""

from dataclasses import dataclass
from functools import partial

from errata.hooks.hook import Hook
from errata.learning.bookmark import unread_conversations
from errata.report import reminders
from errata.session.state import State
from errata.wording import notices


@dataclass
class Reminding(State):
    records_counted: int = -1
    """So that the question is asked once a session, and again when a record comes or goes."""


def remind(hook: Hook) -> None:
    settings, state = hook.project.settings, hook.conversation.shared(Reminding)
    if settings.quiet or state.records_counted == len(hook.snapshot.open):
        return
    state.records_counted = len(hook.snapshot.open)
    count_unread = partial(unread_conversations, hook.project)
    if reminder := reminders.due(hook.snapshot, hook.memory.journal, count_unread):
        hook.reply.notices.append(
            notices.reminder_notice(reminder, hook.client.command("report", settings.command))
        )
        hook.reply.marks.append(("reminded", ""))
