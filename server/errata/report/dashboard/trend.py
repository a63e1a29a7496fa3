"""Corrections week by week, and whether they have become fewer."""

import datetime as dt
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from errata.records.record import Record
from errata.report.relapses import is_evidence, problem_keys
from errata.store.journal import Happening

COMPARED_WEEKS = 4
_MOST_WEEKS = 26

Verdict = Literal["early", "silent", "fewer", "more", "level"]


@dataclass(frozen=True)
class Week:
    start: dt.date
    new: int
    again: int
    """Corrections of something that had been corrected before."""

    @property
    def total(self) -> int:
        return self.new + self.again


@dataclass(frozen=True)
class Trend:
    weeks: list[Week]
    """Oldest first. The last one ends today, so none is partial."""
    verdict: Verdict
    undated: int

    @property
    def recent(self) -> Week:
        return _joined(self.weeks[-COMPARED_WEEKS:])

    @property
    def before(self) -> Week:
        return _joined(self.weeks[-2 * COMPARED_WEEKS : -COMPARED_WEEKS])


def trend(records: Sequence[Record], repeats: Sequence[Happening], today: dt.date) -> Trend:
    corrections = [record for record in records if record.kind == "rule" or is_evidence(record)]
    counts = Counter(
        ((today - day).days // 7, again) for day, again in _occasions(corrections, repeats) if day <= today
    )
    span = max((ago + 1 for ago, _ in counts), default=0)
    weeks = [
        Week(today - dt.timedelta(days=7 * ago + 6), counts[ago, False], counts[ago, True])
        for ago in reversed(range(min(max(span, 2 * COMPARED_WEEKS), _MOST_WEEKS)))
    ]
    found = Trend(weeks, "early", sum(record.date is None for record in corrections))
    # The first week is never compared: a backlog is saved in it, which would make any later week look good.
    if span <= 2 * COMPARED_WEEKS:
        return found
    return replace(found, verdict=verdict(found.before.total, found.recent.total))


def verdict(before: int, recent: int) -> Verdict:
    if not recent:
        # An agent that is not used is never corrected.
        return "silent"
    # At one steady rate, two counts differ by this much about one time in twenty.
    if abs(recent - before) <= 2 * math.sqrt(recent + before):
        return "level"
    return "fewer" if recent < before else "more"


def _occasions(corrections: Sequence[Record], repeats: Sequence[Happening]) -> Iterator[tuple[dt.date, bool]]:
    """The day of each correction, and whether its problem was known by then."""
    known: set[object] = set()
    for record in sorted(corrections, key=lambda record: record.date or dt.date.min):
        keys = problem_keys(record)
        if record.date:
            yield record.date, not known.isdisjoint(keys)
        known.update(keys)
    # A repeated lesson is saved again, so it has been counted already.
    unsaved = {record.id for record in corrections if record.kind != "lesson"}
    yield from ((dt.date.fromtimestamp(event.time), True) for event in repeats if event.record in unsaved)


def _joined(weeks: Sequence[Week]) -> Week:
    return Week(weeks[0].start, sum(week.new for week in weeks), sum(week.again for week in weeks))
