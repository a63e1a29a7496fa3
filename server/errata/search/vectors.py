"""The vectors of all records, and how close each record is to a query."""

from array import array

import numpy as np

from errata.search.encoders import Matrix, normalized

# A sentence is less likely to be the point than the prompt as a whole.
_SENTENCE_DISCOUNT = 0.95
_WEIGHT_OF_WHOLE = 0.7
# Only this many records are looked at row by row, so a large store costs one row a record.
SHORTLIST = 150


def whole_of(rows: Matrix) -> Matrix:
    """One vector for a record: the mean of its rows, with its own words counted twice."""
    vector: Matrix = normalized((rows.sum(axis=0) + rows[0])[None])[0]
    return vector


class Vectors:
    """Each record is a run of rows: its own words, then each `when`. Runs are only ever appended."""

    def __init__(self) -> None:
        self._wholes: Matrix = np.zeros((0, 0), np.float32)
        self._runs: list[Matrix] = []
        self.slots = array("I")
        """For each run, whose it is."""

    def add(self, slot: int, rows: Matrix) -> None:
        count = len(self._runs)
        if count == len(self._wholes):
            # Spare rows cost no memory until they are written to.
            grown = np.zeros((2 * count + 64, rows.shape[1]), np.float32)
            grown[:count, : self._wholes.shape[1]] = self._wholes
            self._wholes = grown
        self._wholes[count] = whole_of(rows)
        self._runs.append(rows)
        self.slots.append(slot)

    def cosines(self, query: Matrix, head_start: Matrix | float = 0.0) -> Matrix:
        """For each run, a blend of the cosines of its whole and of its best row.

        `head_start` is what each has to its credit already, and helps it onto the shortlist.
        """
        query = query * np.array([[1.0]] + [[_SENTENCE_DISCOUNT]] * (len(query) - 1), np.float32)
        wholes = query @ self._wholes[: len(self._runs)].T
        cosines: Matrix = wholes.max(axis=0)
        shortlist = np.arange(len(cosines))
        if len(cosines) > SHORTLIST:
            shortlist = np.argpartition(cosines + head_start, -SHORTLIST)[-SHORTLIST:]
        runs = [self._runs[index] for index in shortlist.tolist()]
        starts = np.cumsum([0, *map(len, runs[:-1])])
        best = np.maximum.reduceat(query @ np.concatenate(runs).T, starts, axis=1)
        blended = _WEIGHT_OF_WHOLE * wholes[:, shortlist] + (1 - _WEIGHT_OF_WHOLE) * best
        cosines[shortlist] = blended.max(axis=0)
        return cosines
