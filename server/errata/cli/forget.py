from errata.cli.terminal import Ids, Json, note, opened, respond
from errata.memory import Memory
from errata.records.display import line, one_line
from errata.store.catalog import NoSuchRecord
from errata.wording import cautions
from errata.wording.phrases import shell_command


def run(ids: Ids, as_json: Json = False) -> None:
    """Move records to the trash."""
    with opened() as memory:
        before = memory.snapshot()
        records = memory.forget_all(_files(memory, ids))
        lines = []
        for record in records:
            undo = shell_command(memory.settings.command, "restore", record.id)
            lines.append(f"Moved to the trash: {line(record)}")
            if before.folder_of(record).is_inherited:
                lines.append(f"Its file was in the main checkout: {one_line(record.file)}")
            lines.append(f"To undo: {undo}")
        lines += cautions.back_in_force(before, memory.snapshot())
        if records or as_json:
            respond(as_json, records, lines)


def _files(memory: Memory, ids: list[str]) -> list[str]:
    """Those in the trash already are passed over, so that a run that was cut short can be repeated."""
    snapshot, trash = memory.snapshot(), memory.trash.contents()
    trashed = {name: each.id for each in trash for name in (each.id, str(each.file))}
    files = []
    for id in ids:
        try:
            files.append(snapshot.get(id, prefix=id not in trashed).file)
        except NoSuchRecord:
            gone = [trashed[name] for name in (id, *memory.project.meanings(id)) if name in trashed]
            if not gone:
                raise
            note(f"Already in the trash: [{one_line(gone[0])}]")
    return files
