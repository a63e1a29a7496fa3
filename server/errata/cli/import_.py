import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from errata.cli.terminal import FINDING, Json, note, opened, print_records, progress, respond
from errata.errors import ErrataError
from errata.exchange.exporting import SHARED_FILES
from errata.exchange.finding import Selection, select, usual_selections
from errata.exchange.importers import IMPORTERS, notes
from errata.exchange.importing import Import, Imported
from errata.exchange.tool_folders import ToolFolders
from errata.memory import Memory
from errata.records.display import one_line
from errata.records.record import Problem, Record
from errata.session import briefing
from errata.store.project import Project
from errata.store.provenance import Provenance
from errata.wording import cautions, unasked
from errata.wording.phrases import counted, problem_line

_FORMATS = ", ".join(sorted(IMPORTERS))


def run(
    path: Annotated[
        Path | None, typer.Argument(help="A file or a folder. Without it, list what there is.", exists=True)
    ] = None,
    source: Annotated[str, typer.Option("--from", metavar="FORMAT", help=f"One of {_FORMATS}.")] = "",
    scope: Annotated[
        Literal["project", "private", "global"] | None,
        typer.Option(help="Put everything here, whatever the source says."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the records, and write nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Bring in the rules and memories of other tools. The source is never changed."""
    if source in SHARED_FILES:
        source = "instructions"
    if source and source not in IMPORTERS:
        raise ErrataError(f"Unknown format `{source[:40]}`. Give one of: {_FORMATS}.")
    with opened() as memory:
        project, before = memory.project, memory.snapshot().open
        folders = ToolFolders(project, os.environ)
        outdated = list(Provenance(project).outdated(before))
        if path is None:
            _list_sources(memory, folders, source, as_json)
            _note_each(project, outdated)
            return

        selection = select(path, IMPORTERS.get(source), folders)
        if not (selection.files or selection.problems):
            raise ErrataError(f"Found nothing to import in {path}. Name its format with --from: {_FORMATS}.")
        with progress() as show:
            reading = Import(selection, folders, scope, show)
            outcome = reading.outcome(memory.adopt(reading.arrivals(), dry_run=dry_run, progress=show))
        added = outcome.records("added")
        left_out = _standing_left_out(before, added)
        data = {
            "dry_run": dry_run,
            "formats": sorted({importer.name for importer in selection.files.values()}),
            "added": added,
            "present": [record.id for record in outcome.records("present")],
            "forgotten": [record.id for record in outcome.records("forgotten")],
            "masked": [adopted.record.id for adopted in outcome.adopted if adopted.masked],
            "problems": outcome.problems,
            "remarks": outcome.remarks,
            "stale": outdated,
            "standing_left_out": left_out,
        }
        if not as_json:
            if added:
                print_records(added)
            _note_each(project, [*outcome.remarks, *outdated])
            _note_each(project, outcome.problems, "not imported: ")
        lines = [*_summary(project, selection, outcome, dry_run), *_advice(selection, added, left_out)]
        lines += cautions.never_committed(project, added)
        if outdated:
            lines.append(f"No longer in their source: {len(outdated):,}.")
        respond(as_json, data, map(one_line, lines))
    if outcome.problems:
        raise typer.Exit(FINDING)


def _note_each(project: Project, problems: Sequence[Problem], prefix: str = "") -> None:
    for problem in problems:
        note(problem_line(project, replace(problem, message=prefix + problem.message)))


def _list_sources(memory: Memory, folders: ToolFolders, wanted: str, as_json: bool) -> None:
    found, lines = [], []
    for path, importer, selection in usual_selections(folders):
        if wanted not in ("", importer.name):
            continue
        reading = Import(selection, folders)
        outcome = reading.outcome(memory.adopt(reading.arrivals(), dry_run=True))
        items, new = len(outcome.adopted) + len(outcome.problems), len(outcome.records("added"))
        if not items:
            continue
        command = f"{memory.settings.command} import {_as_argument(path)} --from {importer.name}"
        found.append({"format": importer.name, "path": path, "items": items, "new": new, "command": command})
        lines += [f"{importer.name}: {counted(items, 'item')}, {new:,} new", f"  {one_line(command)}"]
    if found:
        lines.append("Nothing was imported. Add --dry-run to see the records first.")
    else:
        lines.append("Found no other tool's files for this project or user. For any others, give their path.")
    respond(as_json, found, lines)


def _as_argument(path: Path) -> str:
    here = Path.cwd().resolve()
    if path.is_relative_to(here):
        path = path.relative_to(here)
    return f'"{path.as_posix()}"' if os.name == "nt" else shlex.quote(path.as_posix())


def _standing_left_out(before: Sequence[Record], added: Sequence[Record]) -> int:
    """How many standing rules the briefing has no room for, if some were added."""
    new = [record for record in added if record.always and record.status == "open"]
    if not new:
        return 0
    standing = [*(record for record in before if record.always), *new]
    return len(standing) - len(
        briefing.standing_rules(standing, briefing.CEILING - unasked.BRIEFING_OVERHEAD)
    )


def _summary(project: Project, selection: Selection, outcome: Imported, dry_run: bool) -> Iterator[str]:
    added, home = outcome.records("added"), project.settings.home
    headline = f"{'Would import' if dry_run else 'Imported'} {counted(len(added), 'record')}"
    if formats := sorted({importer.name for importer in selection.files.values()}):
        headline += f" from {', '.join(formats)}"
    yield f"{headline}."
    central = Counter(_audience(record) for record in added if Path(record.file).is_relative_to(home))
    for audience, count in central.items():
        yield f"Kept in {home}, for {audience}: {count:,}."
    counts = {
        "Already here, and left as they are": len(outcome.records("present")),
        "Forgotten earlier, and left in the trash": len(outcome.records("forgotten")),
        "Records in which a secret was masked": sum(adopted.masked for adopted in outcome.adopted),
        "Not imported": len(outcome.problems),
        "Other markdown files, which --from notes would import": selection.other_notes,
    }
    for what, count in counts.items():
        if count:
            yield f"{what}: {count:,}."


def _audience(record: Record) -> str:
    if record.scope == "private":
        return "you alone in this project"
    return f"the project {record.project}" if record.project else "every project"


def _advice(selection: Selection, added: Sequence[Record], standing_left_out: int) -> Iterator[str]:
    if not added:
        return
    importers = selection.files.values()
    for reader in sorted({importer.loaded_by for importer in importers if importer.loaded_by}):
        if any(record.source for record in added):
            yield f"{reader} still loads the original. Meanwhile, Errata repeats a rule only at an action."
        else:
            yield f"{reader} still loads the original. Remove from it what Errata should deliver instead."
    if standing_left_out:
        yield (
            f"The briefing has no room for {counted(standing_left_out, 'standing rule')}."
            " Keep `always: true` on the few that every conversation needs; the others are recalled."
        )
    if notes.IMPORTER in importers:
        yield "Notes become context. For post-mortems, which the report should count, use --from lessons."
