"""Where other tools keep their files, and whose those files are."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from errata.lazy import lazy_property
from errata.records.record import Record, Scope
from errata.store.project import Project

CLIENT_FOLDERS = (".claude", ".cursor", ".codex", ".gemini", ".windsurf", ".clinerules")


class ToolFolders:
    """The project's root, and the folders that the user's environment gives to other tools."""

    def __init__(self, project: Project, env: Mapping[str, str]) -> None:
        self.project = project
        self.root = project.root or project.settings.start
        self._env = env
        self._projects: dict[Path, Project] = {}
        self._names: dict[Path | None, str] = {}

    def folder(self, variable: str, default: str) -> Path:
        return self.root / os.path.expanduser(self._env.get(variable, "").strip() or default)

    @property
    def claude(self) -> Path:
        return self.folder("CLAUDE_CONFIG_DIR", "~/.claude")

    @property
    def codex(self) -> Path:
        return self.folder("CODEX_HOME", "~/.codex")

    @lazy_property
    def main_root(self) -> Path:
        """Of the main worktree."""
        return self.project.main_checkout or self.root

    def in_project(self, pattern: str) -> Iterator[Path]:
        """The files and folders with such a name, at any depth, that git does not ignore."""
        for name in self._files:
            if found := re.match(rf"(?:.*/)?(?:{pattern})(?=/|$)", name):
                yield self.root / found[0]

    def origin(self, file: Path) -> "Origin":
        own_folders = (self.claude, self.codex, Path.home() / ".cursor", Path.home() / ".gemini")
        for folder in (*own_folders, *map(Path.resolve, own_folders)):
            # These clients also keep worktrees there.
            if file.is_relative_to(folder) and not file.is_relative_to(folder / "worktrees"):
                return Origin(self, file, "global", "", "")
        around = self._around(file.parent)
        base = around.root or self.root
        parts = file.parent.relative_to(base).parts if file.is_relative_to(base) else ()
        governed = takewhile(lambda part: part not in CLIENT_FOLDERS, parts)
        return Origin(self, file, "project", self._name(around), "/".join(governed))

    def project_at(self, path: str) -> str:
        """The project at a path of this machine or another; empty for this project."""
        if os.path.isabs(path) and os.path.isdir(path) and (around := self._around(Path(path))).root:
            return self._name(around)
        if Path(path).is_relative_to(self.root):
            return ""
        return self.other(re.split(r"[/\\]", path.rstrip("/\\"))[-1])

    def other(self, name: str) -> str:
        """The name, unless it is one of this project's."""
        if self.project.root and name.lower() in (self.root.name.lower(), self.main_root.name.lower()):
            return ""
        return "" if self.project.is_called(name) else name

    @lazy_property
    def _files(self) -> list[str]:
        return self.project.files() or []

    def _around(self, folder: Path) -> Project:
        if folder not in self._projects:
            self._projects[folder] = Project.find(self.project.settings, folder)
        return self._projects[folder]

    def _name(self, project: Project) -> str:
        if not project.root or project.repository == self.project.repository:
            return ""
        if project.root not in self._names:
            # ERRATA_PROJECT names this project only.
            name = project.root.name if project.settings.project else project.name
            self._names[project.root] = self.other(name)
        return self._names[project.root]


@dataclass(frozen=True)
class Origin:
    """What a file's place says about it."""

    folders: ToolFolders
    file: Path
    scope: Scope
    project: str
    """Empty for this project, and for a file that lies in none."""
    folder: str
    """The folder that it governs, from the root of its project."""

    @property
    def is_in_tools_folder(self) -> bool:
        return any(part in CLIENT_FOLDERS for part in self.file.parent.parts)

    def blank(self) -> Record:
        """A rule without words, for those whom the file is for. One such as CLAUDE.local.md is personal."""
        record = Record("rule", "", scope=self.scope, project=self.project)
        return self.personal(record) if self.file.name.lower().endswith(".local.md") else record

    def personal(self, record: Record) -> Record:
        """The record, kept out of the repository. A global one is, and so is that of another project."""
        if record.scope == "global" or record.project or not self.folders.project.root:
            return record
        return replace(record, scope="private")

    def within_folder(self, globs: tuple[str, ...]) -> tuple[str, ...]:
        """The globs from the root; without any, all of the folder."""
        if not self.folder:
            return globs
        return tuple(map(self._from_root, globs)) or (f"{self.folder}/**",)

    def _from_root(self, glob: str) -> str:
        if glob.startswith("!"):
            return "!" + self._from_root(glob[1:])
        if glob.startswith(f"{self.folder}/"):
            return glob
        if "/" not in glob.rstrip("/"):
            return f"{self.folder}/**/{glob}"
        return f"{self.folder}/{glob.removeprefix('./').lstrip('/')}"
