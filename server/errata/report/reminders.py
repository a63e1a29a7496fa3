"""When it is worth reminding the user of the report. A hook asks, so this stays cheap."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from errata.records.record import Record
from errata.report.moments import Moment, made
from errata.report.news import past_reports
from errata.report.relapses import by_problem, is_evidence
from errata.snapshot import Snapshot
from errata.store import pattern_files
from errata.store.journal import DAY, Journal, Usage
from errata.store.pattern_files import PatternFiles

_NEW_LESSONS = 10
_UNREAD_CONVERSATIONS = 20
MOST_COUNTED = 100
_REPEATED_DAYS = 21
_QUIET_DAYS = 7


@dataclass(frozen=True)
class Reminder:
    new_lessons: int = 0
    unread: int = 0
    """Conversations that no report has read."""
    repeated: Record | None = None
    """A record of a problem that has come more than once, and has waited for weeks."""


def due(snapshot: Snapshot, journal: Journal, count_unread: Callable[[int], int]) -> Reminder | None:
    now = time.time()
    if not snapshot.here or now - journal.last("reminded") < _QUIET_DAYS * DAY:
        return None
    reports, usage = past_reports(snapshot.project, journal), journal.usage("saved")
    last = reports[-1] if reports else None
    evidence = list(filter(is_evidence, snapshot.open))
    new = sum(r.kind == "lesson" and (not last or bool(made(r, usage).follows(last))) for r in evidence)
    is_recent = last is not None and now - last.timestamp < _QUIET_DAYS * DAY
    unread = 0 if is_recent else count_unread(MOST_COUNTED)
    if new >= _NEW_LESSONS or unread >= _UNREAD_CONVERSATIONS:
        return Reminder(new, unread)

    waited_since = now - _REPEATED_DAYS * DAY
    if len(evidence) < 2 or (last and last.timestamp > waited_since):
        return None
    files = pattern_files.load(snapshot.project)
    for records in by_problem(evidence, snapshot, files):
        if len(records) < 2 or _is_declined(records, files, usage):
            continue
        if any(made(record, usage).timestamp <= waited_since for record in records):
            return Reminder(unread=unread, repeated=records[0])
    return None


def _is_declined(records: Sequence[Record], files: PatternFiles, usage: Usage) -> bool:
    file = files.named(max(record.pattern for record in records))
    if not (file and file.declined):
        return False
    declined = Moment(file.date, files.changed_at(file))
    return not any(made(record, usage).follows(declined) for record in records)
