"""The fixes that were made, and whether each has held."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from errata.records.record import Record
from errata.report.ladder import rung
from errata.report.moments import Moment, Occurrence, resolved
from errata.store.journal import Usage

Outcome = Literal["held", "to_confirm", "failed"]
OUTCOMES: tuple[Outcome, ...] = ("held", "to_confirm", "failed")


@dataclass(frozen=True)
class Fix:
    key: Hashable
    """The same for every problem that this fix resolved."""
    records: tuple[Record, ...]
    moment: Moment
    relapses: tuple[Occurrence, ...] = ()
    is_doubted: bool = False
    """A later record resembles one of its own, and nobody has said yet whether it is the same problem."""

    @property
    def record(self) -> Record:
        """Each of them says what was done, and when."""
        return self.records[0]

    @property
    def problem(self) -> str:
        """The name of what it fixed."""
        return next((record.pattern for record in self.records if record.pattern), self.record.title)

    @property
    def outcome(self) -> Outcome:
        if self.relapses:
            return "failed"
        return "to_confirm" if self.is_doubted else "held"


def of_problem(occurrences: Sequence[Occurrence], usage: Usage) -> list[Fix]:
    """In the order in which they were tried. The occurrences are oldest first."""
    fixes = sorted(_distinct(occurrences, usage), key=_order)
    position = {record.file: index for index, fix in enumerate(fixes) for record in fix.records}

    def is_relapse(occurrence: Occurrence, index: int) -> bool:
        if occurrence.record.file not in position:
            return occurrence.came_after(fixes[index].moment)
        # What needed a later fix was back, unless it is known to have been there before.
        needed_another = position[occurrence.record.file] > index
        return needed_another and occurrence.moment.follows(fixes[index].moment) is not False

    return [
        replace(fix, relapses=tuple(each for each in occurrences if is_relapse(each, index)))
        for index, fix in enumerate(fixes)
    ]


def merged(fixes: Iterable[Fix]) -> list[Fix]:
    """Newest first. A fix counts once however many problems it resolved, and failed if any is back."""
    found: dict[Hashable, Fix] = {}
    for fix in fixes:
        if same := found.get(fix.key):
            found[fix.key] = replace(
                same, records=same.records + fix.records, relapses=same.relapses + fix.relapses
            )
        else:
            found[fix.key] = fix
    return sorted(found.values(), key=_order, reverse=True)


def _distinct(occurrences: Sequence[Occurrence], usage: Usage) -> list[Fix]:
    """Records that were resolved in the same words share a fix, unless the problem was back in between."""
    fixes: dict[Hashable, Fix] = {}
    attempts: dict[tuple[str, str], Fix] = {}
    for occurrence in occurrences:
        record = occurrence.record
        if record.status != "resolved" or occurrence.is_repeat or record.kind == "rule":
            continue
        remedy = (record.resolution or occurrences[0].record.file, record.prescription)
        fix = attempts.get(remedy)
        if fix and not fix.record.resolved:
            # It was resolved by hand, on a day that no file gives. That was no earlier than its last record.
            fix = replace(fix, moment=resolved(record, usage))
        elif fix is None or occurrence.moment.follows(fix.moment):
            key: Hashable = (*remedy, record.resolved)
            while key in fixes:
                key = (key, "again")
            fix = Fix(key, (), resolved(record, usage))
        attempts[remedy] = fixes[fix.key] = replace(fix, records=(*fix.records, record))
    return list(fixes.values())


def _order(fix: Fix) -> tuple[object, ...]:
    return fix.moment.order, rung(fix.record.prescription), fix.record.id
