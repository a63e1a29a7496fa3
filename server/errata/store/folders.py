"""A folder of records: where it lies, whom it is for, and where its globs start."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from errata.lazy import lazy_property

Tier = Literal["project", "private", "global"]

NAME = ".errata"
PRIVATE = "private"
"""In the central folder; it holds a folder for each repository."""
MUTED = "muted.txt"
"""In a private folder; it holds a record's full name on each line."""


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

    def full_name(self, id: str, root: Path) -> str:
        """An id that a person chose, such as `testing`, may be that of a record in each package and tier."""
        if self.tier != "project":
            return in_tier(id, self.tier)
        return id if self.base == root else f"{id}\t{_way(root, self.base)}"


def in_tier(id: str, tier: Tier) -> str:
    """The full name of a private or a global record."""
    return f"{id}\t({tier})"


def seen_from(root: Path, full_name: str, its_root: Path) -> str:
    """A full name that was given in one work tree, as it is in another."""
    id, _, where = full_name.partition("\t")
    if full_name in (in_tier(id, "private"), in_tier(id, "global")):
        return full_name
    way = _way(root, its_root / where)
    return id if way == "." else f"{id}\t{way}"


@lru_cache(maxsize=1024)
def _way(start: Path, end: Path) -> str:
    return os.path.relpath(end, start).replace(os.sep, "/")


def enclosing_folder(path: Path) -> Path | None:
    """The outermost `.errata` that the path lies in."""
    if NAME not in path.parts:
        return None
    return Path(*path.parts[: path.parts.index(NAME) + 1])
