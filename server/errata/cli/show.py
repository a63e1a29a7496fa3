from dataclasses import asdict

from errata.cli.terminal import Id, Json, opened, respond
from errata.records.display import label
from errata.report.statistics import activity_of
from errata.tools.browsing import unlinked_neighbours, whole
from errata.tools.reporting import activity


def run(id: Id, as_json: Json = False) -> None:
    """Show one record in full, with its links and its history."""
    with opened(ranking=True) as memory:
        record = memory.read(id, prefix=True)
        snapshot, usage = memory.snapshot(), memory.journal.usage()
        similar, counts = unlinked_neighbours(memory, record), activity_of(record, usage)
        lines = [whole(snapshot, record, similar), ""]
        lines.append(f"On this machine: {activity(counts) or 'never delivered'}.")
        for older in snapshot.predecessors(record):
            if history := activity(activity_of(older, usage)):
                lines.append(f"Before, as {label(older)}: {history}.")
        found = {
            "linked": [other.id for other in snapshot.linked(record)],
            "similar": [other.id for other in similar],
            "activity": counts,
        }
        respond(as_json, asdict(record) | found, lines)
