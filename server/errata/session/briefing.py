"""What an agent is told before it starts: the standing rules, then a line for whatever else fits."""

import datetime as dt
import heapq
from collections.abc import Sequence
from dataclasses import dataclass

from errata.records.record import Record
from errata.session.deliveries import Delivery, fitting, size
from errata.store.journal import Usage

BUDGET = 4000
# The client cuts an answer at 10,000 characters, down to 2,000.
CEILING = 9500
_STANDING_LINE = 1000
_LINE = 140
_MOST_LINES = 200


@dataclass(frozen=True)
class Briefing:
    standing: list[Delivery]
    others: list[Delivery]
    standing_left_out: int
    others_left_out: int


def brief(records: Sequence[Record], usage: Usage, overhead: int) -> Briefing:
    """`overhead` is the room that the words around the records take."""
    standing = [record for record in records if record.always]
    others = [record for record in records if not record.always]

    def usefulness(record: Record) -> tuple[object, ...]:
        # Paths, checks and commands are other ways to the agent, and an approval corrects nothing.
        needs_a_line = not (record.paths or record.checks or record.commands or record.decision == "approve")
        # Deliveries do not count: what recall finds by itself needs a line least.
        repeats, day = usage.of(record, "repeated").count, record.date or dt.date.min
        length = len(record.title + record.reason + record.corrected_text)
        return repeats, not record.source, needs_a_line, record.kind != "context", day, -length

    first = standing_rules(sorted(standing, key=usefulness, reverse=True), CEILING - overhead)
    lines = (Delivery.line(record, _LINE) for record in heapq.nlargest(_MOST_LINES, others, key=usefulness))
    rest = fitting(lines, BUDGET - overhead - size(first))
    return Briefing(first, rest, len(standing) - len(first), len(others) - len(rest))


def standing_rules(records: Sequence[Record], room: int) -> list[Delivery]:
    """In full while they are few, else a line each."""
    whole = fitting(map(Delivery.full, records), min(room, BUDGET // 2))
    if len(whole) == len(records):
        return whole
    # A line longer than the room would hold back itself and every rule behind it, for good.
    length = max(min(_STANDING_LINE, room // 2), _LINE)
    return fitting((Delivery.line(record, length) for record in records), room)
