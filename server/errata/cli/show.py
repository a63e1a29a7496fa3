from dataclasses import asdict

from errata.cli.terminal import Id, Json, opened, respond
from errata.report.statistics import activity_of
from errata.tools.browsing import whole
from errata.tools.reporting import activity


def run(id: Id, as_json: Json = False) -> None:
    """Show one record in full, with its links and its history."""
    with opened() as memory:
        record = memory.read(id, prefix=True)
        counts = activity_of(record, memory.journal.usage())
        linked = [other.id for other in memory.snapshot().linked(record)]
        lines = [whole(memory, record), "", f"On this machine: {activity(counts) or 'never delivered'}."]
        respond(as_json, asdict(record) | {"linked": linked, "activity": counts}, lines)
