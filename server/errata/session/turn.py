"""What the records have to do with the turn in progress. Scores are kept, and no prompt or code."""

from dataclasses import dataclass, field

from errata.session.state import State


@dataclass
class Request(State):
    """The user's latest one. "Go ahead" is none, and leaves it as it is."""

    request_scores: tuple[tuple[str, float], ...] = ()
    """The ids of the closest records, each with its score."""


@dataclass
class Work(State):
    work_scores: dict[str, float] = field(default_factory=dict)
    """For each record with `review`, its best score against what this turn wrote."""


@dataclass
class Allowance(State):
    """How many records an agent has been sent after its actions, and in which turn."""

    allowance_turn: int = 0
    allowance_used: int = 0
