import os
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from errata.checks import audit, calls, examples
from errata.checks.audit import Scope
from errata.cli import check_history
from errata.cli.terminal import FINDING, Json, note, opened, opened_at, print_json
from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.display import one_line
from errata.records.record import Record
from errata.search.texts import statement
from errata.store import work_trees
from errata.store.project import Project
from errata.wording import findings
from errata.wording.findings import Printout

_PARSING_SECONDS = 20.0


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
    history: Annotated[
        bool,
        typer.Option("--history", help="Count how often each rule would have fired in past conversations."),
    ] = False,
    since: Annotated[
        str, typer.Option(metavar="WHEN", help="With --history: from this date, or for `30d` or `6w`.")
    ] = "",
    transcripts: Annotated[
        Path | None, typer.Option(metavar="PATH", help="With --history: a transcript, or a folder of them.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail if anything went unjudged.")] = False,
    format: Annotated[Format, typer.Option(help="github prints workflow annotations.")] = Format.text,
    as_json: Json = False,
) -> None:
    """Judge the uncommitted changes by the rules' checks."""
    if sum(map(bool, (command is not None, run_examples, history, files or staged or base))) > 1:
        raise ErrataError("--command, --examples and --history each stand alone. Leave out the others.")
    if history:
        check_history.run(since, transcripts, as_json)
        return
    if since or transcripts:
        raise ErrataError("--since and --transcripts are for past conversations. Add --history.")
    with opened() as memory:
        printout = Printout(memory.project)
        if run_examples:
            _run_examples(memory, printout)
        elif command is not None:
            _judge_command(memory, command, printout)
        else:
            for root, scope in _scopes(memory.project, Scope(files or (), staged, base)).items():
                _judge_changes(opened_at(memory, root), scope, printout)

    if as_json:
        print_json(printout.as_data())
    else:
        _print(printout, format, strict)
        if not printout.findings:
            note(printout.summary("every example holds" if run_examples else "no finding", strict=strict))
    if printout.blocks or (strict and printout.gaps) or (run_examples and printout.has_broken_checks):
        raise typer.Exit(FINDING)


def _scopes(project: Project, scope: Scope) -> dict[Path, Scope]:
    """The work trees that are meant. A folder that is none stands for those in it."""
    below = work_trees.below(project)
    if below and not scope.files:
        return dict.fromkeys(below, scope)
    # A project without git has files of its own, which its folders stand for.
    if project.git_dir or not project.root:
        files = []
        for file in scope.files:
            files += [root for root in below if root.is_relative_to(file.resolve())] or [file]
        scope = replace(scope, files=files)
    scopes = audit.work_trees(project, scope)
    if bare := next(filter(work_trees.is_bare, scopes), None):
        raise ErrataError(
            f"{bare} is a bare repository, with no files to judge. Run this in a worktree of it."
        )
    return scopes


def _run_examples(memory: Memory, printout: Printout) -> None:
    tried: set[str] = set()
    for root in (memory.project.base, *work_trees.below(memory.project)):
        place = opened_at(memory, root)
        result = audit.of_rules(place.project, place.snapshot())
        printout.add(root, result)
        for check in result.rulebook.checks:
            if check.rule.file not in tried:
                for why in examples.failures(check):
                    printout.add_failed_example(check.rule, why)
        tried.update(rule.file for rule in result.rulebook.rules)


def _judge_command(memory: Memory, command: str, printout: Printout) -> None:
    """By the rules that a hook would use."""
    from errata.hooks import routing

    call = calls.understand("Bash", {"command": command}, os.getcwd(), _PARSING_SECONDS)
    if there := routing.where_it_runs(memory, call):
        memory = opened_at(memory, there.project.base)
    elif below := work_trees.below(memory.project):
        example = one_line(below[0].relative_to(memory.project.base).as_posix())
        printout.gaps.append(
            f"The rules of the work trees below were not used. Run this in one, such as {example}."
        )
    printout.add(
        memory.project.base, audit.of_command(memory.project, memory.snapshot(), command, os.getcwd())
    )


def _judge_changes(memory: Memory, scope: Scope, printout: Printout) -> None:
    result = audit.of_changes(memory.project, memory.snapshot(), scope)
    printout.add(memory.project.base, result)
    for rule in result.added:
        printout.add_new_rule(rule, _nearest(memory, rule, {record.file for record in result.added}))


def _nearest(memory: Memory, rule: Record, new_files: set[str]) -> Record | None:
    """Among the team's records that were there before, since a log may be public."""
    place = memory.at(Path(rule.file).parent) or memory
    for match in place.recall(statement(rule), len(new_files) + 10, floor=0.0, advice=False):
        if match.record.scope == "project" and match.record.file not in new_files:
            return match.record
    return None


def _print(printout: Printout, format: Format, strict: bool) -> None:
    for row in printout.rows:
        print(findings.as_annotation(row) if format == Format.github else findings.as_line(row))
    if format == Format.github:
        for line in printout.gaps:
            print(findings.gap_annotation(line, fails=strict))
    for line in (*printout.gaps, *printout.remarks):
        note(f"errata: {line.removeprefix('Errata: ')}")
