"""The formats that `errata import` reads."""

from errata.exchange.importers import (
    auto_memory,
    feedback_memory,
    hookify,
    instructions,
    jsonl,
    lessons,
    notes,
    rules_files,
    self_improve,
    self_improve_plugin,
)

# The first that claims a file reads it.
IMPORTERS = {
    importer.name: importer
    for importer in (
        feedback_memory.IMPORTER,
        self_improve.IMPORTER,
        hookify.IMPORTER,
        rules_files.CLAUDE_CODE,
        rules_files.CURSOR,
        rules_files.COPILOT,
        rules_files.CLINE,
        rules_files.WINDSURF,
        instructions.IMPORTER,
        self_improve_plugin.IMPORTER,
        auto_memory.IMPORTER,
        jsonl.IMPORTER,
        lessons.IMPORTER,
        notes.IMPORTER,
    )
}
