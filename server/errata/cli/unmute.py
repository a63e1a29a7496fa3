from errata.cli.terminal import Id, Json, find, opened, respond
from errata.records.display import line


def run(id: Id, as_json: Json = False) -> None:
    """Switch a muted record on again."""
    with opened() as memory:
        snapshot = memory.snapshot()
        muted = list(filter(snapshot.is_muted, snapshot.find(id)))
        record = muted[0] if len(muted) == 1 else find(memory, id)
        verdict = "Applies again" if snapshot.is_muted(record) else "Was not muted"
        memory.unmute(record.file)
        respond(as_json, record, [f"{verdict}: {line(record)}"])
