"""Ways to turn the responses in a neighbourhood into one estimate (1.9.2, 11.1)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from regbook.formula import Design
from regbook.formula.limits import require_memory
from regbook.models.neighbours.fast.neighbourhoods import Neighbourhoods, Ranking, Values
from regbook.models.neighbours.fast.search import Search

SMOOTHERS = ("mean", "median", "variance", "linear")
Smoother = str | Callable[[np.ndarray], float]

CONSTANT = 1e-12  # A predictor that varies by less than this share of its size does not vary.
COLLINEAR = 1e-10  # A direction with less than this share of the most variance gets no slope.


def require_smoother(smoother: Smoother, k: int, design: Design) -> None:
    """Refuse a smoother that is unknown, or does not suit the response or k."""
    if not callable(smoother) and not (isinstance(smoother, str) and smoother in SMOOTHERS):
        raise ValueError(f"smoother must be a function or one of {SMOOTHERS}; got {smoother!r}.")
    if design.classes is not None and smoother != "mean":
        raise ValueError(
            f"The response {design.y.name!r} holds classes, which are put to a vote. "
            "To use a smoother, code the response as 0 and 1."
        )
    if smoother == "variance" and k == 1:
        raise ValueError("A variance needs at least two neighbours: choose k of 2 or more.")


@dataclass(frozen=True)
class Estimator:
    """A smoother bound to training data. With `classes` > 0, `y` holds class codes.

    Where `queries` is None, results are for the rows of the data. `itself` says whether
    a row of the data is one of its own k neighbours.
    """

    search: Search
    y: np.ndarray
    smoother: Smoother = "mean"
    classes: int = 0

    def estimate(
        self, k: int, queries: np.ndarray | None, leave_one_out: bool = False
    ) -> np.ndarray:
        """The estimate at each query from its k neighbours; for classes, their shares."""
        width = max(self.classes, 1) if self.smoother in ("mean", "linear") else 2 * k
        found = self._each(self.at_k, k, queries, leave_one_out, width, callable(self.smoother))
        # Taking a row's own vote out of a sum can leave a trace below 0.
        return found.clip(0, 1, out=found) if self.classes else found

    def up_to(
        self, most: int, queries: np.ndarray | None, reduce: Callable | None = None
    ) -> np.ndarray:
        """The estimates from 1, 2, ... `most` neighbours, or what `reduce` makes of each block."""
        width = most * max(self.classes, 1)
        if reduce is None:
            self._require_room(queries, width)
            return self._each(self.at_every_k, most, queries, False, width)
        return self._each(lambda *near: reduce(self.at_every_k(*near)), most, queries, False, width)

    def sum_over_rows(self, most: int, total: Callable) -> np.ndarray:
        """Add up `total(rows, up_to)` over blocks of the data's rows.

        `up_to(itself)` gives those rows' estimates from 1, 2, ... `most` neighbours.
        """
        return self.search.over_rows(
            most,
            lambda near: total(near.rows, partial(self.at_every_k, near, most)),
            width=most * max(self.classes, 1),
        )

    def nearest_rows(
        self, order: np.ndarray, k: int, queries: np.ndarray | None, leave_one_out: bool
    ) -> np.ndarray:
        """Each query's k neighbours. From a larger tie, they are evenly spaced in `order`."""
        self._require_room(queries, 2 * k)
        ranking = Ranking(self.search.distinct, order)

        def picks(near: Neighbourhoods, k: int, itself: bool) -> np.ndarray:
            return near.picks(ranking, k, itself)[0]

        return self._each(picks, k, queries, leave_one_out, k)

    def _each(
        self,
        summary: Callable,
        k: int,
        queries: np.ndarray | None,
        leave_one_out: bool,
        width: int,
        in_order: bool = True,
    ) -> np.ndarray:
        """Call `summary(neighbourhoods, k, itself)`, which holds `width` numbers for each query."""
        itself = queries is None and not leave_one_out

        def of(near: Neighbourhoods) -> np.ndarray:
            return summary(near, k, itself)

        if queries is None:
            return self.search.at_rows(k - itself, of, width=width, in_order=in_order)
        return self.search.at_points(queries, k, of, width=width, in_order=in_order)

    def _require_room(self, queries: np.ndarray | None, width: int) -> None:
        count = len(self.y if queries is None else queries)
        require_memory(8 * count * width, f"A table for {count:,} rows", "Ask for fewer rows.")

    @cached_property
    def responses(self) -> Values:
        """The responses; of a class, its indicator."""
        if not self.classes:
            return Values(self.search.distinct, self.y)
        marks = np.ones(len(self.y)), self.y, np.arange(len(self.y) + 1)
        return Values(self.search.distinct, sparse.csr_array(marks, (len(self.y), self.classes)))

    @cached_property
    def _by_response(self) -> Ranking:
        return Ranking(self.search.distinct, self.y.argsort())

    @cached_property
    def _coordinates(self) -> np.ndarray:
        return np.ascontiguousarray(self.search.distinct.points.T)

    def at_k(self, near: Neighbourhoods, k: int, itself: bool = False) -> np.ndarray:
        """The estimate from k neighbours; for classes, a vector of shares."""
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
            weights
            if near.farther is None
            else weights * self.search.distinct.copies.take(near.points)
        )
        if near.own is not None and near.farther is not None:
            counts = counts + extra[:, None] * (near.points == near.own[:, None])
        hats, own_hat = local_linear(
            self._coordinates.take(near.points, axis=1), counts, near.queries
        )
        return near.weighted(
            self.responses, weights * hats, None if extra is None else extra * own_hat
        )


def local_linear(
    x: np.ndarray, counts: np.ndarray, queries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How much a response at each neighbour, or at the query, counts in a plane's height there.

    `x` is predictors by queries by neighbours, and `counts` is their weights in least squares. The
    plane passes through their means, and is level in any direction in which they do not vary.
    """
    k = counts.sum(axis=1)
    centre = np.vecdot(x, counts) / k
    x, offset = x - centre[:, :, None], queries.T - centre
    xx = np.vecdot((x * counts)[:, None], x)

    # Solve in each neighbourhood's own standard units, so that the data's units play no part.
    diagonal = np.diag_indices(len(x))
    spread = np.sqrt(xx[diagonal])
    spread[spread <= CONSTANT * np.sqrt(k) * np.abs(centre)] = np.inf
    correlations = xx / (spread[:, None] * spread)
    correlations[diagonal] = 1
    solution = _shortest_solutions(correlations, offset / spread) / spread
    return 1 / k[:, None] + np.einsum("pq,pqk->qk", solution, x), 1 / k + (solution * offset).sum(
        axis=0
    )


def _shortest_solutions(correlations: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve a system at each index of the last axis, by Gauss-Jordan elimination of all at once.

    Only those near singular pay for a pseudo-inverse.
    """
    systems = np.concatenate([correlations, right[:, None]], axis=1)
    regular, determinants = np.ones(right.shape[1], dtype=bool), np.ones(right.shape[1])
    with np.errstate(all="ignore"):
        for j in range(len(right)):
            determinants *= systems[j, j]
            regular &= determinants > 100 * COLLINEAR
            pivot_row = systems[j, j:] / systems[j, j]
            systems[:, j:] -= systems[:, j, None] * pivot_row
            systems[j, j:] = pivot_row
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
