"""Ways to turn the responses in a neighbourhood into one estimate (1.9.2, 11.1)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from regbook.models.neighbours.neighbourhoods import Neighbourhoods, Ranking, Values
from regbook.models.neighbours.ties import DistinctPoints

SMOOTHERS = ("mean", "median", "variance", "linear")
Smoother = str | Callable[[np.ndarray], float]

CONSTANT = 1e-12  # A predictor that varies by less than this share of its size does not vary.
COLLINEAR = 1e-10  # A direction with less than this share of the most variance gets no slope.


@dataclass(frozen=True)
class Estimator:
    """A smoother bound to training data. With `classes` > 0, `y` holds class codes.

    `itself` says whether a row of the data is one of its own k neighbours.
    """

    distinct: DistinctPoints
    y: np.ndarray
    smoother: Smoother = "mean"
    classes: int = 0

    @cached_property
    def responses(self) -> Values:
        """The responses; of a class, its indicator."""
        if not self.classes:
            return Values(self.distinct, self.y)
        marks = np.ones(len(self.y)), self.y, np.arange(len(self.y) + 1)
        return Values(self.distinct, sparse.csr_array(marks, (len(self.y), self.classes)))

    @cached_property
    def _by_response(self) -> Ranking:
        return Ranking(self.distinct, self.y.argsort())

    @cached_property
    def _coordinates(self) -> np.ndarray:
        return np.ascontiguousarray(self.distinct.points.T)

    def at_k(self, near: Neighbourhoods, k: int, itself: bool = False) -> np.ndarray:
        """The estimate from k neighbours; for classes, a line of shares."""
        if self.smoother == "mean":
            return near.total(self.responses, k, itself) / k
        if self.smoother == "linear":
            return self._on_planes(near, k, itself)
        low, high = near.picks(self._by_response, k, itself)
        y = self.y.take(low) if low is high else (self.y.take(low) + self.y.take(high)) / 2
        if callable(self.smoother):
            return np.array([_one_number(self.smoother(values)) for values in y])
        if self.smoother == "median":
            return np.median(y, axis=1)
        return y.var(axis=1, ddof=1) if k > 1 else np.full(len(y), np.nan)

    def at_every_k(self, near: Neighbourhoods, most: int, itself: bool = False) -> np.ndarray:
        """The estimates from the first 1, 2, ... neighbours, along the second axis."""
        sizes = np.arange(1, most + 1)
        if self.smoother != "mean":
            return np.stack([self.at_k(near, k, itself) for k in sizes.tolist()], axis=1)
        totals = near.running(self.responses, most, itself)
        return totals / (sizes[:, None] if self.classes else sizes)

    def _on_planes(self, near: Neighbourhoods, k: int, itself: bool) -> np.ndarray:
        weights, extra = near.weights(k, itself)
        counts = (
            weights if near.farther is None else weights * self.distinct.copies.take(near.points)
        )
        if near.own is not None and near.farther is not None:
            counts = counts + extra[:, None] * (near.points == near.own[:, None])
        pulls, own_pull = local_linear(
            self._coordinates.take(near.points, axis=1), counts, near.queries
        )
        return near.weighted(
            self.responses, weights * pulls, None if extra is None else extra * own_pull
        )


def local_linear(
    x: np.ndarray, counts: np.ndarray, queries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pull of a response at each neighbour, and at the query, on a plane's height there.

    `x` is predictors by queries by neighbours, and `counts` is their weights in least squares. The
    plane passes through their means, and is level in any direction in which they do not vary.
    """
    k = counts.sum(axis=1)
    centre = np.vecdot(x, counts) / k
    x, reach = x - centre[:, :, None], queries.T - centre
    xx = np.vecdot((x * counts)[:, None], x)

    # Solve in each neighbourhood's own standard units, so that the data's units play no part.
    diagonal = np.diag_indices(len(x))
    spread = np.sqrt(xx[diagonal])
    spread[spread <= CONSTANT * np.sqrt(k) * np.abs(centre)] = np.inf
    correlations = xx / (spread[:, None] * spread)
    correlations[diagonal] = 1
    tilt = _shortest_solutions(correlations, reach / spread) / spread
    return 1 / k[:, None] + np.einsum("pq,pqk->qk", tilt, x), 1 / k + (tilt * reach).sum(axis=0)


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
