"""The search for cuts when every numeric predictor repeats its values, as scores and counts do.

A node's rows are tallied by value, so only the cuts between values are scored, and no order of
the rows has to be kept up. The gains are those of `splits`.
"""

import numpy as np
import pandas as pd

from regbook.models.trees.splits import BLOCK, Target, first_best

_FEW_VALUES = 32
_ROWS_PER_VALUE = 32
_ACCUMULATE = np.triu(np.ones((_FEW_VALUES, _FEW_VALUES)))


def suits_tallies(x: np.ndarray, classes: int) -> bool:
    """Say whether the lines of `x` have so few values that a node's tally is small."""
    few = max(_FEW_VALUES, x.shape[1] // _ROWS_PER_VALUE)
    most = min(few, 4 * BLOCK // max(len(x) * classes, len(x), 1))
    return len(x) > 0 and all(len(pd.unique(line)) <= most for line in x)


class Tallies:
    """A table with a line for each line of `x`, and a cell for each of its values, rising."""

    def __init__(self, x: np.ndarray) -> None:
        ranks, self._values = zip(*(pd.factorize(line, sort=True) for line in x), strict=True)
        self.width = max(map(len, self._values))
        self._cells = np.column_stack(ranks) + self.width * np.arange(len(x))

    def score(
        self, rows: np.ndarray, target: Target, min_leaf: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gain from a cut above each cell, and the number of rows below that cut."""
        shape = len(self._values), self.width
        sizes, sums = target.tally(self._cells.take(rows, axis=0), shape[0] * shape[1])
        sizes = self._running(sizes)
        sums = self._running(sums).reshape(-1, *shape)
        pairs = sizes * (len(rows) - sizes)
        pairs[pairs < min_leaf * (len(rows) - min_leaf)] = np.inf
        return np.einsum("kij,kij->ij", sums, sums) * len(rows) / pairs, sizes

    def around_best(self, line: int, gains: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The node's values on either side of a line's best cut."""
        below = sizes[line, first_best(gains[line])]
        return self._values[line][sizes[line].searchsorted([below, below + 1])]

    def _running(self, cells: np.ndarray) -> np.ndarray:
        """Running totals along each line. For short lines, a matrix product is quicker."""
        lines = cells.reshape(-1, self.width)
        if self.width > _FEW_VALUES:
            return lines.cumsum(axis=1).astype(float, copy=False)
        return lines @ _ACCUMULATE[: self.width, : self.width]
