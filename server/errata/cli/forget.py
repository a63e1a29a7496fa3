import shlex

from errata.cli.terminal import Ids, Json, find, opened, respond
from errata.records.display import line, one_line


def run(ids: Ids, as_json: Json = False) -> None:
    """Move records to the trash."""
    with opened() as memory:
        files = dict.fromkeys(find(memory, id).file for id in ids)
        records = [memory.forget(file) for file in files]
        undo = f"To undo: {memory.settings.command} restore"
        lines = (f"Moved to the trash: {line(r)}\n{undo} {shlex.quote(one_line(r.id))}" for r in records)
        respond(as_json, records, lines)
