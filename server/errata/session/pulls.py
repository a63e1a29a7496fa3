"""Finds the checks and standing rules that git has brought, and that this user has not been told of."""

from collections import defaultdict

from errata.records.record import Record
from errata.snapshot import Snapshot
from errata.store import tracked
from errata.store.folders import Folder
from errata.store.journal import Journal
from errata.store.project import Project

# Marks a repository as seen, also while it has no rule.
_SEEN = "-"


def new_from_git(snapshot: Snapshot, journal: Journal) -> list[Record]:
    """Each is given once. What the user saved or typed is not news to them."""
    known = journal.known()
    unknown = {
        version: rule
        for version, rule in snapshot.binding_rules.items()
        if version not in known and snapshot.is_committed(rule)
    }
    if _SEEN in known and not unknown:
        return []
    if not journal.get_to_know([_SEEN, *unknown]):
        # Or they would be announced in every session.
        return []

    by_folder: dict[Folder, list[Record]] = defaultdict(list)
    for rule in unknown.values():
        by_folder[snapshot.folder_of(rule)].append(rule)
    saves, arrived = journal.usage("saved"), []
    for folder, rules in by_folder.items():
        if _is_of_a_repository_below(snapshot.project, folder):
            continue
        files = [rule.file for rule in rules]
        # At first sight everything is unknown, and only the latest pull is news.
        pulled = tracked.as_committed(folder, files) if _SEEN in known else tracked.just_pulled(folder, files)
        for rule in rules:
            is_own = saves.of(rule, "saved").count and not any(_is_of(version, rule) for version in known)
            if rule.file in pulled and not is_own:
                arrived.append(rule)
    return arrived


def _is_of_a_repository_below(project: Project, folder: Folder) -> bool:
    """That repository has its own memory of what the user has met."""
    return folder not in project.folders and project.owner_of(folder).root != project.root


def _is_of(version: str, rule: Record) -> bool:
    return version.rpartition(" ")[0] == rule.id
