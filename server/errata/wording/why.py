"""What the agent was told in a conversation, and why a record did not come."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import groupby

from errata.records.display import gist, label, one_line
from errata.records.record import Record
from errata.session.trail import HookMoment
from errata.snapshot import Snapshot
from errata.wording.phrases import counted

NOTHING = "No conversation has been seen in this project yet."
TO_THE_AGENT = "The user asks what Errata told you. This is the answer:"

_MOST_TURNS = 3
_OCCASIONS = {
    "briefing": "in the briefing",
    "prompt": "with the prompt",
    "file": "with the file",
    "action": "after",
    "failure": "after a failure of",
    "hold": "in a hold",
    "review": "in a review",
}


def conversation(moments: Sequence[HookMoment], snapshot: Snapshot) -> list[str]:
    """Newest turn first."""
    lines = []
    for turn, during in _by_turn(moments):
        lines.append(_heading(turn, during))
        told = [line for moment in during for line in _told(moment, snapshot)]
        lines += told or ["  Nothing was sent."]
    return lines or [NOTHING]


def one_record(record: Record, moments: Sequence[HookMoment], snapshot: Snapshot) -> list[str]:
    lines = [f"{label(record)} {gist(record)}"]
    came = [moment for moment in moments if record.id in moment.told]
    for moment in reversed(came):
        lines.append(f"  Turn {moment.turn}: {_occasion(moment)}{_matched(moment, record.id)}")
    return lines + [f"  {reason}" for reason in why_not(record, moments, snapshot)]


def why_not(record: Record, moments: Sequence[HookMoment], snapshot: Snapshot) -> list[str]:
    """What kept the record from the latest turns."""
    if record.status != "open":
        return [f"It is {record.status}, and only open records are sent."]
    if snapshot.is_muted(record):
        return ["You have muted it in this project."]
    if record not in snapshot.in_work_tree:
        return ["It does not apply in this project."]
    if not moments:
        return [NOTHING]
    reasons = []
    for turn, during in list(_by_turn(moments))[:_MOST_TURNS]:
        if not any(record.id in moment.told for moment in during if moment.occasion != "briefing"):
            reasons.append(f"Turn {turn}: {_closest_miss(record, during, moments)}")
    occasions = {moment.occasion for moment in moments if record.id in moment.told}
    if record.paths and occasions <= {"briefing"}:
        reasons.append(f"It comes with a file that matches {one_line(', '.join(record.paths), 200)}.")
    if record.commands and "hold" not in occasions:
        reasons.append(f"The agent has not run {one_line(' or '.join(record.commands), 200)}.")
    if "review" in occasions:
        reasons.append("After a review, it is not reviewed again for ten prompts.")
    if record.source:
        reasons.append(f"While the client loads {one_line(record.source)}, it comes only at an action.")
    has_passed = any(moment.scores.get(record.id, 0.0) > moment.bar for moment in moments)
    if not (has_passed or record.always or occasions - {"briefing"}):
        reasons.append(
            "To bring it closer, add such a request to its `when`, or the wrong code as its bad example."
        )
    return reasons


def _closest_miss(record: Record, during: Sequence[HookMoment], moments: Sequence[HookMoment]) -> str:
    ranked = [moment for moment in during if record.id in moment.scores]
    if not ranked:
        return "not sent, as it was not among the closest records to the prompt or to an action."
    closest = max(ranked, key=lambda moment: moment.scores[record.id] - moment.bar)
    score = closest.scores[record.id]
    result = f"it scored {score:g} {_occasion(closest)}"
    if score <= closest.bar:
        return f"not sent, as {result}, where it takes over {closest.bar:g}."
    earlier = [moment for moment in moments if record.id in moment.told and moment.time <= closest.time]
    if earlier:
        return f"{result}, but it had been sent in turn {earlier[-1].turn}."
    return f"{result}, but there was no room: others came first."


def _by_turn(moments: Sequence[HookMoment]) -> Iterator[tuple[int, list[HookMoment]]]:
    for turn, during in groupby(reversed(moments), key=lambda moment: moment.turn):
        yield turn, list(during)[::-1]


def _heading(turn: int, during: Sequence[HookMoment]) -> str:
    began = dt.datetime.fromtimestamp(during[0].time)
    return f"{f'Turn {turn}' if turn else 'At the start'}, {began:%Y-%m-%d %H:%M}"


def _told(moment: HookMoment, snapshot: Snapshot) -> Iterator[str]:
    """The many lines of a briefing are only counted."""
    for id, matched in moment.told.items():
        if matched:
            found = snapshot.find(id)
            yield f"  {label(found[0])} {gist(found[0], 90)}" if found else f"  [{one_line(id)}] (not here)"
            yield f"      {_occasion(moment)}{_matched(moment, id)}"
    if listed := list(moment.told.values()).count(""):
        yield f"  The briefing had a line for {counted(listed, 'record')}."


def _occasion(moment: HookMoment) -> str:
    words = [_OCCASIONS[moment.occasion], one_line(moment.subject, 80)]
    if moment.agent:
        words.append("in a subagent")
    return " ".join(filter(None, words))


def _matched(moment: HookMoment, id: str) -> str:
    matched = f", by {one_line(moment.told[id], 120)}" if moment.told[id] else ""
    return f"{matched} (score {moment.scores[id]:g})" if id in moment.scores else matched
