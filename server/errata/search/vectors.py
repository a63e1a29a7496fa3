"""The vectors of all records in one matrix, and how close each record is to a query."""

from array import array

import numpy as np

from errata.search.encoders import Matrix

# A sentence is less likely to be the point than the prompt as a whole.
_SENTENCE_DISCOUNT = 0.93


class Vectors:
    """Each record is a run of rows, of which the first stands for the whole. Runs are only ever appended."""

    def __init__(self) -> None:
        self._matrix: Matrix = np.zeros((0, 0), np.float32)
        self._used = 0
        self._starts = array("I")
        self.slots = array("I")
        """For each run, whose it is."""

    def add(self, slot: int, rows: Matrix) -> None:
        end = self._used + len(rows)
        if end > len(self._matrix):
            # Spare rows cost no memory until they are written to.
            grown = np.zeros((2 * end, rows.shape[1]), np.float32)
            if self._used:
                grown[: self._used] = self._matrix[: self._used]
            self._matrix = grown
        self._matrix[self._used : end] = rows
        self._starts.append(self._used)
        self.slots.append(slot)
        self._used = end

    def cosines(self, query: Matrix) -> Matrix:
        """For each run, the mean of two cosines: that of the whole, and that of its best other row."""
        starts = np.array(self._starts, np.intp)
        best = np.full(len(starts), -1, np.float32)
        for index, part in enumerate(query):
            rows = self._matrix[: self._used] @ part
            whole = rows[starts]
            rows[starts] = -1
            cosines = (whole + np.maximum.reduceat(rows, starts)) / 2
            np.maximum(best, cosines * (_SENTENCE_DISCOUNT if index else 1), out=best)
        return best
