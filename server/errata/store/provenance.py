"""A record's `source`: whether that file still says what the record does, and whether a client loads it."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from errata.lazy import lazy_property
from errata.records import globs
from errata.records.document import MAX_FILE, decode
from errata.records.masking import mask
from errata.records.record import Problem, Record
from errata.store.listing import stays_inside
from errata.store.passages import Passages, includes
from errata.store.project import Project

_MOST_LOADED_FILES = 50


class _SourceFile:
    """One version of a file. What has been asked of it is remembered, since hooks ask again."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._answers: dict[tuple[str, str], bool] = {}

    @lazy_property
    def passages(self) -> Passages:
        return Passages(self._text)

    @lazy_property
    def includes(self) -> list[str]:
        return includes(self._text)

    def says(self, record: Record) -> bool:
        if record.quote:
            question = (record.quote, "")
        elif record.kind != "rule" and (record.text or record.what_happened):
            # Its title may be ours, or the file's name.
            question = ("", f"{record.text}\n\n{record.what_happened}\n\n{record.solution_candidates}")
        else:
            question = (record.title, record.text)
        if question not in self._answers:
            self._answers[question] = self.passages.say(*question)
        return self._answers[question]


class Provenance:
    """Answers from the files as they are when it first looks, so each event or command makes its own.

    `instruction_files` are the globs of what a client loads by itself; `A or B` is the first that exists.
    """

    def __init__(self, project: Project, instruction_files: Sequence[str] = ()) -> None:
        self._project = project
        self._root = project.root or project.settings.start
        self._globs = [glob for glob in instruction_files if "*" in glob]
        self._names = [name for name in instruction_files if "*" not in name]
        self._files: dict[str, _SourceFile | None] = {}

    def already_told(self, record: Record) -> bool:
        """Whether it was made from a file, and the client loads one that still says the same."""
        if not record.source:
            return False
        if any(file.says(record) for file in self._loaded_at_start):
            return True
        if self._globs and self._may_read(record) and globs.matches(self._globs, record.source):
            source = self._file(record.source)
            return source is not None and source.says(record)
        return False

    def outdated(self, records: Iterable[Record]) -> Iterator[Problem]:
        """The records that their source no longer bears out."""
        for record in records:
            if not (record.source and self._may_read(record)):
                continue
            source = self._file(record.source)
            if source is None or not source.says(record):
                fault = "no longer says this" if source else "is gone"
                remedy = "archive the record, or remove its `source` if it still holds"
                yield Problem(record.file, 1, f"[{record.id}] its source {record.source} {fault}; {remedy}")

    def quote_for(self, record: Record) -> str:
        """For a record in other words than its source's, the passage by which a change will show."""
        source = self._file(record.source) if record.source and self._may_read(record) else None
        if source is None or source.says(record):
            return ""
        return mask(source.passages.closest_to(f"{record.title}\n{record.text}\n{record.what_is_right}"))

    def _may_read(self, record: Record) -> bool:
        folder = self._project.folder_of(record.file)
        if record.source.startswith(("~", "..")) or os.path.isabs(record.source):
            # A cloned repository cannot have a file outside it read.
            return not folder.is_cloned
        # The path starts at the root of the record's own project.
        return record.scope != "global" and self._project.owner_of(folder) is self._project

    @lazy_property
    def _loaded_at_start(self) -> list[_SourceFile]:
        names = []
        for choices in self._names:
            names += [name for name in choices.split(" or ") if self._file(name)][:1]
        loaded = []
        # The list grows as includes are found.
        for name in names:
            if file := self._file(name):
                loaded.append(file)
                # That format has no includes.
                if len(names) < _MOST_LOADED_FILES and os.path.basename(name) != "AGENTS.md":
                    beside = (_beside(name, included) for included in file.includes)
                    names += [other for other in dict.fromkeys(beside) if other not in names]
        return loaded

    def _file(self, name: str) -> _SourceFile | None:
        if name not in self._files:
            self._files[name] = self._open(name)
        return self._files[name]

    def _open(self, name: str) -> _SourceFile | None:
        expanded = os.path.expanduser(name)
        path = self._root / expanded
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE:
                return None
            if not os.path.isabs(expanded) and not stays_inside(path, self._root):
                return None
            return _read(path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size))
        except (OSError, ValueError):
            return None


def source_fields(project: Project, record: Record, changes: Mapping[str, Any]) -> dict[str, str]:
    """What `source` and `quote` become when the record, new or saved, takes these changes."""
    if changes.get("source") and not changes.get("quote"):
        file = (project.root or project.settings.start) / os.path.expanduser(changes["source"])
        name = source_name(project, Path(os.path.normpath(file)), is_global=record.scope == "global")
        changed = replace(record, **{**changes, "source": name, "quote": ""})
        return {"source": name, "quote": Provenance(project).quote_for(changed)}
    # Reworded, it may no longer say what the quote does.
    is_reworded = changes.get("title", record.title) != record.title
    if record.quote and "quote" not in changes and (is_reworded or "source" in changes):
        return {"quote": ""}
    return {}


def source_name(project: Project, file: Path, *, is_global: bool = False) -> str:
    """A file as `source` names it: from the project's root if that is known to the record, else from `~`."""
    root = project.root or project.settings.start
    if file.is_relative_to(root) and not is_global:
        return file.relative_to(root).as_posix()
    if file.is_relative_to(Path.home()):
        return f"~/{file.relative_to(Path.home()).as_posix()}"
    return file.as_posix()


def _beside(name: str, included: str) -> str:
    """A project's file leads to no file outside the project: the client asks before it loads one."""
    if included.startswith(("~", "/")):
        return included if name.startswith("~") else name
    return os.path.normpath(os.path.join(os.path.dirname(name), included))


@lru_cache(maxsize=256)
def _read(path: Path, version: tuple[int, ...]) -> _SourceFile:
    return _SourceFile(decode(path.read_bytes(), "replace").text)
