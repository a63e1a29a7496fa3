"""Questions about records that need no index."""

import datetime as dt
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from errata.records.record import LESSON_CATEGORIES, Record, canonical
from errata.search.match import Match
from errata.search.texts import keyword_text
from errata.search.words import unaccented
from errata.store.catalog import Catalog
from errata.store.project import same_project

_FILE_LIFT = 3.0
_STACK_LIFT = 1.0


def newest_first(records: Iterable[Record]) -> list[Record]:
    """Within one day, the files' own times decide."""
    return sorted(records, key=lambda record: (record.date or dt.date.min, changed_at(record)), reverse=True)


def changed_at(record: Record) -> float:
    try:
        return os.path.getmtime(record.file)
    except OSError:
        return 0.0


def filtered(records: Iterable[Record], keyword: str, kind: str, category: str, status: str) -> list[Record]:
    wanted = _folded(keyword).split()
    categories = (category.lower(), canonical(category, LESSON_CATEGORIES))

    def mentions_all(record: Record) -> bool:
        text = _folded(f"{record.id}\n{keyword_text(record)}\n{record.resolution}")
        return all(word in text for word in wanted)

    return newest_first(
        record
        for record in records
        if kind in ("", record.kind)
        and status in ("", record.status)
        and (not category or record.category.lower() in categories)
        and (not wanted or mentions_all(record))
    )


def earlier_version(catalog: Catalog, draft: Record) -> Record | None:
    """The open record that `draft` repeats exactly; for context, the one with its title."""
    title = draft.plain_title
    for record in catalog.all:
        if record.kind != draft.kind or record.status != "open" or record.plain_title != title:
            continue
        if not catalog.same_folder(record, draft) or record.scope != draft.scope:
            continue
        if draft.project and record.project and not same_project(draft.project, record.project):
            continue
        if draft.kind in ("context", "lesson") or _adds_nothing(draft, record):
            return record
    return None


def _adds_nothing(draft: Record, record: Record) -> bool:
    return all(new in ("", old) for new, old in zip(draft.wording(), record.wording(), strict=True))


def lifts(catalog: Catalog, path: str | None, tech_stack: Sequence[str]) -> dict[str, Match]:
    """By file: the records that name this path or one of these technologies."""
    stack = {name.lower() for name in tech_stack}
    found = {}
    for record in catalog.all:
        lift = 0.0
        if path and record.paths and catalog.narrowness(record, path) is not None:
            lift += _FILE_LIFT
        if any(name.lower() in stack for name in record.tech_stack):
            lift += _STACK_LIFT
        if lift:
            found[record.file] = Match(record, 0, 0, lift)
    return found


def lifted(matches: Iterable[Match], lifts: Mapping[str, Match], floor: float) -> list[Match]:
    ranked = {match.record.file: match for match in matches}
    for file, lift in lifts.items():
        ranked[file] = replace(ranked.get(file, lift), lift=lift.lift)
    above = [match for match in ranked.values() if match.score > floor]
    return sorted(above, key=lambda match: -match.score)


def _folded(text: str) -> str:
    return unaccented(text).casefold()
