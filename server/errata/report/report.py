"""The report: what keeps coming back, and the lightest fix for each."""

import datetime as dt
import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.display import label
from errata.records.masking import mask
from errata.records.record import Record
from errata.report import patterns
from errata.report.page import render
from errata.report.patterns import Pattern
from errata.report.reinforcement import often_lifted, unrecorded
from errata.report.relapses import pattern_key
from errata.report.revisions import revised_at
from errata.store.journal import Happening
from errata.store.writer import write_atomically


@dataclass(frozen=True)
class Grouping:
    """A pattern as the agent sees it."""

    name: str
    ids: Sequence[str]
    prescription_type: str = ""
    prescription: str = ""


@dataclass(frozen=True)
class Report:
    patterns: list[Pattern]
    lifted: list[tuple[Record, int]]
    """Rules whose checks the user keeps lifting, and how often."""
    unrecorded: list[Happening]
    file: Path | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.patterns or self.lifted or self.unrecorded)


def make(memory: Memory, groupings: Sequence[Grouping] = (), *, save: bool = True) -> Report:
    if groupings:
        _name_records(memory, groupings)
    chosen = {pattern_key(mask(grouping.name)): grouping for grouping in groupings}
    found = []
    for pattern in patterns.find(memory):
        grouping = chosen.get(pattern_key(pattern.name), Grouping("", ()))
        kind = grouping.prescription_type or pattern.prescription_type
        found.append(replace(pattern, prescription_type=kind, prescription=mask(grouping.prescription)))
    report = Report(patterns.ranked(found), often_lifted(memory), unrecorded(memory))
    return replace(report, file=_save(memory, report)) if save and not report.is_empty else report


def _name_records(memory: Memory, groupings: Sequence[Grouping]) -> None:
    snapshot = memory.snapshot()
    names: dict[str, str] = {}
    for grouping in groupings:
        for record in map(snapshot.get, grouping.ids):
            if record.kind == "context":
                raise ErrataError(
                    f"{label(record)} is context, and a pattern holds only lessons, decisions and rules."
                    " Nothing was changed; leave it out."
                )
            if names.setdefault(record.file, grouping.name) != grouping.name:
                raise ErrataError(f"{label(record)} is in two patterns. Nothing was changed; put it in one.")
    # Noted first, since a name is no revision.
    revised_at(memory, (record for record in map(snapshot.at, names) if record.kind == "rule"))
    memory.revise_all({file: {"pattern": name} for file, name in names.items()})


def _save(memory: Memory, report: Report) -> Path:
    project, today = memory.project, dt.date.today()
    page = render(report.patterns, report.lifted, len(report.unrecorded), project.folder, today)
    owner = "" if project.holds_its_records else project.name
    for number in itertools.count(1):
        file = project.folder / "reports" / f"{today}-report{f'-{number}' if number > 1 else ''}.md"
        project.require_inside(file)
        if not file.exists() or _is_untouched(file, owner):
            break
    write_atomically(file, _sealed(page, owner).encode())
    memory.journal.mark("reported")
    return file


def _sealed(page: str, owner: str) -> str:
    digest = hashlib.sha256((owner + page).encode()).hexdigest()[:12]
    return f"{page}\n<!-- errata {digest}: once you edit this file, it is never overwritten -->\n"


def _is_untouched(file: Path, owner: str) -> bool:
    # Text mode, since git may have changed the line ends.
    text = file.read_text(encoding="utf-8", errors="replace")
    return text == _sealed(text.rpartition("\n<!-- errata ")[0], owner)
