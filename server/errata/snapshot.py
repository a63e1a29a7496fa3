"""The records and checks of one place, at one moment."""

import json

from errata.checks.rulebook import Rulebook
from errata.lazy import lazy_property
from errata.records.record import Problem, Record
from errata.store.catalog import Catalog
from errata.store.identity import hashed_name


class Snapshot(Catalog):
    """It never changes, so it is read without a lock. A change to the files makes a new one."""

    @lazy_property
    def rulebook(self) -> Rulebook:
        """The checks that are in force for this user, in all of the work tree."""
        return Rulebook((record for record in self.in_work_tree if not self.is_muted(record)), self.project)

    @lazy_property
    def whole_rulebook(self) -> Rulebook:
        """With the muted ones, which still hold for the team."""
        return Rulebook(self.in_work_tree, self.project)

    @lazy_property
    def with_commands(self) -> list[Record]:
        return [record for record in self.open if record.commands]

    @lazy_property
    def with_review(self) -> list[Record]:
        """Those of every package, since a turn may change any."""
        return [record for record in self.in_work_tree if record.review and not self.is_muted(record)]

    @lazy_property
    def problems(self) -> list[Problem]:
        """What a person has to put right in the files."""
        problems = [*self.file_problems, *self.rulebook.problems]
        # Only the first is shown at a hook.
        enforced = {rule.file for rule in self.rulebook.rules}
        return sorted(problems, key=lambda problem: problem.file not in enforced)

    @lazy_property
    def troubled_rules(self) -> set[str]:
        """The full names of the rules with checks whose files have a problem."""
        files = {problem.file for problem in self.problems}
        return {self.project.full_name(rule) for rule in self.rulebook.rules if rule.file in files}

    @lazy_property
    def has_troubled_checks(self) -> bool:
        """Also in a file of which no good version is known."""
        return bool(self.troubled_rules) or any(problem.stops_a_check for problem in self.file_problems)

    @lazy_property
    def binding_rules(self) -> dict[str, Record]:
        """Those that are enforced or standing, by a version that changes with what they demand."""
        found = {}
        for record in self.in_work_tree:
            if (record.checks or record.always) and not self.is_muted(record):
                demands = [record.title, record.always, record.paths, record.checks]
                if record.always and record.text:
                    demands.append(record.text)
                name = self.project.full_name(record)
                found[f"{name} {hashed_name(json.dumps(demands, sort_keys=True))}"] = record
        return found

    @lazy_property
    def binding_version(self) -> str:
        return hashed_name(json.dumps(sorted(self.binding_rules)))
