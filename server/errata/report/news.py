"""What has changed since the last report."""

import contextlib
import datetime as dt
from dataclasses import dataclass
from pathlib import Path

from errata.report.findings import Findings
from errata.report.fixes import Fix
from errata.report.moments import Moment
from errata.report.patterns import Pattern
from errata.store.journal import Journal
from errata.store.project import Project


@dataclass(frozen=True)
class News:
    since: dt.date | None
    corrections: int
    recurred: list[tuple[Pattern, int]]
    """The open patterns that happened again, and how often."""
    fixes_made: list[Fix]
    fixes_failed: list[Fix]


def reports_folder(project: Project) -> Path:
    return project.folder / "reports"


def past_reports(project: Project, journal: Journal) -> list[Moment]:
    """Oldest first. A teammate's count too, but not those of other projects in a folder that is shared."""
    found = [Moment.seen_at(event.time) for event in journal.events("reported")]
    if project.holds_its_records:
        for file in reports_folder(project).glob("*-report*.md"):
            with contextlib.suppress(ValueError, OSError):
                found.append(Moment(dt.date.fromisoformat(file.name[:10]), file.stat().st_mtime))
    today = dt.date.today()
    return sorted((each for each in found if each.day and each.day <= today), key=lambda each: each.order)


def since(report: Moment, findings: Findings) -> News:
    corrections, recurred = 0, []
    for pattern in findings.patterns:
        count = sum(bool(each.moment.follows(report)) for each in pattern.occurrences)
        corrections += count
        if count and pattern.count > 1 and pattern.stage in ("failed", "confirmed", "repeated"):
            recurred.append((pattern, count))
    made = [fix for fix in findings.fixes if fix.moment.follows(report)]
    failed = [
        fix for fix in findings.fixes if fix.relapses and all(r.moment.follows(report) for r in fix.relapses)
    ]
    return News(report.day, corrections, recurred, made, failed)
