"""A ranked record, and what its score means."""

from dataclasses import dataclass

from errata.records.record import Record

# Scores are standard deviations above unrelated text, so these hold for every model.
STRONG = 5.0
LIKELY = 2.7
FAINT = 1.0
RELATED = 1.8
SAME_PROBLEM = 3.5


@dataclass(frozen=True, slots=True)
class Match:
    record: Record
    meaning: float
    """From the vectors; zero where the model cannot read the query or the record."""
    words: float
    """From the keywords."""
    lift: float = 0.0
    """From the file or the stack that the caller named."""

    @property
    def score(self) -> float:
        return self.meaning + self.words + self.lift
