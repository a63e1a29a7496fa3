"""Which records are certainly about one problem, and whether a problem that was resolved is back."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from errata.records.pattern_file import pattern_key
from errata.records.record import Record
from errata.report.moments import Occurrence, made, resolved
from errata.snapshot import Snapshot
from errata.store.journal import Usage
from errata.store.pattern_files import PatternFiles


def is_evidence(record: Record) -> bool:
    """Whether the record tells of something that went wrong."""
    return record.kind == "lesson" or record.decision in ("edit", "reject")


def problem_keys(record: Record) -> set[Hashable]:
    """Records that share one of these, their text or their pattern, are about one problem."""
    if record.pattern:
        return {_text(record), ("pattern", pattern_key(record.pattern))}
    return {_text(record)}


def by_problem(records: Sequence[Record], snapshot: Snapshot, files: PatternFiles) -> list[list[Record]]:
    """A record with no pattern joins the one whose text it repeats, or that it supersedes."""
    problem_of_text: dict[Hashable, Hashable] = {}

    def problem_of(record: Record) -> Hashable:
        if not record.pattern:
            return problem_of_text.get(_text(record), _text(record))
        file = files.named(record.pattern)
        return "pattern", pattern_key(file.name if file else record.pattern)

    for record in records:
        if record.pattern:
            problem_of_text.setdefault(_text(record), problem_of(record))
    for record in filter(is_evidence, records):
        if successor := snapshot.superseded_by.get(record.file):
            problem_of_text.setdefault(_text(successor), problem_of(record))

    groups = defaultdict(list)
    for record in records:
        groups[problem_of(record)].append(record)
    return list(groups.values())


def failed_fixes(record: Record, fixes: Iterable[Record], usage: Usage, files: PatternFiles) -> list[Record]:
    """The resolved records whose problem is back with this one, and of those with one resolution the last."""
    keys = problem_keys(record)
    file = files.named(record.pattern) if record.pattern else None
    occurrence, failed = Occurrence(record, made(record, usage)), {}
    for fix in fixes:
        # A pattern that was renamed has two names.
        is_same = keys & problem_keys(fix) or (file and fix.pattern and files.named(fix.pattern) is file)
        if is_same and occurrence.came_after(resolved(fix, usage)):
            failed[fix.resolution or fix.file] = fix
    return list(failed.values())


def untried(fixes: Iterable[Record], failed: Sequence[Record]) -> list[Record]:
    """One fix often resolves several records. Once it has failed, nothing is left to ask about the others."""
    known = {fix.resolution for fix in failed if fix.resolution}
    return [fix for fix in fixes if fix not in failed and fix.resolution not in known]


def _text(record: Record) -> Hashable:
    # A decision's title is only its situation, which many decisions share.
    return record.wording() if record.kind == "decision" else record.plain_title
