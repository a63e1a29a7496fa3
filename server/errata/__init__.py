"""Errata: correct your coding agent once."""

import importlib
from typing import TYPE_CHECKING, Any

from errata.version import __version__ as __version__

if TYPE_CHECKING:
    from errata.errors import ErrataError
    from errata.memory import Memory, Saved
    from errata.records.record import Record
    from errata.search.match import Match
    from errata.settings import Settings

__all__ = ["ErrataError", "Match", "Memory", "Record", "Saved", "Settings"]


def __getattr__(name: str) -> Any:
    # On first use, so that `errata --help` loads none of it.
    if name in __all__:
        return getattr(importlib.import_module("errata.memory"), name)
    raise AttributeError(f"module 'errata' has no attribute {name!r}")
