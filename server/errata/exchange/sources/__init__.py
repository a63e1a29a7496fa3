"""A module for each format that `errata import` reads."""

from errata.exchange.sources import (
    auto_memory,
    claude_rules,
    cursor,
    feedback_memory,
    hookify,
    instructions,
    jsonl,
    notes,
    self_improve,
    self_improve_plugin,
)

# The first that claims a file reads it.
SOURCES = {
    module.SOURCE.name: module.SOURCE
    for module in (
        feedback_memory,
        self_improve,
        hookify,
        claude_rules,
        cursor,
        instructions,
        self_improve_plugin,
        auto_memory,
        jsonl,
        notes,
    )
}
