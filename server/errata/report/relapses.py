"""Whether a problem that was resolved has come back."""

import datetime as dt
from collections.abc import Iterable, Sequence

from errata.records.record import Record
from errata.search.queries import changed_at
from errata.store.journal import Usage


def is_evidence(record: Record) -> bool:
    """Whether the record tells of something that went wrong."""
    return record.kind == "lesson" or record.decision in ("edit", "reject")


def pattern_key(name: str) -> str:
    """`Flaky tests` and `flaky-tests` are one pattern."""
    return "".join(filter(str.isalnum, name.casefold())) or name


def problem_keys(record: Record) -> list[object]:
    """Its text, then its pattern. Records that share one are certainly about one problem."""
    text = record.plain_title if record.kind == "lesson" else record.wording()
    return [text, *([("pattern", pattern_key(record.pattern))] if record.pattern else [])]


def is_back(record: Record, fix: Record, usage: Usage) -> bool:
    same_problem = not set(problem_keys(record)).isdisjoint(problem_keys(fix))
    return is_evidence(record) and same_problem and came_after(record, fix, usage)


def untried(fixes: Iterable[Record], failed: Sequence[Record]) -> list[Record]:
    """One fix often resolves several records. Once it has failed, nothing is left to ask about the others."""
    known = {fix.resolution for fix in failed if fix.resolution}
    return [fix for fix in fixes if fix not in failed and fix.resolution not in known]


def came_after(record: Record, fix: Record, usage: Usage) -> bool:
    """Whether `record` was made after `fix` was resolved."""
    made, resolved = record.date, fix.resolved or fix.date
    if made and resolved and made != resolved:
        return made > resolved
    # Files carry days. Within one day the journal decides, if it saw either happen.
    resolved_at = usage.of(fix, "resolved").last
    if made and resolved and not (usage.of(record, "saved").count or resolved_at):
        # In another clone only a link tells, since it is written on the newer record.
        return fix.id in record.related
    return made_at(record, usage) > (resolved_at or _time(resolved, fix))


def made_at(record: Record, usage: Usage) -> float:
    """As closely as the record's date, the journal and the file's own time tell."""
    saved = usage.of(record, "saved").first
    return (
        saved if saved and record.date in (None, dt.date.fromtimestamp(saved)) else _time(record.date, record)
    )


def _time(day: dt.date | None, record: Record) -> float:
    changed = changed_at(record)
    if day is None or dt.date.fromtimestamp(changed) == day:
        return changed
    return (day - dt.date(1970, 1, 1)).total_seconds()
