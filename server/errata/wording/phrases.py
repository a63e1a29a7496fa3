"""Phrases that tools, commands and hooks share."""

import shlex
from collections.abc import Iterator, Sequence

from errata.memory import Saved
from errata.records import globs
from errata.records.display import excerpt, label, one_line
from errata.records.masking import MASK
from errata.records.record import Problem, Record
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
    folder, start = project.folder_of(record.file), project.settings.start
    if folder.tier == "private":
        yield "It is private: for this user in this project, and never committed."
    elif folder.base == project.package:
        yield f"It applies in {one_line(project.shown(folder.base))} alone, and its paths start there."
    if record.paths and start != folder.base and start.is_relative_to(folder.base):
        prefix = start.relative_to(folder.base).as_posix()
        files = [path for file in project.files() or () if (path := project.from_base(folder, file))]
        for glob in record.paths:
            meant = f"{prefix}/{glob.removeprefix('./').removeprefix('/')}"
            if _matches_any(meant, files) and not _matches_any(glob, files):
                yield (
                    f"Warning: `{one_line(glob)}` matches no file, since paths do not start in this folder."
                    f" `{one_line(meant)}` would."
                )


def _matches_any(glob: str, paths: Sequence[str]) -> bool:
    return any(globs.matches([glob], path) for path in paths)


def shell_command(program: str, command: str, id: str) -> str:
    """A command on one record, which runs as it is printed whatever the id."""
    end_of_options = " --" if id.startswith("-") else ""
    return f"{program} {command}{end_of_options} {shlex.quote(one_line(id))}"


def problem_line(project: Project, problem: Problem) -> str:
    return one_line(f"{project.shown(problem.file)}:{problem.line}: ") + f" {excerpt(problem.message)}"
