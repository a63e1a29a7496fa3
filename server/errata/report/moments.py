"""What came first. Files carry days, which all clones agree on; within a day, this machine may know more."""

import datetime as dt
from dataclasses import dataclass

from errata.records.record import Record
from errata.search.queries import changed_at
from errata.store.journal import Usage


@dataclass(frozen=True)
class Moment:
    day: dt.date | None
    time: float
    was_seen: bool = False
    """Whether this machine saw it happen. If not, the time is a file's, which a checkout renews."""

    @classmethod
    def seen_at(cls, time: float) -> "Moment":
        return cls(dt.date.fromtimestamp(time), time, was_seen=True)

    @classmethod
    def on(cls, day: dt.date | None, seen_at: float, file_time: float) -> "Moment":
        """The day that a file gives, with the journal's time if that is of the same day."""
        if seen_at and day in (None, dt.date.fromtimestamp(seen_at)):
            return cls(day, seen_at, was_seen=True)
        return cls(day, file_time)

    def follows(self, other: "Moment") -> bool | None:
        """None if neither the files nor the journal can tell."""
        if self.day and other.day and self.day != other.day:
            return self.day > other.day
        if self.was_seen or other.was_seen:
            return self.timestamp > other.timestamp
        return None

    @property
    def timestamp(self) -> float:
        if self.day is None or dt.date.fromtimestamp(self.time) == self.day:
            return self.time
        return (self.day - dt.date(1970, 1, 1)).total_seconds()

    @property
    def order(self) -> tuple[dt.date, float]:
        """For sorting, in which a file's time has no say."""
        return self.day or dt.date.min, self.time if self.was_seen else 0.0


@dataclass(frozen=True)
class Occurrence:
    """One time that the user had to correct the agent."""

    record: Record
    moment: Moment
    is_repeat: bool = False
    """The record was said again word for word. That writes no file, so only this machine knows."""

    def came_after(self, remedy: Moment) -> bool:
        """Whether it happened in spite of a fix or a rule."""
        follows = self.moment.follows(remedy)
        if follows is None:
            # A fix resolves the records that were there, so one that is still open came later.
            return self.record.status == "open"
        return follows


def made(record: Record, usage: Usage) -> Moment:
    return Moment.on(record.date, usage.of(record, "saved").first, changed_at(record))


def resolved(record: Record, usage: Usage) -> Moment:
    return Moment.on(record.resolved or record.date, usage.of(record, "resolved").last, changed_at(record))
