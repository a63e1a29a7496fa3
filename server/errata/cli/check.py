import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from errata.checks import calls, diffs, examples
from errata.checks.action import Action
from errata.checks.changes import Change
from errata.checks.check import Finding
from errata.checks.judge import judge
from errata.checks.rulebook import Rulebook
from errata.cli.terminal import FINDING, Json, note, opened, print_json
from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.display import one_line
from errata.records.record import Record
from errata.snapshot import Snapshot
from errata.wording import verdicts
from errata.wording.phrases import counted, problem_line

# No prompt is waiting here.
_SECONDS = 20.0


class Format(StrEnum):
    text = "text"
    github = "github"


@dataclass(frozen=True)
class Row:
    path: str
    line: int
    id: str
    title: str
    action: str
    target: str = ""
    evidence: str = ""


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
    format: Annotated[Format, typer.Option(help="github prints workflow annotations.")] = Format.text,
    as_json: Json = False,
) -> None:
    """Judge the uncommitted changes by the rules' checks."""
    if sum(map(bool, (command is not None, run_examples, files or staged or base))) > 1:
        raise ErrataError("--command and --examples each stand alone. Leave out the other arguments.")
    with opened() as memory:
        project, present = memory.project, memory.snapshot().rulebook
        rulebook = _rules_at(memory, base) if base else present
        skipped = [
            problem_line(project, problem)
            for problem in (*memory.snapshot().file_problems, *rulebook.problems)
        ]
        if run_examples:
            rows = [
                _about(memory, c.rule, "block", why) for c in rulebook.checks for why in examples.failures(c)
            ]
        else:
            if command is None:
                action = Action(project.branch(), changes=_changes(memory, files or [], base, staged))
            else:
                call = calls.understand("Bash", {"command": command}, os.getcwd(), _SECONDS)
                action = call.action(project)
                skipped += [verdicts.TOO_LARGE] * call.is_cut_short
            verdict = judge(rulebook.checks, action, _SECONDS, every=True)
            rows = sorted(dict.fromkeys(map(_row, verdict.findings)), key=lambda row: (row.path, row.line))
            skipped += map(verdicts.timed_out, verdict.timed_out)
        weakened = [
            _about(memory, rule, "warn", "this change weakens its checks")
            for rule in rulebook.weakened_in(present)
        ]

        if as_json:
            print_json(
                {"findings": [*map(asdict, rows)], "weakened": [*map(asdict, weakened)], "skipped": skipped}
            )
        else:
            for row in (*rows, *weakened):
                print(_annotation(row) if format == Format.github else _line(row))
            for line in skipped:
                note(f"errata: {line.removeprefix('Errata: ')}")
            if not rows:
                outcome = "every example holds" if run_examples else "no finding"
                note(f"{counted(len(rulebook.checks), 'check')}: {outcome}.")
        if any(row.action == "block" for row in rows) or (run_examples and rulebook.problems):
            raise typer.Exit(FINDING)


def _rules_at(memory: Memory, ref: str) -> Rulebook:
    """So that a change cannot excuse itself by editing the rule."""
    project, snapshot = memory.project, memory.snapshot()
    then = diffs.records_at(_root(memory), project.folder, ref) if project.holds_its_records else ()
    central = (record for record in snapshot.open if not snapshot.is_committed(record))
    return Rulebook(Snapshot(project, [*then, *central], ()).open)


def _root(memory: Memory) -> Path:
    if not (memory.project.git_dir and memory.project.root):
        raise ErrataError(
            "This is not a git repository, so it has no changes to judge. Name the files instead."
        )
    return memory.project.root


def _changes(memory: Memory, files: Sequence[Path], base: str, staged: bool) -> list[Change]:
    project = memory.project
    root = project.root or project.settings.start
    changes = []
    if project.git_dir or not files or base or staged:
        changes = diffs.changes(_root(memory), diffs.starting_point(root, base), staged=staged)
    if files:
        named = [_inside(memory, file, changes) for file in files]
        changes = [change for change in changes if _is_under(change.path, named)]
        if not (base or staged):
            changes += _whole(memory, root, named, {change.path for change in changes})
    return [change for change in changes if not project.is_record(str(root / change.path))]


def _inside(memory: Memory, file: Path, changes: Sequence[Change]) -> str:
    folder = memory.project.relative(file if file.is_dir() else file.parent)
    path = None if folder is None else folder if file.is_dir() else f"{folder}/{file.name}".removeprefix("./")
    if path is None or not (os.path.lexists(file) or any(change.path == path for change in changes)):
        raise ErrataError(f"{file} is not a file of this project. Check the path.")
    return path


def _whole(memory: Memory, root: Path, named: Sequence[str], changed: set[str]) -> list[Change]:
    """Every line of the named files. One that git does not know counts as new."""
    known = {path for path in memory.project.files() or () if _is_under(path, named)}
    paths = known | {path for path in named if (root / path).is_file()}
    whole = (Change(path, None, diffs.on_disk(root / path)) for path in sorted(paths))
    return [
        replace(c, is_written=False) if memory.project.git_dir and c.path in known | changed else c
        for c in whole
    ]


def _is_under(path: str, named: Sequence[str]) -> bool:
    return any(name in (".", path) or path.startswith(f"{name}/") for name in named)


def _row(finding: Finding) -> Row:
    check, subject = finding.check, finding.subject
    place = (subject.path, subject.line) if subject.path else ("command", 1)
    return Row(
        *place, check.rule.id, check.rule.title, check.action, check.target.name, verdicts.evidence(finding)
    )


def _about(memory: Memory, rule: Record, action: str, message: str) -> Row:
    return Row(memory.project.shown(rule.file), 1, rule.id, rule.title, action, evidence=message)


def _message(row: Row) -> str:
    remark = row.evidence if not row.target else "" if row.action == "block" else "warning"
    return one_line(f"[{row.id}] {one_line(row.title, 300)}{remark and f' ({remark})'}")


def _line(row: Row) -> str:
    # A file called `::error` must not command the CI runner that reads this.
    path = f"./{row.path}" if row.path.lstrip().startswith("::") else row.path
    return f"{one_line(path)}:{row.line}: {_message(row)}"


def _annotation(row: Row) -> str:
    def escaped(text: str, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", text)

    level = "error" if row.action == "block" else "warning"
    return f"::{level} file={escaped(one_line(row.path), ':,')},line={row.line}::{escaped(_message(row), '')}"
