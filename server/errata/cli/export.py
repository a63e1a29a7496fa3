import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from errata.cli.terminal import FINDING, Json, note, opened, respond
from errata.errors import ErrataError
from errata.exchange import exporting
from errata.records.display import one_line
from errata.store.project import Project
from errata.store.writer import FileWrite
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
        # The export is the whole project's, from whichever package it is run.
        at_root = memory.project.root and memory.at(memory.project.root)
        snapshot = (at_root or memory).snapshot()
        project = snapshot.project
        for problem in snapshot.problems:
            note(problem_line(project, problem))
        records = exporting.chosen(snapshot, to, central=central)
        if left := len(exporting.chosen(snapshot, to, central=True)) - len(records):
            note(f"Left out: {counted(left, 'central record')}. To include them, add --central.")
        if printing:
            sys.stdout.writelines(exporting.json_lines(snapshot, records))
            return

        path = exporting.destination(project, to, output)
        news = exporting.not_yet_said(project, to, path, records)
        if said := len(records) - len(news):
            note(f"Left out: {counted(said, 'record')} that the client reads in the original.")
        changes = exporting.changes(snapshot, to, path, news)
        if not check:
            exporting.carry_out(project, path, changes)
        is_stale = check and bool(changes)
        data = {
            "records": len(news),
            "stale": is_stale,
            "written": [change.path for change in changes if change.after is not None],
            "removed": [change.path for change in changes if change.after is None],
        }
        respond(as_json, data, _summary(project, changes, len(news), is_stale=is_stale))
    if is_stale:
        raise typer.Exit(FINDING)


def _summary(
    project: Project, changes: Sequence[FileWrite], records: int, *, is_stale: bool
) -> Iterator[str]:
    for change in changes:
        verb = "Removed" if change.after is None else "Wrote"
        yield one_line(f"{'Stale:' if is_stale else verb} {project.shown(change.path)}")
    if is_stale:
        yield "Run it without --check."
    elif changes:
        yield f"Exported {counted(records, 'record')}."
    else:
        yield f"Up to date: {counted(records, 'record')}."
