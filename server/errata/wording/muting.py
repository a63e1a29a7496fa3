"""What is said when the agent would mute or unmute a record."""

from collections.abc import Sequence

from errata.records.display import excerpt, label, one_line
from errata.records.record import Record


def question(verb: str, records: Sequence[Record], typed: Sequence[str]) -> str:
    names = ", ".join(f"{label(record)} {one_line(record.title, 80)}" for record in records[:3])
    state = "off" if verb == "mute" else "on again"
    return f"Errata: this would switch a record {state} for you: {names or excerpt(' '.join(typed), 80)}"


def cannot_ask(question: str) -> str:
    return f"{question}. That is for the user to decide, so it was blocked. Ask them to run it themselves."
