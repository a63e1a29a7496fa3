"""The answer to one hook event, gathered piece by piece and then put into the client's JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from errata.agent import wording
from errata.journal import Type
from errata.records.record import Record

Permission = Literal["allow", "ask", "deny"]


@dataclass
class Reply:
    context: list[str] = field(default_factory=list)
    """For the agent."""
    notices: list[str] = field(default_factory=list)
    """For the user."""
    lasting_notices: list[str] = field(default_factory=list)
    """For the user, unless they were told in this session."""
    permission: Permission | None = None
    reason: str = ""
    send_back: str = ""
    """Why the agent may not stop yet."""
    notes: list[tuple[Type, Sequence[Record], str]] = field(default_factory=list)
    """For the journal, if this reply is ready in time to be sent."""
    marks: list[tuple[Type, str]] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(wording.framed(self.context))

    def tell_once(self, notice: str) -> None:
        self.lasting_notices.append(notice)

    def note(self, type: Type, records: Sequence[Record], detail: str = "") -> None:
        self.notes.append((type, records, detail))

    def as_json(self, event_name: str) -> dict[str, Any]:
        specific: dict[str, Any] = {}
        if self.permission:
            specific |= {"permissionDecision": self.permission, "permissionDecisionReason": self.reason}
        if self.context:
            specific["additionalContext"] = wording.framed(self.context)
        answer: dict[str, Any] = {"systemMessage": "\n".join(self.notices)} if self.notices else {}
        if self.send_back:
            answer |= {"decision": "block", "reason": self.send_back}
        return answer | (
            {"hookSpecificOutput": {"hookEventName": event_name, **specific}} if specific else {}
        )
