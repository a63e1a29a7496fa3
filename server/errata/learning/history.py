"""Finds the past conversations of a project, whichever client held them."""

import contextlib
import datetime as dt
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from errata.clients.registry import CLIENTS
from errata.clients.transcripts import Message, Transcript
from errata.errors import ErrataError, explain
from errata.learning.ownership import Owner, Ownership
from errata.records.dates import parse_date
from errata.settings import Settings
from errata.store.backlog import Progress, unseen
from errata.store.project import Project

Warn = Callable[[str], None]

_SPAN = re.compile(r"(\d{1,4}) ?(d|days?|w|weeks?)")


@dataclass
class PastConversations:
    transcripts: list[Transcript] = field(default_factory=list)
    """Those that were asked for."""
    unplaced: list[Transcript] = field(default_factory=list)
    """Those of folders that are gone, which may have been worktrees of this project."""
    of_others: int = 0


def formats(settings: Settings, place: Path | None = None) -> dict[type[Transcript], Path]:
    """Each kind of transcript that can be read, with `place` or the folder in which its client keeps them."""
    kinds = [client.transcripts for client in CLIENTS.values() if client.transcripts]
    if place:
        return dict.fromkeys(kinds, place.resolve())
    if not settings.reads_history:
        return {}
    return {kind: kind.home(os.environ) for kind in kinds}


def find(
    project: Project,
    warn: Warn,
    place: Path | None = None,
    since: dt.date | None = None,
    *,
    everywhere: bool = False,
) -> PastConversations:
    """This project's conversations, or all that lie in `place`, or with `everywhere` every project's.

    `since` leaves out the files that have not changed since that day. Others may still begin before it.
    """
    if place and not (place.is_file() or place.is_dir()):
        raise ErrataError(f"{place} is neither a file nor a folder. Save the transcript as a file first.")
    history, ownership = PastConversations(), Ownership(project)
    for kind, folder in formats(project.settings, place).items():
        for transcript in kind.below(folder):
            with skipped_if_unreadable(warn):
                if since and dt.date.fromtimestamp(transcript.path.stat().st_mtime) < since:
                    continue
                owner = Owner.THIS_PROJECT if place or everywhere else ownership.of(transcript)
                if owner is Owner.THIS_PROJECT:
                    history.transcripts.append(transcript)
                elif owner is Owner.UNKNOWN:
                    history.unplaced.append(transcript)
                else:
                    history.of_others += 1
    return history


def messages(transcripts: Sequence[Transcript], warn: Warn, progress: Progress = unseen) -> Iterator[Message]:
    """Each once, though a resumed or forked conversation repeats its past."""
    total = sum(transcript.path.stat().st_size for transcript in transcripts if transcript.path.exists())
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        # A conversation that is still going on grows while it is read.
        done = min(done + size, total)
        if total >= 10**6:
            progress("Megabytes read", done // 10**6, total // 10**6)

    seen = set()
    for transcript in transcripts:
        with skipped_if_unreadable(warn):
            for message in transcript.messages(advance):
                if hash(message.identity) not in seen:
                    seen.add(hash(message.identity))
                    yield message


def first_day(since: str) -> dt.date:
    """The day that `--since` means: a date, or a span such as `30d`."""
    if span := _SPAN.fullmatch(since.strip()):
        count = int(span[1])
        length = dt.timedelta(weeks=count) if span[2].startswith("w") else dt.timedelta(days=count)
        return dt.date.today() - length
    try:
        return parse_date(since)
    except ErrataError as error:
        raise ErrataError(f"--since: {error}, or give a span such as 30d.") from None


@contextlib.contextmanager
def skipped_if_unreadable(warn: Warn) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        warn(f"A transcript was skipped: {explain(error)}")
