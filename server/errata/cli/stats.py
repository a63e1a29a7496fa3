from errata.cli.terminal import Json, opened, respond
from errata.report.statistics import Activity, gather
from errata.tools import reporting


def run(as_json: Json = False) -> None:
    """Count the records, and how often they were delivered, blocked a call or recurred."""
    with opened() as memory:
        found = gather(memory.snapshot(), memory.journal)
        data = {
            "total": found.total,
            "here": found.here,
            **{f"by_{name}": counts for name, counts in found.by.items()},
            "patterns": found.findings.pattern_counts,
            "fixes": found.findings.fix_counts,
            "activity": found.activity,
            "busiest": [_busy(each) for each in found.busiest],
        }
        respond(as_json, data, reporting.figures(found))


def _busy(each: Activity) -> dict[str, object]:
    record = each.record
    return {"id": record.id, "title": record.title, **each.counts, "corrected_again": each.corrected_again}
