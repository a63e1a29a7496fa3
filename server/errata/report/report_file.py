"""The report as it is saved for the team. It is made of the team's files alone, so it quotes no others."""

import datetime as dt
import hashlib
import itertools
from dataclasses import replace
from pathlib import Path

from errata.records.record import Record
from errata.report import news, page
from errata.report.guesses import Compare
from errata.report.relapses import is_evidence
from errata.report.report import Report, make_of
from errata.snapshot import Snapshot
from errata.store import pattern_files
from errata.store.journal import Journal
from errata.store.project import Project
from errata.store.writer import write_atomically

_SEAL = "\n<!-- errata "


def save(report: Report, snapshot: Snapshot, journal: Journal, compare: Compare) -> Path:
    project = snapshot.project
    shared = [record for record in snapshot.here if is_shared(record, snapshot)]
    if len(shared) < len(snapshot.here):
        files = pattern_files.load(project, shared_only=True)
        report = make_of(shared, files, snapshot, journal, compare)
    # This page replaces one of today, so it has to tell that one's news too.
    today = dt.date.today()
    earlier = [each for each in news.past_reports(project, journal) if each.day != today]
    report = replace(report, news=news.since(earlier[-1], report.findings) if earlier else None)
    personal = sum(is_evidence(record) and not is_shared(record, snapshot) for record in snapshot.open)

    owner = "" if project.holds_its_records else project.name
    file = _free_file(project, today, owner)
    write_atomically(
        file, _sealed(page.render(report, personal, news.reports_folder(project), today), owner).encode()
    )
    journal.mark("reported")
    return file


def is_shared(record: Record, snapshot: Snapshot) -> bool:
    """Whether all who read this project's reports and patterns can read the record too."""
    project, folder = snapshot.project, snapshot.folder_of(record)
    if folder.path == project.folder:
        return True
    return folder.is_cloned and project.root is not None and folder.path.is_relative_to(project.root)


def _free_file(project: Project, today: dt.date, owner: str) -> Path:
    file = news.reports_folder(project) / f"{today}-report.md"
    for number in itertools.count(2):
        project.require_inside(file)
        if not file.exists() or _is_untouched(file, owner):
            break
        file = file.with_name(f"{today}-report-{number}.md")
    return file


def _sealed(text: str, owner: str) -> str:
    digest = hashlib.sha256((owner + text).encode()).hexdigest()[:12]
    return f"{text}{_SEAL}{digest}: once you edit this file, it is never overwritten -->\n"


def _is_untouched(file: Path, owner: str) -> bool:
    # Text mode, since git may have changed the line ends.
    text = file.read_text(encoding="utf-8", errors="replace")
    return text == _sealed(text.rpartition(_SEAL)[0], owner)
