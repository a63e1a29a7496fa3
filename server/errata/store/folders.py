"""A folder of records: where it lies, whom it is for, and where its globs start."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from errata.lazy import lazy_property

Tier = Literal["project", "private", "global"]

NAME = ".errata"
PRIVATE = "private"
"""In the central folder; it holds a folder for each repository."""
MUTED = "muted.txt"
"""In a private folder; it holds an id on each line."""


@dataclass(frozen=True)
class Folder:
    path: Path
    tier: Tier
    base: Path
    """Its records' globs start here."""
    is_cloned: bool = False
    """Whether it came with a repository. Links that lead out of such a folder are not followed."""
    is_inherited: bool = False
    """Whether it lies in the main checkout, and is read from a linked worktree."""

    @lazy_property
    def prefix(self) -> str:
        return f"{self.path}{os.sep}"

    @property
    def audience(self) -> tuple[Tier, Path]:
        """Equal for two folders that the same people read in the same place."""
        return self.tier, self.base


def enclosing_folder(path: Path) -> Path | None:
    """The outermost `.errata` that the path lies in."""
    if NAME not in path.parts:
        return None
    return Path(*path.parts[: path.parts.index(NAME) + 1])
