from errata.cli.terminal import Id, Json, find, opened, respond
from errata.records.display import line, one_line


def run(id: Id, as_json: Json = False) -> None:
    """Move a private record into the project, for the whole team."""
    with opened() as memory:
        record = memory.share(find(memory, id).file)
        file = one_line(memory.project.shown(record.file))
        respond(as_json, record, [f"Shared: {line(record)}", f"Commit {file} for the team to get it."])
