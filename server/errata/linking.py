"""The links that a save or a change writes into a record's file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from errata.errors import ErrataError
from errata.records.display import label
from errata.records.links import LINK_KEYS
from errata.records.record import Record
from errata.search.match import SAME_PROBLEM, Match
from errata.store.catalog import Catalog

MOST_GUESSED = 2
# In standard deviations above the score that the best of a store's unrelated records has by chance.
_BEYOND_CHANCE = 0.7


def linked(catalog: Catalog, record: Record, similar: Sequence[Match]) -> Record:
    """A new record, with the ids of those that it supersedes and of the few that it is likely about."""
    older = superseded(catalog, record, record.supersedes)
    supersedes = tuple(map(catalog.name_of, older))
    by_chance = math.sqrt(2 * math.log(len(catalog.here) + 1))
    least = max(SAME_PROBLEM, by_chance + _BEYOND_CHANCE)
    likely = []
    for match in similar:
        # A link to a record in another folder would lead nowhere for whoever else reads this one.
        is_within_reach = catalog.same_folder(match.record, record)
        if match.score > least and is_within_reach and catalog.name_of(match.record) not in supersedes:
            likely.append(catalog.name_of(match.record))
    related = [name for name in (*record.related, *likely[:MOST_GUESSED]) if name not in supersedes]
    record = replace(record, supersedes=supersedes, related=tuple(dict.fromkeys(related)))
    for old in older:
        if (record.kind, old.kind) == ("rule", "lesson"):
            record = _with_history_of(old, record)
    return record


def as_typed(catalog: Catalog, record: Record, values: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """The links among the values, spelled for the record's file. Those that it holds keep their spelling."""
    spelled = {}
    for key in LINK_KEYS:
        if key in values:
            held = catalog.spellings(record, key)
            links = (held.get(name) or catalog.link_to(name) for name in values[key])
            spelled[key] = tuple(dict.fromkeys(links))
    return spelled


def superseded(catalog: Catalog, record: Record, names: Sequence[str]) -> list[Record]:
    """The records of these names, once each is known to exist and to be within reach."""
    older = list(map(catalog.get, names))
    for old in older:
        if old.file == record.file or not catalog.same_folder(old, record):
            raise ErrataError(
                f"A record supersedes only others of its own scope, and so not {label(old)}."
                " Save it with that scope, or archive the old one."
            )
    for newer in catalog.successors(record):
        if any(old.file == newer.file for old in older):
            raise ErrataError(
                f"{label(newer)} supersedes this record, so both would be lost. Clear its `supersedes` first."
            )
    return older


def inheritance(catalog: Catalog, leaving: Sequence[Record]) -> list[tuple[Record, tuple[str, ...]]]:
    """Each record that must supersede more, and its new list, lest an older one come back as these go."""
    gone = {record.file for record in leaving}
    heirs: dict[str, list[str]] = {}
    for record in leaving:
        older = [old for old in catalog.predecessors(record) if old.file not in gone]
        heir = next((newer for newer in catalog.successors(record) if newer.file not in gone), None)
        if heir and older:
            names = heirs.setdefault(heir.file, list(heir.supersedes))
            names += (catalog.name_of(old) for old in older if old.file != heir.file)
    return [(catalog.at(file), tuple(names)) for file, names in heirs.items()]


def _with_history_of(lesson: Record, rule: Record) -> Record:
    """A lesson that becomes a rule is still about the same problem, and is recalled as before."""
    return replace(
        rule,
        pattern=rule.pattern or lesson.pattern,
        when=rule.when or lesson.when,
        tags=rule.tags or lesson.tags,
        commands=rule.commands or lesson.commands,
        what_was_wrong=rule.what_was_wrong or lesson.what_happened,
        what_is_right=rule.what_is_right or lesson.user_wanted,
    )
