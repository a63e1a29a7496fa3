"""Which record an id, a file's name or a link stands for."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from errata.lazy import lazy_property
from errata.records.links import Link, file_stem, is_our_id, link_to, parse_link, random_part
from errata.records.record import Record


class Names:
    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records

    def find(self, typed: str, holder: Record | None = None, *, or_moved: bool = False) -> list[Record]:
        """`holder` is the record in which the link stands. With `or_moved`, its folder may be out of date."""
        found = self._with_id(typed)
        if not found:
            found = self._by_link(parse_link(typed), or_moved)
        if holder and len(found) > 1:
            beside = os.path.dirname(holder.file)
            return [record for record in found if os.path.dirname(record.file) == beside] or found
        return found

    def link_to(self, record: Record) -> str:
        """With its folder, if another file has the same name."""
        is_ambiguous = len(self._by_stem.get(file_stem(record.file).lower(), ())) > 1
        return link_to(record, os.path.basename(os.path.dirname(record.file)) if is_ambiguous else "")

    @lazy_property
    def by_id(self) -> dict[str, list[Record]]:
        """In lower case."""
        found = defaultdict(list)
        for record in self._records:
            found[record.id.lower()].append(record)
        return dict(found)

    def _by_link(self, link: Link, or_moved: bool) -> list[Record]:
        named = self._by_stem.get(link.name.lower()) or self._with_id(link.name)
        inside = [record for record in named if _lies_in(record, link.folder)]
        if inside:
            return inside
        # The file was renamed, and its old name or the link's label still tells its id.
        if link.is_bracketed and (renamed := self._with_id(link.label) or self._with_random_part(link.name)):
            return renamed
        return named if or_moved else []

    def _with_id(self, id: str) -> list[Record]:
        found = self.by_id.get(id.lower(), [])
        if len(found) > 1:
            return [record for record in found if record.id == id] or found
        return found

    def _with_random_part(self, name: str) -> list[Record]:
        return self._by_random_part.get(random_part(name), [])

    @lazy_property
    def _by_stem(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in self._records:
            found[file_stem(record.file).lower()].append(record)
        return dict(found)

    @lazy_property
    def _by_random_part(self) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for record in self._records:
            if is_our_id(record.id):
                found[random_part(record.id)].append(record)
        return dict(found)


def _lies_in(record: Record, folder: str) -> bool:
    """Whether the record's path ends in these folders, wherever they start."""
    if not folder:
        return True
    wanted = [part for part in folder.lower().split("/") if part not in ("", ".", "..")]
    parts = unicodedata.normalize("NFC", record.file).lower().split(os.sep)[:-1]
    return parts[len(parts) - len(wanted) :] == wanted
