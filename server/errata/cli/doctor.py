"""`errata doctor`: where things are, and what needs attention."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import typer

from errata import __version__
from errata.checks import examples
from errata.cli.terminal import FINDING, Json, opened, opened_at, print_json
from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.display import label, one_line
from errata.records.record import Problem
from errata.report import appearances
from errata.report.staleness import stale
from errata.store import pattern_files, work_trees
from errata.wording import cautions
from errata.wording.phrases import counted, problem_line, shell_command

# Gives one sentence for each thing that it finds, with the remedy.
Examination = Callable[[Memory], Iterable[str]]


def _unwritable_folders(memory: Memory) -> Iterator[str]:
    for folder in (memory.project.folder, memory.settings.home, memory.settings.cache, memory.settings.state):
        existing = next(place for place in (folder, *folder.parents) if os.path.exists(place))
        if not (os.path.isdir(existing) and os.access(existing, os.W_OK)):
            yield f"{folder} cannot be written; check its permissions."


def _service_faults(memory: Memory) -> Iterator[str]:
    """Asks the model's API and the library, if the user has set them."""
    encoder = memory.models().encoder()
    try:
        if encoder and encoder.is_remote:
            encoder.encode(["ready"])
        if memory.library:
            memory.library.count()
        if memory.library and not encoder:
            yield "The library needs a model, and there is none."
        elif memory.library and encoder and (mismatch := memory.library.mismatch(encoder)):
            yield mismatch
    except ErrataError as error:
        yield f"A service does not answer: {error}"


def _failing_examples(memory: Memory) -> Iterator[str]:
    """A tool tries them before it saves; an editor does not."""
    for check in memory.snapshot().rulebook.checks:
        for failure in examples.failures(check):
            yield f"{memory.project.shown(check.rule.file)}: {failure}"


def _ignored_by_git(memory: Memory) -> Iterator[str]:
    return cautions.never_committed(memory.project, memory.snapshot().open)


def _muted(memory: Memory) -> Iterator[str]:
    snapshot = memory.snapshot()
    for record in filter(snapshot.is_muted, snapshot.in_work_tree):
        undo = shell_command(memory.settings.command, "unmute", record.id)
        yield f"Muted for you: {label(record)} {one_line(record.title, 80)}. To undo: {undo}"


def _appearances(memory: Memory) -> Iterator[str]:
    return appearances.findings(memory.snapshot())


def _other_folders(memory: Memory) -> Iterator[str]:
    """Those besides the project's and the central one, which the overview names."""
    project, snapshot = memory.project, memory.snapshot()
    for folder, count in Counter(map(snapshot.folder_of, snapshot.in_work_tree)).items():
        if folder.path in (project.folder, memory.settings.home):
            continue
        if folder.tier == "private":
            reach = "for you alone"
        elif folder.is_inherited:
            reach = "added in the main checkout"
        else:
            reach = f"for work in {project.shown(folder.base)}"
        yield f"{project.shown(folder.path)} holds {counted(count, 'open record')}, {reach}."


def _warnings_so_far(memory: Memory) -> list[str]:
    # Reading the journal is what shows whether it is damaged.
    memory.journal.usage()
    return memory.take_warnings()


# What these find makes the command fail.
FAULTS: tuple[Examination, ...] = (
    _unwritable_folders,
    _failing_examples,
    _service_faults,
    _warnings_so_far,
)
# What these find is worth knowing, and may be meant.
ADVICE: tuple[Examination, ...] = (
    _muted,
    _other_folders,
    _ignored_by_git,
    _appearances,
)


def run(as_json: Json = False) -> None:
    """Show where things are, and list the files that need attention."""
    with opened() as memory:
        problems, outdated = _problems(memory), stale(memory.snapshot())
        advice, warnings = _findings(memory, ADVICE), _findings(memory, FAULTS)
        if as_json:
            findings = {"problems": problems, "stale": outdated, "warnings": warnings, "advice": advice}
            print_json(_facts(memory) | findings)
        else:
            print(f"Errata {__version__}")
            for name, fact in _overview(memory).items():
                print(f"{name:<9}{one_line(fact)}")
            faults = [problem_line(memory.project, problem) for problem in problems]
            faults += map(one_line, warnings)
            print("", *(faults or ["Every file reads."]), sep="\n")
            _print_section("Stale:", [problem_line(memory.project, problem) for problem in outdated])
            _print_section("Worth knowing:", [one_line(line) for line in advice])
        if problems or warnings:
            raise typer.Exit(FINDING)


def _problems(memory: Memory) -> list[Problem]:
    """A folder of repositories stands for each of them."""
    found: list[Problem] = []
    for root in (memory.project.base, *work_trees.below(memory.project)):
        place = opened_at(memory, root)
        found += (*place.snapshot().problems, *pattern_files.load(place.project).problems)
    # The central folder is read from each.
    return list(dict.fromkeys(found))


def _findings(memory: Memory, examinations: Iterable[Examination]) -> list[str]:
    return [finding for examine in examinations for finding in examine(memory)]


def _print_section(heading: str, lines: list[str]) -> None:
    if lines:
        print("", heading, *lines, sep="\n")


def _facts(memory: Memory) -> dict[str, object]:
    project, settings, encoder = memory.project, memory.settings, memory.models().encoder()
    return {
        "version": __version__,
        "project": project.name,
        "root": project.root,
        "folder": project.folder,
        "home": settings.home,
        "cache": settings.cache,
        "state": settings.state,
        "records": len(memory.snapshot().here),
        "model": encoder.name if encoder else None,
        "hooks": not settings.off,
    }


def _overview(memory: Memory) -> dict[str, str]:
    project, settings, snapshot = memory.project, memory.settings, memory.snapshot()
    saved_to = project.folders[0].path if project.package else project.folder
    place = "none here, so saves go to the central folder; each repository below has its own records"
    if project.root:
        place = f"{project.name}, at {project.root}"
    return {
        "Project": place,
        "Records": f"{len(snapshot.open):,} open of {len(snapshot.here):,}, saved to {saved_to}",
        "Central": str(settings.home),
        "Index": str(settings.cache),
        "Journal": str(settings.state),
        "Model": _model(memory),
        "Hooks": "off, by ERRATA_OFF" if settings.off else "on",
        "Library": _library(memory),
    }


def _library(memory: Memory) -> str:
    try:
        return f"{counted(memory.library.count(), 'record')}, by ERRATA_LIBRARY" if memory.library else "none"
    except ErrataError:
        return "set, by ERRATA_LIBRARY, but it cannot be read"


def _model(memory: Memory) -> str:
    models = memory.models()
    if encoder := models.encoder():
        advice = f". {models.better} recalls better: to change, set ERRATA_MODEL to it and run"
        return f"{encoder.name}{advice} {memory.settings.command} index" if models.better else encoder.name
    if not models.names:
        return "none, by ERRATA_MODEL: keywords answer alone"
    if all(name.startswith("openai:") for name in models.names):
        return "cannot be used, so keywords answer alone"
    reasons = "".join(f" {name}: {reason.rstrip('.')}." for name, reason in models.failures.items())
    return f"not on disk, so keywords answer alone.{reasons} To fetch it, run {memory.settings.command} index"
