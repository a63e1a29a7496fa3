"""What only the journal knows: checks that are in the way, and feedback that nobody recorded."""

import time
from collections import defaultdict
from collections.abc import Sequence

from errata.records.record import Record
from errata.report.revisions import Revisions
from errata.store.journal import DAY, SESSION_DAYS, Happening, Journal

_OFTEN_LIFTED = 2
# A save this soon after a piece of feedback is taken to be of it.
_SECONDS_TO_RECORD = 15 * 60


def often_lifted(rules: Sequence[Record], journal: Journal, revisions: Revisions) -> list[tuple[Record, int]]:
    """With the number of lifts since each rule last changed, the most first."""
    lifts = defaultdict(list)
    for event in journal.events("lifted"):
        lifts[event.record].append(event.time)
    found = []
    for rule in rules:
        count = sum(lifted_at > revisions.last(rule) for lifted_at in lifts[rule.id])
        if count >= _OFTEN_LIFTED:
            found.append((rule, count))
    return sorted(found, key=lambda pair: -pair[1])


def unrecorded(journal: Journal) -> list[Happening]:
    """Feedback that was noticed, and after which nothing was saved."""
    waiting: list[Happening] = []
    events = (*journal.events("noticed"), *journal.events("saved"), *journal.events("repeated"))
    for event in sorted(events, key=lambda event: event.time):
        if event.type == "noticed":
            waiting.append(event)
        elif waiting and event.time - waiting[-1].time < _SECONDS_TO_RECORD:
            waiting.pop()
    return [event for event in waiting if event.time > time.time() - SESSION_DAYS * DAY]
