"""The records and checks of one place, at one moment."""

from functools import cached_property

from errata.checks.rulebook import Rulebook
from errata.records.record import Problem
from errata.store.catalog import Catalog


class Snapshot(Catalog):
    """It never changes, so it is read without a lock. A change to the files makes a new one."""

    @cached_property
    def rulebook(self) -> Rulebook:
        """The checks that are in force."""
        return Rulebook(self.open)

    @cached_property
    def problems(self) -> list[Problem]:
        """What a person has to put right in the files."""
        return [*self.file_problems, *self.rulebook.problems]
