"""Corrections week by week, and whether they have become fewer."""

import datetime as dt
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from errata.report.moments import Occurrence
from errata.report.patterns import Pattern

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


def trend(patterns: Sequence[Pattern], today: dt.date) -> Trend:
    new: Counter[int] = Counter()
    again: Counter[int] = Counter()
    undated, first_day = 0, _first_day(patterns)
    for pattern in patterns:
        for position, occurrence in enumerate(pattern.occurrences):
            if not (day := occurrence.moment.day):
                undated += 1
            elif first_day <= day <= today and not _is_imported(occurrence):
                counts = again if position else new
                counts[(today - day).days // 7] += 1

    span = max((*new, *again), default=-1) + 1
    shown = min(max(span, 2 * COMPARED_WEEKS), _MOST_WEEKS)
    weeks = [Week(today - dt.timedelta(7 * ago + 6), new[ago], again[ago]) for ago in reversed(range(shown))]
    found = Trend(weeks, "early", undated)
    # The first week is never compared: a backlog is saved in it, which would make any later week look good.
    if span <= 2 * COMPARED_WEEKS:
        return found
    change = verdict(found.before.total, found.recent.total)
    # Weeks with no correction at all are more likely weeks without Errata.
    if change == "more" and not found.before.total:
        return found
    return replace(found, verdict=change)


def verdict(before: int, recent: int) -> Verdict:
    if not recent:
        # An agent that is not used is never corrected.
        return "silent"
    # At one steady rate, two counts differ by this much about one time in twenty.
    if abs(recent - before) <= 2 * math.sqrt(recent + before):
        return "level"
    return "fewer" if recent < before else "more"


def _first_day(patterns: Sequence[Pattern]) -> dt.date:
    """The project's history starts with its own first correction, however old the global ones are."""
    days: list[dt.date] = []
    for pattern in patterns:
        own = (each for each in pattern.occurrences if each.record.scope != "global")
        days += (each.moment.day for each in own if each.moment.day)
    return min(days, default=dt.date.min)


def _is_imported(occurrence: Occurrence) -> bool:
    """A rule that was copied from another file was no correction on that day."""
    return bool(occurrence.record.source) and not occurrence.is_repeat


def _joined(weeks: Sequence[Week]) -> Week:
    return Week(weeks[0].start, sum(week.new for week in weeks), sum(week.again for week in weeks))
