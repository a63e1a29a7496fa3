"""The report as the agent and the terminal get it."""

import datetime as dt
from collections.abc import Iterator, Sequence
from pathlib import Path

from errata.records.display import line, one_line
from errata.report.findings import Findings
from errata.report.fixes import Fix
from errata.report.news import News
from errata.report.patterns import Pattern, Stage
from errata.report.report import Report
from errata.store.project import Project
from errata.tools.browsing import section
from errata.tools.saving import resolution_of
from errata.wording.phrases import counted, problem_line

_HEADINGS: dict[Stage, str] = {
    "failed": "Prescriptions that failed:",
    "confirmed": "Patterns, the most frequent first:",
    "repeated": "Repeated word for word, as only this machine saw:",
    "declined": "Declined, and not seen since:",
    "guessed": "Guesses, not confirmed:",
    "once": "Seen once:",
}
# Characters for each stage, so that a long one leaves room for the next.
_ROOM = 8000
_MOST_EVIDENCE = 12
_MOST_LISTED = 10


def lines(report: Report, project: Project, saved: Path | None) -> list[str]:
    found = report.findings
    unread = section("Pattern files to mend:", (problem_line(project, each) for each in report.problems))
    if report.is_empty:
        return [
            "Nothing to report yet: no lesson, edit or rejection is open. To find some in past"
            " conversations, use /errata:report in Claude Code, or run"
            f" `{project.settings.command} scan --digest`.",
            *unread,
        ]
    text = [*_news(report.news), *totals(found)]
    for stage, heading in _HEADINGS.items():
        text += _stage(heading, found.at(stage))
    held = [f"- {_problem(fix)}: {_what_was_done(fix)}" for fix in found.fixes if fix.outcome == "held"]
    text += section("Fixed, and not back since:", _first(held, _MOST_LISTED))
    lifted = (f"{line(rule)} ({count} times)" for rule, count in report.lifted)
    text += section("Checks that keep being lifted; narrow or remove them:", lifted)
    expired = [f"{line(record)} ({record.expires})" for record in report.expired]
    text += section("Expired; archive each, or move its `expires`:", _first(expired, _MOST_LISTED))
    latest = (f'- "{one_line(event.detail, 200)}"' for event in report.unrecorded[-_MOST_LISTED:])
    text += section(
        f"Noticed as feedback and never recorded: {len(report.unrecorded):,}. The latest:", latest
    )
    text += unread
    if saved:
        text.append(f"Saved: {one_line(project.shown(saved))}")
    return text


def advice(report: Report) -> Iterator[str]:
    """For the agent alone."""
    last = report.findings.last_regrouping
    lone = report.findings.at("guessed", "once")
    if len(report.patterns) > 1 and any(last.missed(each) for p in lone for each in p.occurrences):
        yield "Guesses go by wording, and are often wrong. Regroup by cause, then call report(patterns)."
    if any(pattern.possibly_failed for pattern in report.patterns):
        yield "If a problem that is possibly back is the same one, put the resolved id in its pattern."


def totals(found: Findings) -> Iterator[str]:
    for title, counts, words in (
        (
            "Patterns",
            found.pattern_counts,
            {"failed": "back after a fix", "repeated": "repeated on this machine"},
        ),
        ("Fixes", found.fix_counts, {"to_confirm": "to confirm"}),
    ):
        if parts := [f"{count:,} {words.get(key, key)}" for key, count in counts.items() if count]:
            yield f"{title}: {', '.join(parts)}."


def _news(news: News | None) -> Iterator[str]:
    if news is None or (news.since == dt.date.today() and not (news.corrections or news.fixes_made)):
        return
    yield f"Since the report of {news.since}: {counted(news.corrections, 'new correction')}."
    for lead, names in (
        ("Back after its fix", [_problem(fix) for fix in news.fixes_failed]),
        ("Happened again", [f"{one_line(p.title, 80)} (+{count})" for p, count in news.recurred]),
        ("Fixed", [_problem(fix) for fix in news.fixes_made]),
    ):
        if names:
            yield f"  {lead}: {'; '.join(_first(names, _MOST_LISTED))}"


def _stage(heading: str, patterns: Sequence[Pattern]) -> list[str]:
    text, room = [], _ROOM
    for shown, pattern in enumerate(patterns):
        if room < 0:
            text.append(f"...and {len(patterns) - shown:,} more.")
            break
        block = list(_described(pattern))
        text += block
        room -= sum(map(len, block))
    return [heading, *text] if text else []


def _described(pattern: Pattern) -> Iterator[str]:
    name = one_line(pattern.name)
    if pattern.stage == "declined":
        yield f"- {name}, {pattern.times}"
        return
    if pattern.stage == "once":
        yield line(pattern.records[0]) + (f" (pattern: {name})" if name else "")
        yield from _suspects(pattern)
        return
    if pattern.stage == "guessed":
        yield "- Possibly one problem:" if pattern.count > 1 else "- Possibly a relapse:"
    else:
        yield f"- {name or 'Unnamed'}, {pattern.times}. Prescription: {_prescription(pattern)}"
        yield from _history(pattern)
    yield from _suspects(pattern)
    evidence = [line(record) for record in pattern.records if record not in pattern.ignored]
    yield from (f"  {text}" for text in _first(evidence, _MOST_EVIDENCE))


def _prescription(pattern: Pattern) -> str:
    if pattern.prescription:
        return f"{pattern.prescription_type}: {one_line(pattern.prescription, 400)}"
    return pattern.prescription_type


def _history(pattern: Pattern) -> Iterator[str]:
    failed_types = {fix.record.prescription for fix in pattern.failed_fixes} - {"other"}
    if pattern.prescription_type in failed_types:
        yield "  A fix of this type has already failed here; prefer a stronger one."
    if pattern.file and pattern.file.declined:
        yield f"  It was declined on {pattern.file.date or 'an unknown day'}, and has happened again."
    if pattern.cause:
        yield f"  Cause: {one_line(pattern.cause, 400)}"
    yield from (f"  Back after: {resolution_of(fix.record)}" for fix in pattern.failed_fixes)
    yield from (f"  Known, and corrected again: {line(rule)}" for rule in pattern.ignored)


def _suspects(pattern: Pattern) -> Iterator[str]:
    yield from (f"  Possibly back after: {resolution_of(record)}" for record in pattern.possibly_failed[:3])
    yield from (f"  Possibly in spite of: {line(rule)}" for rule in pattern.possibly_ignored[:2])


def _problem(fix: Fix) -> str:
    return one_line(fix.problem, 80)


def _what_was_done(fix: Fix) -> str:
    record = fix.record
    how = ", ".join(filter(None, (str(record.resolved or ""), one_line(record.prescription, 40))))
    done = one_line(record.resolution, 200) or "resolved"
    return f"{done} ({how})" if how else done


def _first(items: Sequence[str], most: int) -> list[str]:
    if len(items) <= most:
        return list(items)
    return [*items[:most], f"...and {len(items) - most:,} more."]
