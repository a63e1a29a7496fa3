"""From other tools' files to records."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from errata.errors import ErrataError
from errata.exchange.finding import Selection
from errata.exchange.places import Places
from errata.exchange.source import Copy, Found, Include, Item, Source
from errata.memory import Memory
from errata.records.display import label
from errata.records.masking import mask
from errata.records.record import ID_LETTERS, Problem, Record, Scope
from errata.records.validation import validated
from errata.store.adoption import Adopted, Arrival
from errata.store.backlog import Progress

_TIDIED = ("project", "tags", "tech_stack", "related_services", "when", "paths", "category")
# One leading slash alone makes no absolute path: `/src/**` is a glob from the project's root.
_MACHINE = (
    r"(?:\b[A-Za-z]:[/\\]|\\\\\w|~/|/(?:home|Users|root|tmp|var|private|mnt|opt|srv|Volumes|workspaces?)/)"
)


@dataclass
class Outcome:
    adopted: list[Adopted] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Items that were not imported."""
    remarks: list[Problem] = field(default_factory=list)
    """What could not be kept of those that were."""

    def records(self, outcome: str) -> list[Record]:
        return [adopted.record for adopted in self.adopted if adopted.outcome == outcome]


def import_files(
    memory: Memory,
    selection: Selection,
    places: Places,
    *,
    scope: Scope | None = None,
    dry_run: bool = False,
    progress: Progress = lambda stage, done, total: None,
) -> Outcome:
    outcome = Outcome(problems=list(selection.problems))
    items: list[tuple[Path, Item | Copy]] = []
    for done, (file, source) in enumerate(selection.files.items()):
        progress("Files read", done, len(selection.files))
        for found in _read(file, source, places):
            if isinstance(found, Problem):
                outcome.problems.append(replace(found, message=mask(found.message)))
            elif isinstance(found, Include):
                message = f"`@{found.path}` is not followed; import that file with --from instructions"
                outcome.remarks.append(Problem(str(file), found.line, message))
            else:
                items.append((file, _portable(found, places) if isinstance(found, Item) else found))

    # Of two items that say the same, the first is kept.
    items.sort(key=lambda pair: not (isinstance(pair[1], Item) and pair[1].record.always))

    def arrivals() -> Iterator[Arrival]:
        for done, arrival in enumerate(_arrivals(items, selection)):
            progress("Items", done, len(items))
            record = replace(arrival.record, scope=scope, project="") if scope else arrival.record
            yield replace(arrival, record=record)

    outcome.adopted = memory.adopt(arrivals(), dry_run=dry_run, progress=progress)
    for (file, item), adopted in zip(items, outcome.adopted, strict=True):
        if adopted.outcome == "refused":
            outcome.problems.append(Problem(str(file), item.line, adopted.reason))
        else:
            outcome.remarks += (Problem(str(file), item.line, mask(r)) for r in _remarks(item, adopted))
    outcome.problems.sort(key=lambda problem: (problem.file, problem.line))
    return outcome


def _remarks(item: Item | Copy, adopted: Adopted) -> Iterator[str]:
    here, is_present = adopted.record, adopted.outcome == "present"
    if isinstance(item, Item):
        yield from item.remarks
        if is_present and item.record.always and not here.always:
            yield f"{label(here)} already says this, but is no standing rule; for that, add `always: true`"
    elif is_present and list(map(mask, item.arrival.record.wording())) != list(map(mask, here.wording())):
        yield f"{label(here)} reads differently here, and is left as it is"


def _read(file: Path, source: Source, places: Places) -> Iterator[Found]:
    try:
        yield from source.read(file.read_bytes(), places.origin(file))
    except ErrataError as error:
        yield Problem(str(file), getattr(error, "line", 1), str(error))
    except OSError as error:
        yield Problem(str(file), 1, f"{error.strerror}; make it readable")


def _arrivals(items: list[tuple[Path, Item | Copy]], selection: Selection) -> Iterator[Arrival]:
    identities: dict[str, str] = {}
    ids = [_id(item, identities) if isinstance(item, Item) else "" for _, item in items]
    # A link leads to the item of that name beside it, else to one elsewhere in the same source.
    named = {
        (place, item.record.id.lower()): id
        for (file, item), id in zip(items, ids, strict=True)
        if isinstance(item, Item) and item.record.id
        for place in (file.parent, selection.files[file].name)
    }
    for (file, item), id in zip(items, ids, strict=True):
        if isinstance(item, Copy):
            yield item.arrival
            continue
        links = (
            named.get((file.parent, name)) or named.get((selection.files[file].name, name))
            for name in map(str.lower, item.record.related)
        )
        related = tuple(dict.fromkeys(link for link in links if link and link != id))
        yield Arrival(replace(item.record, id=id, related=related), bare_title=item.bare_title)


def _id(item: Item, identities: dict[str, str]) -> str:
    """The same wherever and whenever the item is imported, and shaped like a random one."""
    digest = hashlib.sha256(mask(item.identity).encode()).digest()
    letters = "".join(ID_LETTERS[byte % len(ID_LETTERS)] for byte in digest)
    # Among thousands of items, two may draw the same six letters.
    ids = (f"{item.record.kind[0]}-{letters[start : start + 6]}" for start in range(len(letters)))
    return next(id for id in ids if identities.setdefault(id, letters) == letters)


def _portable(item: Item, places: Places) -> Item:
    """With its lists as they will be read back, and with no path of a machine in its header."""
    record = item.record
    globs = {glob: _from_root(glob.strip(), record.project, places) for glob in record.paths}
    lost = (f"the path `{glob}` is left out: it is not in the project" for glob in globs if not globs[glob])
    record = replace(
        record,
        paths=tuple(globs.values()),
        resolution=re.sub(rf"(?<![\w/.]){_MACHINE}(?:[^\s/\\]+[/\\])*", "", record.resolution),
    )
    # A lesson's category is kept as it is, even if it is none of ours.
    values = {name: value for name in _TIDIED if (value := getattr(record, name))}
    record = replace(record, **validated("context", values))
    return replace(item, record=record, remarks=(*item.remarks, *lost))


def _from_root(glob: str, project: str, places: Places) -> str:
    if glob.startswith(f"{places.root.as_posix()}/"):
        inside = glob.removeprefix(f"{places.root.as_posix()}/")
    elif re.match(_MACHINE, glob):
        folder = (project or places.project.name).rpartition("/")[2]
        inside = glob.replace("\\", "/").partition(f"/{folder}/")[2]
    else:
        return glob
    return inside if "/" in inside or not inside else f"/{inside}"
