"""Phrases that tools, commands and hooks share."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence

from errata.memory import Saved
from errata.records import globs
from errata.records.display import excerpt, label, one_line
from errata.records.masking import MASK
from errata.records.record import Problem, Record
from errata.store.folders import Folder
from errata.store.project import Project


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def saved_lines(project: Project, saved: Saved) -> list[str]:
    """How every answer about a saved record begins."""
    record = saved.record
    if saved.repeat:
        verdict = "already says this, so nothing new was written"
    else:
        verdict = "updated; the earlier version is in the trash" if saved.replaced else "saved"
    lines = [f"{label(record)} {one_line(project.shown(record.file))}: {verdict}."]
    if not (project.root or saved.repeat or saved.replaced):
        reach = f"the project {one_line(record.project)}" if record.project else "every project"
        lines.append(f"There is no project folder here, so it is kept centrally and applies to {reach}.")
    if not saved.repeat:
        lines += _reach(project, record)
    if saved.masked:
        lines.append(f"What looked like a secret was masked as {MASK}.")
    return lines


def _reach(project: Project, record: Record) -> Iterator[str]:
    """Where the record applies, if that is not what its author may think."""
    folder = project.folder_of(record.file)
    if folder.tier == "private":
        yield "It is private: for this user in this project, and never committed."
    elif folder.base == project.package:
        yield f"It applies in {one_line(project.shown(folder.base))} alone, and its paths start there."
    yield from _misplaced_globs(project, folder, record.paths)


def _misplaced_globs(project: Project, folder: Folder, paths: Sequence[str]) -> Iterator[str]:
    """Those written as if paths started in the working directory, or at the root."""
    places = (project.settings.start, project.base)
    starts = [place for place in places if place != folder.base and place.is_relative_to(project.base)]
    if not (paths and starts):
        return
    files = [path for file in project.files() or () if (path := project.from_base(folder, file))]
    base = folder.base.as_posix()
    for glob in paths:
        if _matches_any(glob, files):
            continue
        readings = [posixpath.relpath(f"{start.as_posix()}/{glob}", base) for start in starts]
        if meant := next((reading for reading in readings if _matches_any(reading, files)), None):
            yield (
                f"Warning: `{one_line(glob)}` matches no file, since paths start in the folder that holds"
                f" the records. `{one_line(meant)}` would."
            )
        elif glob.startswith("../") and folder.base == project.package:
            yield f"Warning: `{one_line(glob)}` leads out of the package. Save this record from the root."


def _matches_any(glob: str, paths: Sequence[str]) -> bool:
    return any(globs.matches([glob], path) for path in paths)


def shell_command(program: str, command: str, id: str) -> str:
    """A command on one record, which runs as it is printed whatever the id."""
    end_of_options = " --" if id.startswith("-") else ""
    return f"{program} {command}{end_of_options} {shlex.quote(one_line(id))}"


def problem_line(project: Project, problem: Problem) -> str:
    return one_line(f"{project.shown(problem.file)}:{problem.line}: ") + f" {excerpt(problem.message)}"
