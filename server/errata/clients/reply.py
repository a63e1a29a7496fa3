"""The answer to one hook event, gathered piece by piece."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from errata.records.record import Record
from errata.store.journal import Type
from errata.wording import unasked

Permission = Literal["allow", "ask", "deny"]


@dataclass
class Reply:
    context: list[str] = field(default_factory=list)
    """For the agent."""
    notices: list[str] = field(default_factory=list)
    """For the user."""
    lasting_notices: list[str] = field(default_factory=list)
    """For the user, unless they were told in this session."""
    alerts: list[str] = field(default_factory=list)
    """Those of the notices that must reach the user, if need be through the agent."""
    permission: Permission | None = None
    reason: str = ""
    send_back: str = ""
    """Why the agent may not stop yet."""
    notes: list[tuple[Type, Sequence[Record], str]] = field(default_factory=list)
    """For the journal, if this reply is ready in time to be sent."""
    marks: list[tuple[Type, str]] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(unasked.framed(self.context))

    def tell_once(self, notice: str) -> None:
        self.lasting_notices.append(notice)
        self.alerts.append(notice)

    def alert(self, notice: str) -> None:
        self.notices.append(notice)
        self.alerts.append(notice)

    def note(self, type: Type, records: Sequence[Record], detail: str = "") -> None:
        self.notes.append((type, records, detail))
