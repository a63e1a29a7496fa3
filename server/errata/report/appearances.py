"""Open records that work, and may not do what their author thinks. Each finding is a sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from errata.errors import ErrataError
from errata.records.display import excerpt, label
from errata.records.reading import LAYOUTS, parse
from errata.records.record import Record
from errata.snapshot import Snapshot

# What editors and people note about a file, expecting nothing of it.
_NOTES = frozenset(
    """
    aliases author authors consulted created cssclasses deciders decision_makers informed modified owner
    reviewer reviewers updated
    """.split()  # noqa: SIM905
)
_MOST_KEYS = 10
_SET_ASIDE = re.compile(r"(?i)_?(?:archived?|drafts?|old|deprecated|disabled|retired)")
# What Finder, Explorer, iCloud, Google Drive, OneDrive and people add to the name of a copy.
_COPY = re.compile(r"(?:(?: -)? [Cc]opy)?(?: \d| \(\d\))?$|-(?:DESKTOP|LAPTOP)-\w+$|\.old$")


def findings(snapshot: Snapshot) -> Iterator[str]:
    for find in (_unused_keys, _folders_set_aside, _copies, _wide_supersessions):
        yield from find(snapshot)


def _unused_keys(snapshot: Snapshot) -> Iterator[str]:
    """Of a file with a problem, that has told what it can."""
    troubled = {problem.file for problem in snapshot.file_problems}
    files = defaultdict(list)
    for record in snapshot.in_work_tree:
        if record.file not in troubled:
            for key in _unused_keys_of(record, snapshot):
                files[key].append(record.file)
    named = []
    for key, (first, *others) in list(files.items())[:_MOST_KEYS]:
        more = f" and {len(others):,} more" if others else ""
        named.append(f"`{excerpt(key, 40)}` ({snapshot.project.shown(first)}{more})")
    if named:
        remedy = "If the agent should know one, say it below the header"
        yield f"These keys have no effect: {', '.join(named)}. {remedy}."


def _unused_keys_of(record: Record, snapshot: Snapshot) -> list[str]:
    try:
        entries = parse(Path(record.file).read_bytes(), record.kind, record.file).entries
    except (OSError, ErrataError):
        # It has changed since the snapshot.
        return []
    unused = [key for key in entries if key not in LAYOUTS[record.kind].keys and key not in _NOTES]
    if record.project and snapshot.is_committed(record) and not snapshot.project.is_called(record.project):
        unused.append("project")
    return unused


def _folders_set_aside(snapshot: Snapshot) -> Iterator[str]:
    for folder, count in Counter(Path(record.file).parent for record in snapshot.in_work_tree).items():
        if _SET_ASIDE.fullmatch(folder.name):
            records = "1 open record" if count == 1 else f"{count:,} open records"
            remedy = "A folder switches nothing off; for that, write `status: archived`"
            yield f"{snapshot.project.shown(folder)} holds {records}. {remedy}."


def _copies(snapshot: Snapshot) -> Iterator[str]:
    files = {record.file for record in snapshot.all}
    for record in snapshot.in_work_tree:
        file = Path(record.file)
        original = file.with_name(_COPY.sub("", file.stem) + file.suffix)
        if original != file and str(original) in files:
            remedy = "merge what it adds and delete it, or rename it"
            yield f"{snapshot.project.shown(file)} may be a copy of {original.name}, and applies; {remedy}."


def _wide_supersessions(snapshot: Snapshot) -> Iterator[str]:
    for record in snapshot.in_work_tree:
        if record.supersedes and len(older := snapshot.predecessors(record)) > len(record.supersedes):
            links = ", ".join(snapshot.link_to(snapshot.name_of(each)) for each in older)
            yield f"A link of {label(record)} fits several files, so it archives all of {links}; name one."
