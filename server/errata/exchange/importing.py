"""From other tools' files to records."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from errata.errors import ErrataError
from errata.exchange.finding import Selection
from errata.exchange.importer import MEGABYTE, Copy, Found, Importer, Include, Item
from errata.exchange.tool_folders import ToolFolders
from errata.records.display import label
from errata.records.document import Unreadable
from errata.records.masking import mask
from errata.records.record import ID_LETTERS, Problem, Record, Scope
from errata.records.validation import validated
from errata.store.adoption import Adopted, Arrival
from errata.store.backlog import Progress, unseen
from errata.store.project import Project
from errata.store.provenance import source_name

_TIDIED = ("project", "tags", "tech_stack", "related_services", "when", "paths", "category")
# One leading slash alone makes no absolute path: `/src/**` is a glob from the project's root.
_MACHINE = (
    r"(?:\b[A-Za-z]:[/\\]|\\\\\w|~/|/(?:home|Users|root|tmp|var|private|mnt|opt|srv|Volumes|workspaces?)/)"
)
_MACHINES_FOLDERS = re.compile(rf"(?<![\w/.]){_MACHINE}(?:[^\s/\\]+[/\\])*")
_ID_LENGTH = 6


class _Find(NamedTuple):
    file: Path
    importer: Importer
    item: Item | Copy


@dataclass
class Imported:
    adopted: list[Adopted] = field(default_factory=list)
    """Each record once, however many items said it."""
    problems: list[Problem] = field(default_factory=list)
    """Items that were not imported."""
    remarks: list[Problem] = field(default_factory=list)
    """What could not be kept of those that were."""

    def records(self, outcome: str) -> list[Record]:
        return [adopted.record for adopted in self.adopted if adopted.outcome == outcome]


class Import:
    """Reads the files at once. Hand `arrivals()` to `Memory.adopt`, and what it returns to `outcome`."""

    def __init__(
        self,
        selection: Selection,
        folders: ToolFolders,
        scope: Scope | None = None,
        progress: Progress = unseen,
    ) -> None:
        self._folders, self._scope, self._progress = folders, scope, progress
        self._problems = list(selection.problems)
        self._remarks: list[Problem] = []
        self._finds: list[_Find] = []
        self._selected = {os.path.realpath(file) for file in selection.files}
        for done, (file, importer) in enumerate(selection.files.items()):
            progress("Files read", done, len(selection.files))
            for found in _read(file, importer, folders):
                self._take(file, importer, found)
        # Of two items that say the same the first is kept, so the standing rules come first.
        self._finds.sort(key=lambda find: not (isinstance(find.item, Item) and find.item.record.always))

    def arrivals(self) -> Iterator[Arrival]:
        ids = _ids(self._finds)
        # A link leads to the item of that name beside it, else to one elsewhere in the same format.
        named: dict[tuple[Path | str, str], str] = {}
        for find, id in zip(self._finds, ids, strict=True):
            if isinstance(find.item, Item) and (name := find.item.record.id.lower()):
                named[find.file.parent, name] = named[find.importer.name, name] = id

        for done, ((file, importer, item), id) in enumerate(zip(self._finds, ids, strict=True)):
            self._progress("Items", done, len(ids))
            if isinstance(item, Copy):
                yield replace(item.arrival, record=self._in_scope(item.arrival.record))
                continue
            related = []
            for name in map(str.lower, item.record.related):
                link = named.get((file.parent, name)) or named.get((importer.name, name))
                if link and link != id and link not in related:
                    related.append(link)
            record = self._in_scope(replace(item.record, id=id, related=tuple(related)))
            if importer.sets_source:
                record = replace(record, source=_source(record, file, self._folders.project))
            yield Arrival(record, bare_title=item.bare_title)

    def outcome(self, all_adopted: Sequence[Adopted]) -> Imported:
        outcome = Imported(problems=list(self._problems), remarks=list(self._remarks))
        counted = set()
        for (file, _, item), adopted in zip(self._finds, all_adopted, strict=True):
            if adopted.outcome == "refused":
                outcome.problems.append(Problem(str(file), item.line, adopted.reason))
                continue
            for remark in _remarks(item, adopted):
                outcome.remarks.append(Problem(str(file), item.line, mask(remark)))
            if adopted.record.file not in counted:
                counted.add(adopted.record.file)
                outcome.adopted.append(adopted)
        outcome.problems.sort(key=lambda problem: (problem.file, problem.line))
        return outcome

    def _take(self, file: Path, importer: Importer, found: Found) -> None:
        match found:
            case Problem():
                self._problems.append(replace(found, message=mask(found.message)))
            case Include() if self._is_left_out(file.parent / os.path.expanduser(found.path)):
                message = f"`@{found.path}` is not followed; import that file with --from instructions"
                if not os.path.isfile(file.parent / os.path.expanduser(found.path)):
                    message = f"`@{found.path}` names no file; correct or remove it"
                self._remarks.append(Problem(str(file), found.line, message))
            case Item():
                self._finds.append(_Find(file, importer, _portable(found, self._folders)))
            case Copy():
                self._finds.append(_Find(file, importer, found))

    def _is_left_out(self, included: Path) -> bool:
        # `@types/node` is a package.
        is_a_file = included.suffix == ".md" or os.path.isfile(included)
        return is_a_file and os.path.realpath(included) not in self._selected

    def _in_scope(self, record: Record) -> Record:
        if self._scope:
            return replace(record, scope=self._scope, project="")
        return record


def _read(file: Path, importer: Importer, folders: ToolFolders) -> Iterator[Found]:
    try:
        if file.stat().st_size > importer.largest_file:
            raise ErrataError(f"the file is larger than {importer.largest_file // MEGABYTE} MB; split it")
        yield from importer.read(file.read_bytes(), folders.origin(file))
    except Unreadable as error:
        yield Problem(str(file), error.line, str(error))
    except ErrataError as error:
        yield Problem(str(file), 1, str(error))
    except OSError as error:
        yield Problem(str(file), 1, f"{error.strerror}; make it readable")


def _source(record: Record, file: Path, project: Project) -> str:
    is_for_the_team = record.scope == "project" and not record.project
    if is_for_the_team and project.relative(file) is None:
        # A teammate has no such file.
        return ""
    return source_name(project, file, is_global=record.scope == "global")


def _remarks(item: Item | Copy, adopted: Adopted) -> Iterator[str]:
    here, is_present = adopted.record, adopted.outcome == "present"
    if isinstance(item, Item):
        yield from item.remarks
        if is_present and item.record.always and not here.always:
            yield f"{label(here)} already says this, but is no standing rule; for that, add `always: true`"
    elif is_present and list(map(mask, item.arrival.record.wording())) != list(map(mask, here.wording())):
        yield f"{label(here)} reads differently here, and is left as it is"


def _ids(finds: Sequence[_Find]) -> list[str]:
    """Each is the same wherever and whenever its item is imported, and shaped like a random one."""
    ids = []
    drawn_by: dict[str, str] = {}
    for _, _, item in finds:
        if isinstance(item, Copy):
            ids.append(item.arrival.record.id)
            continue
        digest = hashlib.sha256(mask(item.identity).encode(errors="replace")).digest()
        letters = "".join(ID_LETTERS[byte % len(ID_LETTERS)] for byte in digest)
        # Among thousands of items, two may draw the same six letters.
        for start in range(len(letters)):
            id = f"{item.record.kind[0]}-{letters[start : start + _ID_LENGTH]}"
            if drawn_by.setdefault(id, letters) == letters:
                ids.append(id)
                break
    return ids


def _portable(item: Item, folders: ToolFolders) -> Item:
    """With its lists as they will be read back, and with no path of a machine in its header."""
    paths, remarks = [], list(item.remarks)
    for glob in item.record.paths:
        if inside := _from_root(glob.strip(), item.record.project, folders):
            paths.append(inside)
        else:
            remarks.append(f"the path `{glob}` is left out: it is not in the project")
    resolution = _MACHINES_FOLDERS.sub("", item.record.resolution)
    record = replace(item.record, paths=tuple(paths), resolution=resolution)
    # As for context, since a lesson's category is kept as it is, even if it is none of ours.
    tidied = validated("context", {name: getattr(record, name) for name in _TIDIED})
    return replace(item, record=replace(record, **tidied), remarks=tuple(remarks))


def _from_root(glob: str, project: str, folders: ToolFolders) -> str:
    """Empty if it is a path outside the project."""
    root = f"{folders.root.as_posix()}/"
    if glob.startswith(root):
        inside = glob.removeprefix(root)
    elif re.match(_MACHINE, glob):
        folder = (project or folders.project.name).rpartition("/")[2]
        inside = glob.replace("\\", "/").partition(f"/{folder}/")[2]
    else:
        return glob
    # Without a slash, it would match at any depth.
    if inside and "/" not in inside:
        return f"/{inside}"
    return inside
