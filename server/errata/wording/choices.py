"""What is asked when the agent would mute, unmute or share a record."""

from collections.abc import Sequence

from errata.records.display import excerpt, label, one_line
from errata.records.record import Record

VERBS = {
    "mute": "switch a record off for you",
    "unmute": "switch a record on again for you",
    "share": "put a private record of yours into the repository",
}
MUTED_LIST = "Errata: this would change which records are switched off for you"


def question(verb: str, records: Sequence[Record], typed: Sequence[str]) -> str:
    names = ", ".join(f"{label(record)} {one_line(record.title, 80)}" for record in records[:3])
    return f"Errata: this would {VERBS[verb]}: {names or excerpt(' '.join(typed), 80)}"


def cannot_ask(question: str) -> str:
    return f"{question}. That is for the user to decide, so it was blocked. Ask them to do it themselves."
