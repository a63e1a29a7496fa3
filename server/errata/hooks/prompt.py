"""What is done when the user sends a prompt."""

import os
from dataclasses import dataclass
from pathlib import Path

from errata.errors import ErrataError
from errata.hooks import briefing, feedback, reminder, tracking
from errata.hooks.delivering import best_scores, deliver, matched_words
from errata.hooks.enforcement import Enforcement
from errata.hooks.hook import Hook
from errata.records.display import excerpt, shortened
from errata.search.match import FAINT
from errata.search.texts import bounded
from errata.search.words import is_small_talk
from errata.session import selection, trail
from errata.session.briefing import CEILING
from errata.session.conversation import Turns
from errata.session.state import State
from errata.session.trail import HookMoment
from errata.session.turn import Request, Work
from errata.wording import unasked, why

# So many records keep their score for the turn's actions.
_MOST_SCORES = 30


@dataclass
class Delegation(State):
    is_delegated: bool = False
    """Whether this agent's prompts come from another agent."""


@dataclass
class Bookmark(State):
    transcript_size: int = -1
    """At the latest prompt."""


def expect_a_task(hook: Hook) -> None:
    if hook.client.delegates_by_prompt:
        hook.conversation.own(Delegation).is_delegated = True


def at_prompt(hook: Hook) -> None:
    delivered = hook.delivered
    if _was_withdrawn(hook):
        delivered.forget_this_turn()
    is_users = not hook.conversation.own(Delegation).is_delegated
    text = hook.typed
    # A notification or a subagent's task can arrive in mid-turn, and must not write off what the turn owes.
    if (text and is_users) or not hook.conversation.shared(Turns).is_under_way:
        _begin_turn(hook)
    command, request = hook.client.slash_command(text)

    enforcement = Enforcement(hook)
    if is_users and (names := hook.client.rules_to_lift(text)) is not None:
        enforcement.allow(names)
    enforcement.at_prompt()
    if request and not command and is_users:
        feedback.listen(hook, request)
    if not delivered.is_briefed:
        briefing.brief(hook)
    if command in ("errata:why", "why"):
        _explain(hook, request)
    elif not command.startswith("errata:"):
        _recall(hook, request)
    hook.report_problems()
    reminder.remind(hook)


def _begin_turn(hook: Hook) -> None:
    turns = hook.conversation.shared(Turns)
    turns.turn, turns.is_under_way = turns.turn + 1, True
    hook.conversation.shared(Work).work_scores.clear()
    tracking.begin_turn(hook)


def _was_withdrawn(hook: Hook) -> bool:
    """Whether the last prompt was taken back before any answer. The client then drops what came with it."""
    if not (hook.client.transcripts and hook.event.transcript_path):
        return False
    bookmark, path = hook.conversation.own(Bookmark), Path(hook.event.transcript_path)
    # Before the first prompt there is no file yet.
    size = path.stat().st_size if os.path.isfile(path) else 0
    earlier, bookmark.transcript_size = bookmark.transcript_size, size
    return 0 <= earlier < size and not hook.client.transcripts(path).has_reply_after(earlier)


def _explain(hook: Hook, id: str) -> None:
    snapshot, moments = hook.snapshot, trail.of_session(hook.memory.journal, hook.event.session_id)
    try:
        lines = why.one_record(snapshot.get(id, prefix=True), moments, snapshot) if id else None
    except ErrataError as error:
        lines = [excerpt(str(error))]
    answer = "\n".join([why.TO_THE_AGENT, *(lines or why.conversation(moments, snapshot))])
    hook.reply.context.append(shortened(answer, max(CEILING - hook.reply.size - 1, 100)))


def _recall(hook: Hook, request: str) -> None:
    if is_small_talk(request):
        deliver(hook, [], HookMoment("prompt"))
        return
    matches = hook.recall(request, _MOST_SCORES, FAINT)
    handicap = selection.length_handicap(request)
    hook.conversation.shared(Request).request_scores = tuple(
        (match.record.id, round(match.score - handicap, 1)) for match in matches if match.score > handicap
    )
    bar = selection.prompt_bar(request)
    is_loaded = hook.provenance.already_told
    fitting = [match for match in matches if match.score > bar and not is_loaded(match.record)]
    standing = [rule for rule in hook.snapshot.standing if not is_loaded(rule)]
    room = min(selection.BUDGET, CEILING - hook.reply.size) - unasked.PROMPT_OVERHEAD
    chosen = selection.for_prompt(fitting, standing, hook.delivered, room)
    hook.reply.context += unasked.with_prompt(chosen)
    scores = best_scores((match.score, match.record) for match in matches)
    deliver(
        hook, chosen, HookMoment("prompt", "", matched_words(chosen, bounded(request)), scores, round(bar, 1))
    )
