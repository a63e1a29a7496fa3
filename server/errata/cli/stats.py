from errata.cli.terminal import Json, opened, respond
from errata.report.statistics import gather
from errata.tools import reporting


def run(as_json: Json = False) -> None:
    """Count the records, and how often they were delivered, blocked a call or recurred."""
    with opened() as memory:
        found = gather(memory)
        busiest = [{"id": record.id, "title": record.title, **counts} for record, counts in found.busiest]
        by = {f"by_{name}": counts for name, counts in found.by.items()}
        data = {"total": found.total, **by, "activity": found.activity, "busiest": busiest}
        respond(as_json, data, reporting.figures(found))
