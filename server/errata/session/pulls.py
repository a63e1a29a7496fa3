"""Finds the checks and standing rules that git has brought, and that this user has not been told of."""

from collections import defaultdict
from collections.abc import Sequence

from errata.records.record import Record
from errata.snapshot import Snapshot
from errata.store import tracked
from errata.store.folders import Folder
from errata.store.journal import Journal
from errata.store.project import Project

# Marks a repository as seen. After it comes the commit, if there was one, whose rules were there when the
# user came, and so are no news in any package.
_CAME_AT = "-at:"


def new_from_git(snapshot: Snapshot, journal: Journal, altered: Sequence[Record] = ()) -> list[Record]:
    """Each is given once. What the user saved or typed is not news to them.

    One that was `altered` in this session is news also in a version that was met before, as after a stash.
    """
    known = journal.known()
    committed = {v: rule for v, rule in snapshot.binding_rules.items() if snapshot.is_committed(rule)}
    unknown = {version: rule for version, rule in committed.items() if version not in known}
    again = [rule for version, rule in committed.items() if version in known and rule in altered]
    came_at = next((mark.removeprefix(_CAME_AT) for mark in known if mark.startswith(_CAME_AT)), None)
    is_first_sight = came_at is None
    if not (is_first_sight or unknown or again):
        return []
    marks = [_CAME_AT + tracked.before_pull(snapshot.project.base)] if is_first_sight else []
    if not journal.get_to_know([*marks, *unknown]):
        # Or they would be announced in every session.
        return []

    by_folder: dict[Folder, list[Record]] = defaultdict(list)
    for rule in (*unknown.values(), *again):
        by_folder[snapshot.folder_of(rule)].append(rule)
    met = {version.rpartition(" ")[0] for version in known}
    saves, arrived = journal.usage("saved"), []
    for folder, rules in by_folder.items():
        if _is_of_a_repository_below(snapshot.project, folder):
            continue
        files = [rule.file for rule in rules]
        # At first sight everything is unknown, and only the latest pull is news.
        pulled = tracked.just_pulled(folder, files) if is_first_sight else tracked.as_committed(folder, files)
        old = tracked.unchanged_since(came_at, folder, files) if came_at else set()
        for rule in rules:
            is_own = saves.of(rule, "saved").count and snapshot.project.full_name(rule) not in met
            if rule.file in pulled and not is_own and (rule in altered or rule.file not in old):
                arrived.append(rule)
    return arrived


def _is_of_a_repository_below(project: Project, folder: Folder) -> bool:
    """That repository has its own memory of what the user has met."""
    return folder not in project.folders and project.owner_of(folder).root != project.root
