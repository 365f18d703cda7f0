"""The best cuts for classes when every predictor has few values, such as ratings or counts.

A table of the node's rows by predictor, value and class then gives every cut's gain, with no
sorting. The gain is the one in `splits`.
"""

from typing import Self

import numpy as np
import pandas as pd

from regbook.models.trees.splits import TIE, first_best

MOST_CELLS = 512  # values times classes. Past this, a small node's table costs more than its rows.


class Tallies:
    """Each predictor's distinct `values`, in order, and each row's cells in the table."""

    def __init__(
        self, ranks: np.ndarray, values: list[np.ndarray], y: np.ndarray, classes: int
    ) -> None:
        self._values, self._shape = values, (max(map(len, values)), len(values), classes)
        self._cells = (ranks * len(values) + np.arange(len(values))) * classes + y[:, None]

    @classmethod
    def if_few(cls, x: np.ndarray, y: np.ndarray, classes: int) -> Self | None:
        """Prepare for `x`, which has a row for each predictor, unless one has too many values."""
        ranks, values = np.empty(x.shape[::-1], np.intp), []
        for column, line in enumerate(x):
            if len(distinct := np.sort(pd.unique(line))) * classes > MOST_CELLS:
                return None
            ranks[:, column] = distinct.searchsorted(line)
            values.append(distinct)
        return cls(ranks, values, y, classes)

    def best_cut(
        self, rows: np.ndarray, shares: np.ndarray, min_leaf: int
    ) -> tuple[int, float, float] | None:
        """Return the best predictor and its values on each side of the cut, if any cut gains."""
        cells, (length, width, classes) = self._cells.take(rows, axis=0).ravel(), self._shape
        table = np.bincount(cells, minlength=length * width * classes).reshape(length, -1)
        below = table.cumsum(axis=0).reshape(-1, classes).astype(float)
        sizes = below @ np.ones(classes)
        below -= np.dot(sizes[:, None], shares[None])
        products = sizes * (len(rows) - sizes)
        products[products < min_leaf * (len(rows) - min_leaf)] = np.inf
        gains = (np.vecdot(below, below) * len(rows) / products).reshape(length, width).T.ravel()
        if gains[best := int(first_best(gains))] <= TIE:
            return None
        column, low = divmod(best, length)
        sizes = sizes[column::width]
        high = sizes.searchsorted(sizes[low], "right")
        return column, self._values[column].item(low), self._values[column].item(high)
