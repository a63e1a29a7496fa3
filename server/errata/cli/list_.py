from typing import Annotated, Literal

import typer

from errata.cli.terminal import Json, note, opened, print_json, print_records
from errata.records.record import KINDS, STATUSES, Kind, Status


def run(
    keywords: Annotated[list[str] | None, typer.Argument(help="Words that must all occur.")] = None,
    kind: Annotated[
        Kind | None, typer.Option("--kind", "-k", metavar="KIND", help=f"Only one of {', '.join(KINDS)}.")
    ] = None,
    status: Annotated[
        Literal[Status, "all"],
        typer.Option("--status", metavar="STATUS", help=f"Only one of {', '.join(STATUSES)}, or all."),
    ] = "open",
    category: Annotated[str, typer.Option(help="Only this category.")] = "",
    project: Annotated[str, typer.Option(help="Only this project's records.")] = "",
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=1, help="At most this many.")] = None,
    as_json: Json = False,
) -> None:
    """List records, newest first."""
    with opened() as memory:
        filters = {"kind": kind or "", "category": category, "status": "" if status == "all" else status}
        records = memory.search(" ".join(keywords or ()), project=project, **filters)[:limit]
        snapshot, command = memory.snapshot(), memory.settings.command
        if as_json:
            print_json(records)
        elif records:
            print_records(records, {record.id for record in records if snapshot.is_muted(record)})
        else:
            note(
                "No record matches."
                if snapshot.here
                else f'No records yet. Try: {command} add "Use pnpm, never npm"'
            )
        if snapshot.problems:
            note(f"Files that need attention: {len(snapshot.problems):,}. Run {command} doctor")
