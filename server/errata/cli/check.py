import os
from collections.abc import Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from errata.checks import audit, examples
from errata.checks.audit import Audit, Scope
from errata.cli.terminal import FINDING, Json, note, opened, print_json
from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.record import Record
from errata.search.texts import statement
from errata.store.project import Project
from errata.wording import findings, verdicts
from errata.wording.findings import Row
from errata.wording.phrases import counted, problem_line


class Format(StrEnum):
    text = "text"
    github = "github"


def run(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Judge these files whole; with --staged or --base, only their changes."),
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Judge what is staged.")] = False,
    base: Annotated[
        str, typer.Option(metavar="REF", help="Judge all changes since REF, by REF's rules.")
    ] = "",
    command: Annotated[str | None, typer.Option(metavar="TEXT", help="Judge one shell command.")] = None,
    run_examples: Annotated[bool, typer.Option("--examples", help="Run every check's examples.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail if anything went unjudged.")] = False,
    format: Annotated[Format, typer.Option(help="github prints workflow annotations.")] = Format.text,
    as_json: Json = False,
) -> None:
    """Judge the uncommitted changes by the rules' checks."""
    if sum(map(bool, (command is not None, run_examples, files or staged or base))) > 1:
        raise ErrataError("--command and --examples each stand alone. Leave out the other arguments.")
    with opened() as memory:
        project, snapshot = memory.project, memory.snapshot()
        if run_examples:
            result = audit.of_rules(project, snapshot)
        elif command is not None:
            result = audit.of_command(project, snapshot, command, os.getcwd())
        else:
            result = audit.of_changes(project, snapshot, Scope(files or (), staged, base))
        breaches = _failed_examples(project, result) if run_examples else _breaches(result)
        rows: dict[str, Sequence[Row]] = {
            "findings": breaches,
            "weakened": [findings.weakened(project, rule) for rule in result.weakened],
            "added": [findings.added(project, rule, _nearest(memory, rule, result)) for rule in result.added],
        }

        gaps = _gaps(project, result)
        remarks = [problem_line(project, problem) for problem in result.remarks]
        if as_json:
            listed = {name: [asdict(row) for row in group] for name, group in rows.items()}
            print_json({**listed, "skipped": [*gaps, *remarks]})
        else:
            render = findings.as_annotation if format == Format.github else findings.as_line
            for group in rows.values():
                for row in group:
                    print(render(row))
            for line in (*gaps, *remarks):
                note(f"errata: {line.removeprefix('Errata: ')}")
            if format == Format.github:
                for line in gaps:
                    print(findings.gap_annotation(line, fails=strict))
            if not breaches:
                note(_summary(result, "every example holds" if run_examples else "no finding", strict))

        is_broken = run_examples and result.rulebook.problems
        if any(row.action == "block" for row in breaches) or is_broken or (strict and gaps):
            raise typer.Exit(FINDING)


def _breaches(result: Audit) -> list[Row]:
    rows = dict.fromkeys(map(findings.found, result.verdict.findings))
    return sorted(rows, key=lambda row: (row.path, row.line))


def _failed_examples(project: Project, result: Audit) -> list[Row]:
    rows: list[Row] = []
    for check in result.rulebook.checks:
        rows += (findings.failed_example(project, check.rule, why) for why in examples.failures(check))
    return rows


def _nearest(memory: Memory, rule: Record, result: Audit) -> Record | None:
    """Among the team's records that were there before, since a log may be public."""
    snapshot, new = memory.snapshot(), {record.file for record in result.added}
    for match in memory.recall(statement(rule), len(new) + 10, floor=0.0, advice=False, snapshot=snapshot):
        record = match.record
        if record.scope == "project" and record.file not in new:
            return record
    return None


def _gaps(project: Project, result: Audit) -> list[str]:
    lines = [problem_line(project, problem) for problem in result.gaps]
    if result.is_cut_short:
        lines.append(verdicts.TOO_LARGE)
    return lines + [verdicts.timed_out(check) for check in result.verdict.timed_out]


def _summary(result: Audit, outcome: str, strict: bool) -> str:
    summary = f"{counted(len(result.rulebook.checks), 'check')}: {outcome}"
    if result.is_complete:
        return f"{summary}."
    consequence = "which fails under --strict" if strict else "as said above"
    return f"{summary}, but not everything was judged, {consequence}."
