import os
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from errata.cli.terminal import FINDING, Json, note, opened, print_records, progress, respond
from errata.errors import ErrataError
from errata.exchange.exporting import SHARED_FILES
from errata.exchange.finding import Selection, select, usual_sources
from errata.exchange.importing import Outcome, import_files
from errata.exchange.places import Places
from errata.exchange.sources import SOURCES
from errata.memory import Memory
from errata.records.display import one_line
from errata.wording.phrases import counted, problem_line

_FORMATS = ", ".join(sorted(SOURCES))


def run(
    path: Annotated[
        Path | None, typer.Argument(help="A file or a folder. Without it, list what there is.", exists=True)
    ] = None,
    source: Annotated[str, typer.Option("--from", metavar="FORMAT", help=f"One of {_FORMATS}.")] = "",
    scope: Annotated[
        Literal["project", "global"] | None,
        typer.Option(help="Put everything here, whatever the source says."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the records, and write nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Bring in the rules and memories of other tools. The source is never changed."""
    source = "instructions" if source in SHARED_FILES else source
    if source and source not in SOURCES:
        raise ErrataError(f"Unknown format `{source[:40]}`. Give one of: {_FORMATS}.")
    with opened() as memory:
        places = Places(memory.project, os.environ)
        if path is None:
            _list_sources(memory, places, source, as_json)
            return
        selection = select(path, SOURCES.get(source), places)
        if not (selection.files or selection.problems):
            raise ErrataError(f"Found nothing to import in {path}. Name its format with --from: {_FORMATS}.")
        with progress() as show:
            outcome = import_files(memory, selection, places, scope=scope, dry_run=dry_run, progress=show)
        data = {
            "dry_run": dry_run,
            "formats": sorted({each.name for each in selection.files.values()}),
            "added": outcome.records("added"),
            "present": [record.id for record in outcome.records("present")],
            "forgotten": [record.id for record in outcome.records("forgotten")],
            "masked": [adopted.record.id for adopted in outcome.adopted if adopted.masked],
            "problems": outcome.problems,
            "remarks": outcome.remarks,
        }
        if not as_json:
            if added := outcome.records("added"):
                print_records(added)
            for prefix, problems in (("", outcome.remarks), ("not imported: ", outcome.problems)):
                for each in problems:
                    note(problem_line(memory.project, replace(each, message=prefix + each.message)))
        respond(as_json, data, map(one_line, _summary(memory, selection, outcome, dry_run)))
    if outcome.problems:
        raise typer.Exit(FINDING)


def _list_sources(memory: Memory, places: Places, wanted: str, as_json: bool) -> None:
    found, lines = [], []
    for path, source, selection in usual_sources(places):
        if wanted not in ("", source.name):
            continue
        outcome = import_files(memory, selection, places, dry_run=True)
        if not (items := len(outcome.adopted) + len(outcome.problems)):
            continue
        new = len(outcome.records("added"))
        here = Path.cwd().resolve()
        shown = (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()
        word = f'"{shown}"' if os.name == "nt" else shlex.quote(shown)
        command = f"{memory.settings.command} import {word} --from {source.name}"
        found.append({"format": source.name, "path": path, "items": items, "new": new, "command": command})
        lines += [f"{source.name}: {counted(items, 'item')}, {new:,} new", f"  {one_line(command)}"]
    nothing = "Found no other tool's files for this project or user. For any others, give their path."
    respond(
        as_json,
        found,
        [*lines, "Nothing was imported. Add --dry-run to see the records first."] if found else [nothing],
    )


def _summary(memory: Memory, selection: Selection, outcome: Outcome, dry_run: bool) -> Iterator[str]:
    added, project = outcome.records("added"), memory.project
    formats = ", ".join(sorted({source.name for source in selection.files.values()}))
    verb = "Would import" if dry_run else "Imported"
    yield f"{verb} {counted(len(added), 'record')}{formats and ' from '}{formats}."
    central = Counter(r.project for r in added if Path(r.file).is_relative_to(project.settings.home))
    for name, count in central.items():
        whose = f"the project {name}" if name else "every project"
        yield f"Kept in {project.settings.home}, for {whose}: {count:,}."
    counts = {
        "Already here, and left as they are": len(outcome.records("present")),
        "Forgotten earlier, and left in the trash": len(outcome.records("forgotten")),
        "Records in which a secret was masked": sum(adopted.masked for adopted in outcome.adopted),
        "Not imported": len(outcome.problems),
        "Other markdown files, which --from notes would import": selection.other_notes,
    }
    yield from (f"{what}: {count:,}." for what, count in counts.items() if count)
    for reader in sorted({source.loaded_by for source in selection.files.values()} - {""}) if added else ():
        yield f"{reader} still loads the original. Remove from it what Errata should deliver instead."
