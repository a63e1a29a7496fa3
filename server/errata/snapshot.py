"""The records and checks of one place, at one moment."""

from functools import cached_property

from errata.checks.rulebook import Rulebook
from errata.records.record import Problem, Record
from errata.store.catalog import Catalog


class Snapshot(Catalog):
    """It never changes, so it is read without a lock. A change to the files makes a new one."""

    @cached_property
    def rulebook(self) -> Rulebook:
        """The checks that are in force for this user, in all of the work tree."""
        return Rulebook(record for record in self.in_work_tree if not self.is_muted(record))

    @cached_property
    def whole_rulebook(self) -> Rulebook:
        """With the muted ones, which still hold for the team."""
        return Rulebook(self.in_work_tree)

    @cached_property
    def with_commands(self) -> list[Record]:
        return [record for record in self.open if record.commands]

    @cached_property
    def with_review(self) -> list[Record]:
        return [record for record in self.open if record.review]

    @cached_property
    def problems(self) -> list[Problem]:
        """What a person has to put right in the files."""
        return [*self.file_problems, *self.rulebook.problems]
