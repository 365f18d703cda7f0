"""The search for a node's best split (Section 10.3.1).

One measure serves every tree: the sum of squares between the two sides, of the response or of its
class indicators. For indicators that is the fall in Gini impurity. If the centred response sums
to S over the m rows on one side, out of n, it is |S|² n / (m (n - m)).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

TIE = 1e-10  # Gains this close, as a share of the larger, differ only by rounding.
MAX_LEVELS = 20  # of a factor, for every subset of them to be tried
BLOCK = 2**16  # The number of cuts scored at a time, to bound the memory used.


@dataclass(frozen=True)
class Split:
    """A question about one predictor: is it below `cut`, or is its level one of `first`?

    With `flipped`, the rows above the cut go to the first child. With `inclusive`, the cut itself
    counts as below. `first` and `second` are level codes; `first_takes_rest` places the others.
    """

    column: int
    cut: float = np.nan
    inclusive: bool = False
    flipped: bool = False
    first: tuple[int, ...] = ()
    second: tuple[int, ...] = ()
    first_takes_rest: bool = False

    def goes_first(self, values: np.ndarray) -> np.ndarray:
        """Mark the values that go to the first child."""
        if not self.first:
            return (values <= self.cut if self.inclusive else values < self.cut) != self.flipped
        if self.first_takes_rest:
            return ~np.isin(values, self.second)
        return np.isin(values, self.first)

    def condition(self, second: bool, levels: pd.Index | None, digits: int = 7) -> str:
        """Write what holds in one child, such as "< 2.5" or "= a, c"."""
        if levels is not None:
            return "= " + ", ".join(str(levels[c]) for c in (self.second if second else self.first))
        signs = ("≤", ">") if self.inclusive else ("<", "≥")
        return f"{signs[second != self.flipped]} {self.cut:.{digits}g}"


class Numbers:
    """A numeric response at one node, scaled so that a gain is a share of its sum of squares."""

    dimension = 1

    def __init__(self, y: np.ndarray, rows: np.ndarray) -> None:
        self.y, self.rows = y, rows
        here = y[rows]
        self._mean = here.mean()
        self._scale = np.linalg.norm(here - self._mean)

    def running_squares(self, order: np.ndarray) -> np.ndarray:
        """|S|² over the first 1, 2, ... rows of each line of `order`."""
        return (np.cumsum(self.y.take(order) - self._mean, axis=1) / self._scale) ** 2

    def level_sums(self, codes: np.ndarray) -> np.ndarray:
        """S for each level of a factor: levels by 1."""
        return np.bincount(codes, self.y[self.rows] - self._mean)[:, None] / self._scale

    def cross_squares(self, centred: np.ndarray) -> np.ndarray:
        """The squared cross-product of the response with each line of `centred`."""
        return (centred @ (self.y[self.rows] - self._mean) / self._scale) ** 2


class Classes:
    """Class codes at one node, as their indicators, with the same methods as `Numbers`.

    `standardise` weights each class by one over its count, as a chi-square statistic does.
    """

    def __init__(self, y: np.ndarray, rows: np.ndarray, standardise: bool) -> None:
        self.y, self.rows = y, rows
        self._counts = counts = np.bincount(y.take(rows))
        self._shares = counts / len(rows)
        self._weights = 1 / np.maximum(counts, 1) if standardise else np.ones(len(counts))
        self.dimension = np.count_nonzero(counts) - 1

    def running_squares(self, order: np.ndarray) -> np.ndarray:
        """|S|² as Σ w (count - m share)², expanded so that no class needs a pass of its own.

        The terms nearly cancel. Multiplied by n² they are whole numbers, which keeps ties tied.
        """
        counts, weights, n = self._counts, self._weights, order.shape[1]
        codes, sizes = self.y.take(order), np.arange(1, n + 1)
        # The r-th row of a class raises that class's squared count by 2r - 1.
        ranks = sizes - (counts.cumsum() - counts).repeat(counts)
        rises = np.empty(order.shape)
        by_class = codes.argsort(axis=1, kind="stable")
        lines = np.arange(len(order))[:, None]
        rises[lines, by_class] = (2 * ranks - 1) * (weights * n**2).repeat(counts)
        cross = (weights * counts * 2 * n).take(codes).cumsum(axis=1)
        return (rises.cumsum(axis=1) - sizes * cross + sizes**2 * (weights @ counts**2)) / n**2

    def level_sums(self, codes: np.ndarray) -> np.ndarray:
        """S for each level of a factor: levels by classes."""
        width = len(self._counts)
        cells = np.bincount(codes * width + self.y[self.rows], minlength=(codes.max() + 1) * width)
        table = cells.reshape(-1, width)
        return (table - table.sum(axis=1)[:, None] * self._shares) * np.sqrt(self._weights)

    def cross_squares(self, centred: np.ndarray) -> np.ndarray:
        """The squared cross-products with each line of `centred`, summed over the classes."""
        codes, width = self.y[self.rows], len(self._counts)
        cells = codes + width * np.arange(len(centred))[:, None]
        sums = np.bincount(cells.ravel(), centred.ravel(), len(centred) * width)
        return sums.reshape(-1, width) ** 2 @ self._weights


Target = Numbers | Classes


def first_best(gains: np.ndarray) -> np.ndarray:
    """The place of the largest gain along the last axis; of several that tie, the first."""
    return (gains >= gains.max(axis=-1, keepdims=True) * (1 - TIE)).argmax(axis=-1)


def best_cuts(
    x: np.ndarray, order: np.ndarray, target: Target, min_leaf: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each line of `x`, find the best gain and the number of rows below that cut.

    The same line of `order` lists the node's rows by rising value.
    """
    count = order.shape[1]
    sizes = np.arange(min_leaf, count - min_leaf + 1)
    last_below, first_above = slice(min_leaf - 1, sizes[-1]), slice(min_leaf, sizes[-1] + 1)
    best, places = np.zeros(len(x)), np.zeros(len(x), int)
    step = max(BLOCK // count, 1)
    for start in range(0, len(x), step):
        block = slice(start, start + step)
        lines = np.arange(len(x[block]))
        values = x[block].take(order[block] + x.shape[1] * lines[:, None])
        gains = target.running_squares(order[block])[:, last_below]
        gains *= count / (sizes * (count - sizes))
        gains *= values[:, last_below] < values[:, first_above]
        places[block] = first_best(gains)
        best[block] = gains[lines, places[block]]
    return best, sizes[places]


def best_subset(
    column: int, codes: np.ndarray, target: Target, min_leaf: int, *, try_all: bool = False
) -> tuple[float, Split]:
    """Find the best way to part a factor's levels in two, and its gain.

    For numbers or two classes only cuts in the order of the levels' means are tried, as in
    rpart: `min_leaf` aside, the best of all subsets is one of those. For more classes all are, and
    with `try_all` too if there are few enough, and some level is too small to stand alone.
    """
    counts = np.bincount(codes)
    present = np.flatnonzero(counts)
    counts, sums = counts[present], target.level_sums(codes)[present]
    try_all = try_all and counts.min() < min_leaf and len(counts) <= MAX_LEVELS
    in_order = target.dimension == 1 and not try_all
    if in_order:
        ranking = np.argsort(sums[:, -1] / counts, kind="stable")
        sizes, squares = np.cumsum(counts[ranking]), np.cumsum(sums[ranking, -1]) ** 2
    else:
        sizes, squares = _subset_sums(counts[:-1]), _subset_squares(sums[:-1])
    allowed = np.minimum(sizes, len(codes) - sizes) >= min_leaf
    gains = allowed * squares * len(codes) / np.maximum(sizes * (len(codes) - sizes), 1)
    place = int(first_best(gains))
    if in_order:
        chosen = np.isin(np.arange(len(present)), ranking[: place + 1])
    else:
        chosen = (place >> np.arange(len(present))) % 2 == 1
    first, second = tuple(present[chosen].tolist()), tuple(present[~chosen].tolist())
    larger = bool(2 * sizes[place] >= len(codes))
    return gains[place], Split(column, first=first, second=second, first_takes_rest=larger)


def _subset_sums(values: np.ndarray) -> np.ndarray:
    """The sum over every subset. Subset i holds value j if bit j of i is set."""
    totals = np.zeros(1)
    for value in values:
        totals = np.concatenate([totals, totals + value])
    return totals


def _subset_squares(vectors: np.ndarray) -> np.ndarray:
    """The squared length of the sum over every subset, in the order of `_subset_sums`."""
    squares = np.zeros(1)
    for j, products in enumerate(vectors @ vectors.T):
        squares = np.concatenate([squares, squares + 2 * _subset_sums(products[:j]) + products[j]])
    return squares
