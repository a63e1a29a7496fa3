import os
from collections.abc import Iterator
from pathlib import Path

import typer

from errata import __version__
from errata.cli.terminal import FINDING, Json, opened, print_json
from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.display import one_line
from errata.report.staleness import stale
from errata.wording.phrases import problem_line


def run(as_json: Json = False) -> None:
    """Show where things are, and list the files that need attention."""
    with opened() as memory:
        project, settings, snapshot = memory.project, memory.settings, memory.snapshot()
        encoder = memory.models().encoder()
        # Reading the journal is what shows whether it is damaged.
        memory.journal.usage()
        problems, outdated = memory.snapshot().problems, stale(memory)
        folders = (*project.folders, settings.cache, settings.state)
        warnings = [f"{f} cannot be written; check its permissions." for f in folders if not _is_writable(f)]
        warnings += [*_service_faults(memory), *memory.take_warnings()]
        facts = {
            "version": __version__,
            "project": project.name,
            "root": project.root,
            "folder": project.folder,
            "home": settings.home,
            "cache": settings.cache,
            "state": settings.state,
            "records": len(snapshot.here),
            "model": encoder.name if encoder else None,
            "hooks": not settings.off,
        }
        if as_json:
            print_json(facts | {"problems": problems, "stale": outdated, "warnings": warnings})
        else:
            print(f"Errata {__version__}")
            for name, fact in _overview(memory).items():
                print(f"{name:<9}{one_line(fact)}")
            findings = [*(problem_line(project, problem) for problem in problems), *map(one_line, warnings)]
            print("", *(findings or ["Every file reads."]), sep="\n")
            if outdated:
                print("", "Stale:", *(problem_line(project, problem) for problem in outdated), sep="\n")
        if problems or warnings:
            raise typer.Exit(FINDING)


def _overview(memory: Memory) -> dict[str, str]:
    project, settings, snapshot = memory.project, memory.settings, memory.snapshot()
    return {
        "Project": f"{project.name}, at {project.root}"
        if project.root
        else "none here, so saves go to the central folder",
        "Records": f"{len(snapshot.open):,} open of {len(snapshot.here):,}, saved to {project.folder}",
        "Central": str(settings.home),
        "Index": str(settings.cache),
        "Journal": str(settings.state),
        "Model": _model(memory),
        "Hooks": "off, by ERRATA_OFF" if settings.off else "on",
        "Library": "set, by ERRATA_LIBRARY" if settings.library else "none",
    }


def _model(memory: Memory) -> str:
    models = memory.models()
    if encoder := models.encoder():
        return encoder.name
    if not models.names:
        return "none, by ERRATA_MODEL: keywords answer alone"
    if all(name.startswith("openai:") for name in models.names):
        return "cannot be used, so keywords answer alone"
    reasons = "".join(f" {name}: {reason.rstrip('.')}." for name, reason in models.failures.items())
    return f"not on disk, so keywords answer alone.{reasons} To fetch it, run {memory.settings.command} index"


def _service_faults(memory: Memory) -> Iterator[str]:
    """Asks the model's API and the library, if the user has set them."""
    encoder = memory.models().encoder()
    try:
        if encoder and encoder.is_remote:
            encoder.encode(["ready"])
        if memory.library and not encoder:
            yield "The library needs a model, and there is none."
        elif memory.library and encoder and (mismatch := memory.library.mismatch(encoder)):
            yield mismatch
    except ErrataError as error:
        yield f"A service does not answer: {error}"


def _is_writable(folder: Path) -> bool:
    existing = next(place for place in (folder, *folder.parents) if os.path.exists(place))
    return os.path.isdir(existing) and os.access(existing, os.W_OK)
