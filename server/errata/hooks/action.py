"""The records that come with a tool call: for its files, for what it did, and for how it failed."""

import json
import re

from errata.hooks import deeds
from errata.hooks.delivering import best_scores, deliver, matched_words, matching_work
from errata.hooks.hook import Hook
from errata.records.record import Record
from errata.search.match import FAINT, STRONG, Match
from errata.session import selection
from errata.session.deliveries import Delivery
from errata.session.trail import HookMoment
from errata.session.turn import Allowance, Request, Work
from errata.snapshot import Snapshot
from errata.wording import unasked

_MOST_FILES = 20
_ERROR_LENGTH = 600
# Loose on purpose: a false alarm costs one ranking, and only a strong match is sent.
_SIGN_OF_FAILURE = re.compile(
    r"\b(?:FAIL(?:ED|URE)?|ERROR|ERR!|Traceback|not found|denied|refused)(?!\w)"
    r"|\b[1-9]\d* (?:failed|failing|errors?)\b"
    r"|(?:[Ee]rror|Exception|fatal|panic)(?: TS\d+|\[\w+\])?:"
)


def before_tool(hook: Hook) -> None:
    """Those whose `paths` name a file that the call reads or writes."""
    if not hook.snapshot.with_paths:
        return
    files = [*hook.call.writes, *hook.call.reads][:_MOST_FILES]
    paths = [path for path in map(hook.project.relative, files) if path]
    fits = [
        (narrowness, record)
        for narrowness, record in selection.naming(hook.snapshot, paths)
        if hook.delivered.is_news(Delivery.full(record), despite_briefing=True)
    ]
    if not fits:
        return
    records = selection.by_precedence(fits, hook.memory.journal.usage("repeated"))
    chosen = selection.for_files(records, hook.delivered, selection.BUDGET - unasked.FILE_OVERHEAD)
    hook.reply.context += unasked.with_file(", ".join(paths), chosen, len(records) - len(chosen))
    told = {each.record.id: f"paths: {', '.join(each.record.paths) or 'its package'}" for each in chosen}
    deliver(hook, chosen, HookMoment("file", paths[0], told))


def after_tool(hook: Hook) -> None:
    if hook.event.own_tool or not hook.snapshot.open:
        return
    deed = deeds.of(hook)
    if deed is None:
        return
    output = hook.event.outcome.output[-4 * _ERROR_LENGTH :] if deed.is_command else ""
    if _SIGN_OF_FAILURE.search(output):
        _recall_lesson(hook, output)
    _recall_for(hook, deed)


def after_failure(hook: Hook) -> None:
    if not (hook.event.is_interrupt or hook.event.own_tool):
        _recall_lesson(hook, hook.event.error)


def _recall_for(hook: Hook, deed: deeds.Deed) -> None:
    delivered, conversation = hook.delivered, hook.conversation
    allowance = conversation.own(Allowance)
    if allowance.allowance_turn != conversation.turn:
        allowance.allowance_turn, allowance.allowance_used = conversation.turn, 0
    left = selection.MOST_AFTER_ACTIONS - allowance.allowance_used
    may_be_reviewed = bool(deed.paths and hook.snapshot.with_review)
    if not (left > 0 or may_be_reviewed):
        return

    matches = matching_work(hook, deed.text, FAINT if may_be_reviewed else selection.ACTION_ALONE)
    if may_be_reviewed:
        _note_for_review(conversation.shared(Work), matches)
    close = [match for match in matches if match.score > selection.ACTION_ALONE]
    close = [match for match in close if _may_bear_on(hook.snapshot, match.record, deed)]
    scored = selection.with_request(close, dict(conversation.shared(Request).request_scores))
    chosen = selection.for_action(scored, delivered, max(left, 0))
    allowance.allowance_used += len(chosen)
    hook.reply.context += unasked.after_action(chosen)
    if scored:
        told, bar = matched_words(chosen, deed.text), selection.ACTION_AND_REQUEST
        deliver(hook, chosen, HookMoment("action", deed.name, told, best_scores(scored), bar))


def _may_bear_on(snapshot: Snapshot, record: Record, deed: deeds.Deed) -> bool:
    """A record that names its files says nothing about others."""
    return not (record.paths and deed.paths) or selection.names_one(snapshot, record, deed.paths)


def _note_for_review(work: Work, matches: list[Match]) -> None:
    for match in matches:
        id = match.record.id
        if match.record.review and match.score > work.work_scores.get(id, 0.0):
            work.work_scores[id] = round(match.score, 1)


def _recall_lesson(hook: Hook, error: str) -> None:
    event = hook.event
    if not (hook.memory.library or any(record.kind == "lesson" for record in hook.snapshot.open)):
        return
    call = event.input_text("command")
    call = call or f"{event.tool_name} {json.dumps(event.tool_input, ensure_ascii=False)}"
    if len(error) > 2 * _ERROR_LENGTH:
        error = f"{error[:_ERROR_LENGTH]}\n{error[-_ERROR_LENGTH:]}"
    query = f"{call[:_ERROR_LENGTH]}\n{error}"
    offers = [Delivery.full(match.record) for match in hook.recall(query, 1, STRONG, ["lesson"])]
    if chosen := [offer for offer in offers if hook.delivered.is_news(offer, despite_briefing=True)]:
        hook.reply.context += unasked.with_failure(chosen)
        deliver(hook, chosen, HookMoment("failure", event.tool_name, matched_words(chosen, query)))
