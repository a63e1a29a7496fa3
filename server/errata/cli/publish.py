from typing import Annotated

import typer

from errata.cli.terminal import Json, opened, progress, respond
from errata.exchange.publishing import publish
from errata.records.display import one_line


def run(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what would be sent and removed.")
    ] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take all of this source out of the library.")
    ] = False,
    central: Annotated[
        bool, typer.Option("--central", help="The central records, as ERRATA_PUBLISH_AS.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Mirror this project's open records to the team library."""
    with opened(download=True) as memory, progress() as show:
        done = publish(memory, central=central, remove=remove, dry_run=dry_run, progress=show)
    sent, removed = ("would send", "would remove") if dry_run else ("sent", "removed")
    counts = f"{sent} {len(done.sent):,}, {removed} {len(done.removed):,}, unchanged {done.unchanged:,}"
    names = (f"{sign} {one_line(id)}" for sign, ids in (("+", done.sent), ("-", done.removed)) for id in ids)
    respond(
        as_json,
        vars(done) | {"dry_run": dry_run},
        [*(names if dry_run else ()), f"{one_line(done.source)}: {counts}."],
    )
