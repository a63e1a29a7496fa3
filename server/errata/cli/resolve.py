from typing import Annotated

import typer

from errata.cli.terminal import Ids, Json, find, opened, respond
from errata.records.display import line
from errata.records.record import PRESCRIPTIONS
from errata.report.findings import prescribed_type


def run(
    ids: Ids,
    resolution: Annotated[str, typer.Option("--resolution", "-m", help="What fixed them, and where it is.")],
    kind: Annotated[str, typer.Option("--type", help=f"The kind of fix: {', '.join(PRESCRIPTIONS)}.")] = "",
    as_json: Json = False,
) -> None:
    """Mark lessons and decisions as fixed, all or none."""
    with opened() as memory:
        chosen = [find(memory, id) for id in ids]
        kind = kind or prescribed_type(chosen, memory.snapshot(), memory.journal)
        records = memory.resolve([record.file for record in chosen], resolution, kind)
        respond(as_json, records, (f"Resolved: {line(record)}" for record in records))
