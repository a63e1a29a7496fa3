"""Which records are archived because another supersedes them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from errata.records.record import Record


@dataclass(frozen=True)
class Succession:
    superseded_by: dict[str, Record]
    """By the file of the older record."""
    rings: list[list[Record]]
    """Records that supersede each other, as after a merge. The first of each ring stays in force."""


def succession(pairs: Iterable[tuple[Record, Record]]) -> Succession:
    """Each pair is a record and one that it supersedes."""
    newer: dict[str, Record] = {}
    older: dict[str, list[str]] = defaultdict(list)
    for new, old in pairs:
        newer[old.file] = new
        older[new.file].append(old.file)

    accounted_for: set[str] = set()

    def account_for(waiting: list[str]) -> None:
        while waiting:
            file = waiting.pop()
            if file not in accounted_for:
                accounted_for.add(file)
                waiting += older.get(file, ())

    account_for([file for file in older if file not in newer])
    rings = []
    for file in list(newer):
        if file not in accounted_for:
            ring = sorted(_ring_above(file, newer), key=_claim_to_stay, reverse=True)
            del newer[ring[0].file]
            account_for([ring[0].file])
            rings.append(ring)
    return Succession(newer, rings)


def _ring_above(file: str, newer: dict[str, Record]) -> list[Record]:
    """Every record on the way up is superseded in turn, so the way ends in a ring."""
    way: dict[str, Record] = {}
    record = newer[file]
    while record.file not in way:
        way[record.file] = record
        record = newer[record.file]
    return list(way.values())[list(way).index(record.file) :]


def _claim_to_stay(record: Record) -> tuple[bool, bool, dt.date, str]:
    """The same in every clone."""
    return record.status == "open", bool(record.checks), record.date or dt.date.min, record.id
