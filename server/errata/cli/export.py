import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from errata.cli.terminal import FINDING, Json, note, opened, respond
from errata.errors import ErrataError
from errata.exchange import exporting
from errata.records.display import one_line
from errata.wording.phrases import counted, problem_line

Target = Literal["claude-md", "agents-md", "claude-rules", "cursor", "jsonl"]


def run(
    to: Annotated[Target, typer.Option(help="The format.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="PATH", help="Another file or folder; jsonl is printed without."
        ),
    ] = None,
    central: Annotated[bool, typer.Option("--central", help="Add your central records.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit with 1 if stale.")] = False,
    as_json: Json = False,
) -> None:
    """Write the records for agents that have no Errata, or as JSON Lines."""
    printing = to == "jsonl" and output is None
    if printing and (check or as_json):
        raise ErrataError("With --to jsonl, --check and --json need a file. Give it with --output.")
    with opened() as memory:
        shown = memory.project.shown
        for problem in memory.snapshot().problems:
            note(problem_line(memory.project, problem))
        records = exporting.chosen(memory, to, central=central)
        if left := len(exporting.chosen(memory, to, central=True)) - len(records):
            note(f"Left out: {counted(left, 'central record')}. To include them, add --central.")
        if printing:
            sys.stdout.writelines(exporting.json_lines(memory, records))
            return
        changes = exporting.changes(memory, to, records, output and Path(os.path.abspath(output)))
        if not check:
            exporting.carry_out(changes)
        data = {
            "records": len(records),
            "stale": check and bool(changes),
            "written": [change.path for change in changes if change.after is not None],
            "removed": [change.path for change in changes if change.after is None],
        }
        lines = [
            one_line(f"{'Stale:' if check else 'Removed' if c.after is None else 'Wrote'} {shown(c.path)}")
            for c in changes
        ]
        done = f"{'Exported' if changes else 'Up to date:'} {counted(len(records), 'record')}."
        respond(as_json, data, [*lines, "Run it without --check." if data["stale"] else done])
    if data["stale"]:
        raise typer.Exit(FINDING)
