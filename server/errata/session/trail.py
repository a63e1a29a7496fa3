"""What a conversation's agents were told, and what else came close: the memory behind `errata why`."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from errata.records.masking import mask
from errata.session.conversation import Conversation
from errata.store.identity import hashed_name
from errata.store.journal import Journal
from errata.store.project import Project

Occasion = Literal["briefing", "prompt", "file", "action", "failure", "hold", "review"]


@dataclass(frozen=True)
class HookMoment:
    """Holds no prompt and no code: only words that are in the records too."""

    occasion: Occasion
    subject: str = ""
    """The file, or the first words of the command."""
    told: Mapping[str, str] = field(default_factory=dict)
    """By id: what each record matched."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """By id: those that ranked best, whether told or not."""
    bar: float = 0.0
    """The score that it took."""
    turn: int = 0
    time: float = 0.0
    agent: str = ""


def leave(conversation: Conversation, project: Project, moment: HookMoment) -> None:
    """Apart from the conversation's state, which every event reads."""
    row = vars(moment) | {"turn": conversation.turn, "time": time.time(), "agent": conversation.agent}
    # Even a file's name may hold a secret.
    row["subject"] = mask(moment.subject)
    conversation.append(_trail(conversation.session), f"{time.time_ns()} {moment.occasion}", row)
    if moment.occasion == "prompt":
        conversation.append(_latest(project), "session", conversation.session)


def of_session(journal: Journal, session: str) -> list[HookMoment]:
    """Oldest first."""
    return [HookMoment(**row) for _, row in sorted(journal.session(_trail(session)).items())]


def of_latest(journal: Journal, project: Project) -> list[HookMoment]:
    session = journal.session(_latest(project)).get("session")
    return [] if session is None else of_session(journal, session)


def _trail(session: str) -> str:
    return f"trail of {session}"


def _latest(project: Project) -> str:
    return f"latest in {hashed_name(project.key)}"
