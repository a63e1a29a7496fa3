"""Phrases that tools, commands and hooks share."""

import shlex

from errata.memory import Saved
from errata.records.display import excerpt, label, one_line
from errata.records.masking import MASK
from errata.records.record import Problem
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
    if saved.masked:
        lines.append(f"What looked like a secret was masked as {MASK}.")
    return lines


def shell_command(program: str, command: str, id: str) -> str:
    """A command on one record, which runs as it is printed whatever the id."""
    end_of_options = " --" if id.startswith("-") else ""
    return f"{program} {command}{end_of_options} {shlex.quote(one_line(id))}"


def problem_line(project: Project, problem: Problem) -> str:
    return one_line(f"{project.shown(problem.file)}:{problem.line}: ") + f" {excerpt(problem.message)}"
