"""What the agent is about to do, or has done, in the terms that checks look at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from errata.checks.changes import Change


class Subject(NamedTuple):
    """One text in which a pattern is searched."""

    text: str
    path: str = ""
    line: int = 0
    branch: str | None = None
    """If an earlier command of the same call changed it, or it runs in another work tree."""
    plain: str = ""
    """A second spelling: `git push` for `git -C web push`."""


@dataclass(frozen=True)
class Action:
    """Each target reads its own part, and a part that is empty is not judged."""

    branch: str = ""
    script: str = ""
    commands: Sequence[Subject] = ()
    changes: Sequence[Change] = ()
    reply: str = ""
    ends_turn: bool = False
    debts: Mapping[str, str] = field(default_factory=dict)
