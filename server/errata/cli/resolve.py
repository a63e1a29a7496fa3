from typing import Annotated

import typer

from errata.cli.terminal import Ids, Json, find, opened, respond
from errata.records.display import line
from errata.records.record import PRESCRIPTIONS


def run(
    ids: Ids,
    resolution: Annotated[str, typer.Option("--resolution", "-m", help="What fixed them, and where it is.")],
    kind: Annotated[str, typer.Option("--type", help=f"The kind of fix: {', '.join(PRESCRIPTIONS)}.")] = "",
    as_json: Json = False,
) -> None:
    """Mark lessons and decisions as fixed, all or none."""
    with opened() as memory:
        records = memory.resolve([find(memory, id).file for id in ids], resolution, kind)
        respond(as_json, records, (f"Resolved: {line(record)}" for record in records))
