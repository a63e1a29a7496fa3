from errata.cli.terminal import Id, Json, find, opened, respond
from errata.records.display import line
from errata.wording.phrases import shell_command


def run(id: Id, as_json: Json = False) -> None:
    """Switch a record off for you in this project, checks included."""
    with opened() as memory:
        record = memory.mute(find(memory, id).file)
        program = memory.settings.command
        lines = [f"Muted for you in this project: {line(record)}"]
        if record.checks:
            lines.append(f"{program} check still judges it.")
        undo = shell_command(program, "unmute", memory.snapshot().argument_for(record))
        respond(as_json, record, [*lines, f"To undo: {undo}"])
