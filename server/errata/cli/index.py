from typing import Annotated

import typer

from errata.cli.terminal import FINDING, Json, note, progress, respond
from errata.memory import Memory
from errata.records.display import one_line
from errata.wording.phrases import counted


def run(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Read and embed every record afresh.")] = False,
    as_json: Json = False,
) -> None:
    """Fetch the model, and index every record."""
    with Memory() as memory, progress() as show:
        if rebuild:
            memory.forget_caches()
        model = fetch_model(memory)
        memory.catch_up(show)
        count, models = len(memory.snapshot().all), memory.models()
    warnings = [one_line(warning) for warning in memory.take_warnings()]
    is_unsaved = memory.loader.cache.has_lost_a_write or memory.ranker.cache.has_lost_a_write
    if is_unsaved or (model and not memory.ranker.has_every_vector):
        note(" ".join(["errata: the records are not indexed.", *warnings]))
        raise typer.Exit(FINDING)
    for warning in warnings:
        note(f"errata: {warning}")
    line = f"Indexed {counted(count, 'record')}, with {model or 'keywords alone'}."
    respond(as_json, {"records": count, "model": model}, [line])
    if models.names and not model:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in models.failures.items())
        note(f"errata: no model could be had ({one_line(reasons)}). Check the network, or set ERRATA_MODEL.")
        raise typer.Exit(FINDING)


def fetch_model(memory: Memory, patience: float | None = None) -> str | None:
    """The name of the model, once it is on disk."""
    models = memory.models()
    if not models.encoder() and models.is_fetching:
        note("Downloading the model. This happens once.")
    encoder = models.wait(patience)
    return encoder.name if encoder else None
