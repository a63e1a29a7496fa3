"""Records that point at what is no longer there."""

from errata.memory import Memory
from errata.records import globs
from errata.records.record import Problem
from errata.store.provenance import Provenance


def stale(memory: Memory) -> list[Problem]:
    snapshot, problems = memory.snapshot(), []
    # A global record's paths are meant for other projects too.
    scoped = [record for record in snapshot.with_paths if record.scope == "project"]
    if scoped and (files := memory.project.files()) is not None:
        unmatched = {
            paths for paths in {r.paths for r in scoped} if not any(globs.matches(paths, f) for f in files)
        }
        problems += [
            Problem(
                r.file, 1, f"[{r.id}] its paths match no file ({', '.join(r.paths)}); update or archive it"
            )
            for r in scoped
            if r.paths in unmatched
        ]
    for record in snapshot.open:
        problems += [
            Problem(
                record.file, 1, f"[{record.id}] `{key}` names {id}, which is gone; remove it from the list"
            )
            for key in ("related", "supersedes")
            for id in getattr(record, key)
            if not snapshot.find(id)
        ]
    return [*problems, *Provenance(memory.project).outdated(snapshot.open)]
