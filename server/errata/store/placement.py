"""The one rule for where a new record goes, whether it is saved or imported."""

from dataclasses import replace

from errata.errors import ErrataError
from errata.records import writing
from errata.records.record import FOLDERS, Record
from errata.store.project import Project


def placed(project: Project, record: Record, name: str = "", *, committed: bool = False) -> Record:
    """The record with its file, and with the `project` and `scope` that it has there.

    One that names a project is kept centrally, unless it was `committed` where it came from.
    """
    home = project.settings.home
    if record.scope == "global":
        folder, owner = home, ""
    elif record.scope == "private":
        if project.private_folder is None:
            raise ErrataError(
                "A private record belongs to a project, and there is none here. Make it global."
            )
        folder, owner = project.private_folder, ""
    elif record.project and not committed:
        folder, owner = (home if project.root else project.folder), record.project
    elif project.holds_its_records:
        folder, owner = project.folders[0].path, record.project
    else:
        folder, owner = project.folder, project.name

    record = replace(record, project=owner)
    if folder == home and not owner:
        record = replace(record, scope="global")
    return replace(record, file=str(folder / FOLDERS[record.kind] / (name or writing.file_name(record))))
