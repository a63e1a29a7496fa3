"""When it is worth reminding the user of the report."""

import contextlib
import datetime as dt
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from errata.records.record import Record
from errata.report.relapses import is_evidence, made_at, problem_keys
from errata.snapshot import Snapshot
from errata.store.journal import DAY, Journal

_NEW_LESSONS = 10
_REPEATED_DAYS = 21
_QUIET_DAYS = 7


@dataclass(frozen=True)
class Reminder:
    new_lessons: int = 0
    repeated: Record | None = None
    """A record of a problem that has come more than once, and has waited for weeks."""


def due(snapshot: Snapshot, journal: Journal, reports: Path) -> Reminder | None:
    evidence = list(filter(is_evidence, snapshot.open))
    now = time.time()
    if len(evidence) < 2 or now - journal.last("reminded") < _QUIET_DAYS * DAY:
        return None
    reported, usage = _last_report(reports, journal), journal.usage("saved")
    new = sum(record.kind == "lesson" and made_at(record, usage) > reported for record in evidence)
    if new >= _NEW_LESSONS:
        return Reminder(new_lessons=new)
    counts = Counter(problem_keys(record)[-1] for record in evidence)
    repeated = (record for record in evidence if counts[problem_keys(record)[-1]] > 1)
    waiting = (r for r in repeated if now - max(made_at(r, usage), reported) >= _REPEATED_DAYS * DAY)
    return next((Reminder(repeated=record) for record in waiting), None)


def _last_report(reports: Path, journal: Journal) -> float:
    """A teammate's report counts too, from the start of its day."""
    times = [journal.last("reported")]
    for file in reports.glob("*-report*.md"):
        with contextlib.suppress(ValueError, OverflowError, OSError):
            times.append(dt.datetime.fromisoformat(file.name[:10]).timestamp())
    return max(times)
