"""At the end of a turn, one look at the work, for the records that no check can see."""

from dataclasses import dataclass, field

from errata.hooks.delivering import best_scores, deliver, matching_work
from errata.hooks.hook import Hook
from errata.records.record import Record
from errata.session import selection
from errata.session.deliveries import Delivery
from errata.session.progress import Progress
from errata.session.state import State
from errata.session.trail import HookMoment
from errata.session.turn import Request, Work
from errata.wording import unasked

# The prompts for which a record is not reviewed again.
_REST = 10
_MOST_RECORDS = 3
_LENGTH = 800
_REPLY_LENGTH = 750
# A rule such as "reuse code" resembles no change closely, so a loose fit has to do.
_LOOSE = 2.5
# Among many records, one fits any turn loosely by chance. So each of them raises the bar, up to a limit.
_PER_RECORD, _HIGHEST_BAR = 0.35, 6.0
# For a record whose `paths` name none of the changed files.
_CLOSE = 9.0
# What a changed file in its `paths` adds. A review costs the user a round of the model, so while one is
# recent, the next takes this much.
_CERTAIN = 15.0
# A reply talks about much that the turn did not do.
_REPLY_HANDICAP = 6.0


@dataclass
class Reviews(State):
    reviewed: dict[str, int] = field(default_factory=dict)
    """By id, the turn of each record's latest review."""


def at_stop(hook: Hook) -> None:
    """It joins a check's send-back, and never follows one."""
    if hook.event.stop_hook_active or not hook.snapshot.with_review:
        return
    turn, reviewed = hook.conversation.turn, hook.conversation.shared(Reviews).reviewed
    resting = {id for id, last in reviewed.items() if turn - last <= _REST}
    records = [record for record in hook.snapshot.with_review if record.id not in resting]
    if not records:
        return
    files = hook.conversation.shared(Progress).changed_in_turn()
    scored = _scored(hook, records, files)
    bar = _CERTAIN if resting else round(min(_LOOSE + _PER_RECORD * (len(records) - 1), _HIGHEST_BAR), 1)
    chosen = [Delivery.full(record, _LENGTH) for record in _worth_a_look(scored, bar)]
    if chosen:
        reviewed.update({each.record.id: turn for each in chosen})
        request = unasked.review(chosen, files)
        hook.reply.send_back = "\n\n".join(filter(None, (hook.reply.send_back, request)))
        hook.reply.notices.append(unasked.review_notice(chosen))
    told = {each.record.id: _reason(hook, each.record, files) for each in chosen}
    close = best_scores((score, record) for score, record in scored if score)
    deliver(hook, chosen, HookMoment("review", "", told, close, bar))


def _worth_a_look(scored: list[tuple[float, Record]], bar: float) -> list[Record]:
    """Once one of them passes `bar`, the others that fit come along at no cost."""
    fitting = [(score, record) for score, record in scored if score > (_CLOSE if record.paths else _LOOSE)]
    if not any(score >= bar for score, _ in fitting):
        return []
    return [record for _, record in selection.best(fitting, _MOST_RECORDS)]


def _scored(hook: Hook, records: list[Record], files: list[str]) -> list[tuple[float, Record]]:
    """By the turn's changes or its reply, whichever is closer, and by the request behind the changes."""
    request = dict(hook.conversation.shared(Request).request_scores)
    work = hook.conversation.shared(Work).work_scores if files else {}
    reply = _reply_scores(hook)
    scored = []
    for record in records:
        score = max(work.get(record.id, 0.0), reply.get(record.id, 0.0))
        # A reply alone repeats its request's topic, which is then no second sign.
        if files:
            score += request.get(record.id, 0.0)
        if selection.names_one(hook.snapshot, record, files):
            score += _CERTAIN
        scored.append((score, record))
    return scored


def _reply_scores(hook: Hook) -> dict[str, float]:
    reply = hook.event.last_assistant_message
    if len(reply) > 2 * _REPLY_LENGTH:
        reply = f"{reply[:_REPLY_LENGTH]} {reply[-_REPLY_LENGTH:]}"
    matches = matching_work(hook, reply, _REPLY_HANDICAP) if reply else []
    return {match.record.id: match.score - _REPLY_HANDICAP for match in matches}


def _reason(hook: Hook, record: Record, files: list[str]) -> str:
    if selection.names_one(hook.snapshot, record, files):
        return f"paths: {', '.join(record.paths)}"
    return "the turn's request, changes and reply" if files else "the turn's reply"
