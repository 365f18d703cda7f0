"""Ways to turn the responses in a neighbourhood into one estimate (1.9.2, 11.1).

`neighbours` always holds row numbers: a line for each query point, nearest neighbour first.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

SMOOTHERS = ("mean", "median", "variance", "linear")
Smoother = str | Callable[[np.ndarray], float]

CONSTANT = 1e-12  # A predictor that varies by less than this share of its size does not vary.
COLLINEAR = 1e-10  # A direction with less than this share of the most variance gets no slope.


@dataclass(frozen=True)
class Estimator:
    """A smoother bound to training data. With `classes` > 0, `y` holds class codes."""

    points: np.ndarray
    y: np.ndarray
    smoother: Smoother = "mean"
    classes: int = 0

    @cached_property
    def _coordinates(self) -> np.ndarray:
        return np.ascontiguousarray(self.points.T)

    def at_k(self, queries: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """The estimate at each query from all its neighbours; for classes, a line of shares."""
        y = self.y.take(neighbours)
        if self.classes:
            return class_shares(y, self.classes)
        if callable(self.smoother):
            return np.array([_one_number(self.smoother(values)) for values in y])
        if self.smoother == "mean":
            return y.mean(axis=1)
        if self.smoother == "median":
            return np.median(y, axis=1)
        if self.smoother == "variance":
            return y.var(axis=1, ddof=1) if y.shape[1] > 1 else np.full(len(y), np.nan)
        return local_linear(self._coordinates.take(neighbours, axis=1), y, queries)

    def at_every_k(self, queries: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """The estimates from the first 1, 2, ... neighbours, along the second axis."""
        sizes = np.arange(1, neighbours.shape[1] + 1)
        if self.classes:
            votes = self.y.take(neighbours)[:, :, None] == np.arange(self.classes)
            return votes.cumsum(axis=1, dtype=np.int32) / sizes[:, None]
        if self.smoother == "mean":
            return self.y.take(neighbours).cumsum(axis=1) / sizes
        return np.stack([self.at_k(queries, neighbours[:, :k]) for k in sizes], axis=1)

    def winners_at_every_k(self, neighbours: np.ndarray) -> np.ndarray:
        """The class that the first 1, 2, ... neighbours vote for; in a tie, the earliest."""
        lines = np.arange(len(neighbours))
        votes = np.zeros((len(neighbours), self.classes), dtype=np.int32)
        winners = np.empty_like(neighbours)
        for place, codes in enumerate(self.y.take(neighbours).T):
            votes[lines, codes] += 1
            winners[:, place] = votes.argmax(axis=1)
        return winners


def class_shares(codes: np.ndarray, classes: int) -> np.ndarray:
    """The share of each class in each line of class codes."""
    lines, k = codes.shape
    cells = codes + classes * np.arange(lines)[:, None]
    return np.bincount(cells.ravel(), minlength=lines * classes).reshape(lines, classes) / k


def local_linear(x: np.ndarray, y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Fit a plane by least squares to each neighbourhood, and give its height at the query.

    `x` is predictors by queries by neighbours. The plane passes through the neighbourhood's
    means, and is level in any direction in which the neighbours do not vary.
    """
    k = y.shape[1]
    x_mean, y_mean = np.einsum("pqk->pq", x) / k, np.einsum("qk->q", y) / k
    x = x - x_mean[:, :, None]
    xx, xy = np.vecdot(x[:, None], x), np.vecdot(x, y - y_mean[:, None])

    # Solve in each neighbourhood's own standard units, so that the data's units play no part.
    diagonal = np.diag_indices(len(x))
    spread = np.sqrt(xx[diagonal])
    spread[spread <= CONSTANT * np.sqrt(k) * np.abs(x_mean)] = np.inf
    correlations = xx / (spread[:, None] * spread)
    correlations[diagonal] = 1
    slopes = _shortest_solutions(correlations, xy / spread) / spread
    return y_mean + (slopes * (queries.T - x_mean)).sum(axis=0)


def _shortest_solutions(correlations: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve a system for each place on the last axis, by Gauss-Jordan elimination of all at once.

    Only those near singular pay for a pseudo-inverse.
    """
    systems = np.concatenate([correlations, right[:, None]], axis=1)
    regular, determinants = np.ones(right.shape[1], dtype=bool), np.ones(right.shape[1])
    with np.errstate(all="ignore"):
        for j in range(len(right)):
            determinants *= systems[j, j]
            regular &= determinants > 100 * COLLINEAR
            line = systems[j, j:] / systems[j, j]
            systems[:, j:] -= systems[:, j, None] * line
            systems[j, j:] = line
    solutions = systems[:, -1]
    inverses = np.linalg.pinv(correlations[:, :, ~regular].T, rtol=COLLINEAR, hermitian=True)
    solutions[:, ~regular] = np.vecdot(inverses, right[:, ~regular].T[:, None]).T
    return solutions


def _one_number(estimate: object) -> float:
    value = np.asarray(estimate)
    if value.size != 1 or value.dtype.kind not in "biuf":
        raise TypeError(
            "A smoother takes the neighbours' responses and returns one number, "
            f"as np.median does. This one returned {estimate!r}."
        )
    return value.item()
