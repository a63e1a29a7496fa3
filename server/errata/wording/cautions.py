"""What is said when a record, or a change to it, will not do what its author expects."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from errata.records.body import headings_in
from errata.records.display import label, line, one_line
from errata.records.record import SECTIONS, Problem, Record
from errata.store.catalog import Catalog
from errata.store.ignoring import ignoring_rule
from errata.store.project import Project
from errata.wording.phrases import problem_line


def after_saving(project: Project, record: Record) -> Iterator[str]:
    yield from never_committed(project, [record])
    yield from expired(record)


def expired(record: Record) -> Iterator[str]:
    if record.expires and record.expires < dt.date.today():
        yield f"Its last day was {record.expires}, so it counts as archived."


def never_committed(project: Project, records: Iterable[Record]) -> Iterator[str]:
    if rule := ignoring_rule(project, [record.file for record in records]):
        yield f"git ignores these records ({one_line(rule)}), so the team misses them. Remove that line."


def lost_subsections(before: Record, changes: Mapping[str, Any]) -> Iterator[str]:
    """A section's text includes the subsections below it, which whoever replaces it may not have seen."""
    for name in SECTIONS[before.kind]:
        if name not in changes:
            continue
        kept = headings_in(changes[name] or "")
        if lost := [heading for heading in headings_in(getattr(before, name)) if heading not in kept]:
            headings = one_line(", ".join(f'"{heading}"' for heading in lost), 200)
            yield f"`{name}` also held {headings}, which went with it. To keep that, include it."


def back_in_force(before: Catalog, after: Catalog) -> Iterator[str]:
    for record in after.open:
        if record.file in before.superseded_by:
            yield f"No longer superseded, so it applies again: {line(record)}"


def only_rules_have_checks(record: Record) -> str:
    return (
        f"Nothing was changed: only rules have checks. To make {label(record)} a rule, call"
        f' add_rule(title=..., checks=..., supersedes=["{one_line(record.id)}"]{_scope(record)}).'
        " Its history carries over."
    )


def broken_check(project: Project, problem: Problem) -> str:
    if problem.last_good_holds:
        return f"Errata: {problem_line(project, problem)}"
    return f"Errata: a check is off. {problem_line(project, problem)}"


def _scope(record: Record) -> str:
    return "" if record.scope == "project" else f', scope="{record.scope}"'
