"""Which records go to the team library, and under what name."""

from typing import TYPE_CHECKING

from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.record import Record
from errata.store.backlog import Progress

if TYPE_CHECKING:
    from errata.library.library import Publication


def publishable(memory: Memory, *, central: bool) -> list[Record]:
    """A person's central records never go out under the project's name, and private ones not at all."""
    snapshot = memory.snapshot()
    if central:
        return [r for r in snapshot.all if r.status == "open" and snapshot.folder_of(r).tier == "global"]
    if memory.project.holds_its_records:
        own = memory.project.folder
        return [record for record in snapshot.in_work_tree if snapshot.folder_of(record).path == own]
    return [record for record in snapshot.in_work_tree if record.scope == "project"]


def publish(
    memory: Memory,
    *,
    central: bool = False,
    remove: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> "Publication":
    if not (library := memory.library):
        raise ErrataError("There is no library. Set ERRATA_LIBRARY to a postgresql:// URL, or to qdrant.")
    source = library.central_source if central else library.project_source
    if not source.name:
        raise ErrataError(
            "Set ERRATA_PUBLISH_AS to your name." if central else "There is no project here. Run this in one."
        )
    if remove:
        return library.withdraw(source, dry_run=dry_run)
    encoder = memory.models().wait()
    if not encoder:
        raise ErrataError(
            f"Publishing needs a model. Set ERRATA_MODEL, or run {memory.settings.command} index"
        )
    records = publishable(memory, central=central)
    return library.publish(
        source, records, memory.ranker.embeddings_of(encoder), dry_run=dry_run, progress=progress
    )
