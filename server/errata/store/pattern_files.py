"""The pattern files of a project. They are few, and are read only when somebody asks for them."""

import datetime as dt
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from errata.errors import ErrataError
from errata.records import pattern_file
from errata.records.document import MAX_FILE
from errata.records.links import file_stem
from errata.records.pattern_file import PatternFile, pattern_key
from errata.records.record import Problem
from errata.records.writing import slug_of
from errata.store import listing
from errata.store.project import Project
from errata.store.writer import FileWrite

_FOLDER = "patterns"
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


@dataclass
class PatternFiles:
    all: list[PatternFile] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    _by_key: dict[str, PatternFile] = field(default_factory=dict)
    _retitled: dict[str, PatternFile] = field(default_factory=dict)
    """By the name of the file, which is all that is left of the pattern's earlier name."""
    _contents: dict[str, bytes] = field(default_factory=dict)
    _times: dict[str, float] = field(default_factory=dict)

    def named(self, name: str) -> PatternFile | None:
        """By its heading or its file's name, so that either can be changed."""
        return self._by_key.get(pattern_key(name)) or self._retitled.get(slug_of(name))

    @property
    def latest_date(self) -> dt.date | None:
        return max((each.date for each in self.all if each.date), default=None)

    def changed_at(self, pattern: PatternFile) -> float:
        return self._times[pattern.file]

    def change(
        self, folder: Path, name: str, values: Mapping[str, Any], planned: Sequence[FileWrite]
    ) -> FileWrite:
        """The write that gives the pattern these values, in this records folder."""
        present = self.named(name)
        if present and Path(present.file).is_relative_to(folder / _FOLDER):
            before = self._contents[present.file]
            return FileWrite(Path(present.file), before, pattern_file.written(before, present, values))
        path = self._free_path(folder, name, planned)
        return FileWrite(path, None, pattern_file.written(None, PatternFile(str(path), name), values))

    def add_folder(self, folder: Path, *, cloned: bool) -> None:
        """Of two folders that have a pattern of one name, the first counts."""
        found = listing.scan_subfolder(folder, _FOLDER, cloned=cloned)
        self.problems += found.problems
        by_heading: dict[str, PatternFile] = {}
        for file in sorted(found.stamps):
            pattern = self._read(file)
            if (
                pattern
                and (first := by_heading.setdefault(pattern_key(pattern.name), pattern)) is not pattern
            ):
                message = f"not loaded: {os.path.basename(first.file)} has the same name; merge the two"
                self.problems.append(Problem(file, 1, message))
        by_stem = {pattern_key(file_stem(pattern.file)): pattern for pattern in by_heading.values()}
        self._by_key = by_stem | by_heading | self._by_key
        for pattern in by_heading.values():
            if (stem := file_stem(pattern.file)) != slug_of(pattern.name):
                self._retitled.setdefault(stem, pattern)
        self.all += (pattern for pattern in by_heading.values() if self.named(pattern.name) is pattern)

    def _read(self, file: str) -> PatternFile | None:
        try:
            with open(file, "rb") as stream:
                self._contents[file] = stream.read(MAX_FILE + 1)
                self._times[file] = os.fstat(stream.fileno()).st_mtime
        except OSError as error:
            self.problems.append(Problem(file, 1, f"not loaded: {error.strerror}; make it readable"))
            return None
        pattern, problems = pattern_file.read(self._contents[file], file)
        self.problems += problems
        return pattern

    def _free_path(self, folder: Path, name: str, planned: Sequence[FileWrite]) -> Path:
        stem = slug_of(name)
        if not stem or listing.is_passed_over(f"{stem}.md") or _RESERVED_ON_WINDOWS.fullmatch(stem):
            stem = f"{stem}-pattern".lstrip("-")
        path = folder / _FOLDER / f"{stem}.md"
        for problem in self.problems:
            if problem.file == str(path) and not self.named(stem):
                raise ErrataError(f"Nothing was changed. Mend {path} first: it is {problem.message}.")
        for number in itertools.count(2):
            if not os.path.lexists(path) and all(write.path != path for write in planned):
                break
            path = path.with_name(f"{stem}-{number}.md")
        return path


def load(project: Project, *, shared_only: bool = False) -> PatternFiles:
    """The project's, and then those that the user keeps beside their private and global records."""
    files = PatternFiles()
    files.add_folder(project.folder, cloned=project.holds_its_records)
    if not shared_only:
        for folder in (project.private_folder, project.settings.home):
            if folder and folder != project.folder:
                files.add_folder(folder, cloned=False)
    return files
