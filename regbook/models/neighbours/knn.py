"""k-nearest neighbours: standardise, find the neighbours, share the ties, and average.

The three functions after `knn` are the whole method. `KnnFit` applies them to a table.
The fitted rows are *points*, and a row that we want an estimate for is a *query*.
"""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from regbook.common.arguments import require_whole
from regbook.formula import Design, Rows, design
from regbook.formula.row_order import label_ranks
from regbook.formula.standardising import Standardiser, require_varying
from regbook.models.base.classifier import Classifier, winners
from regbook.models.base.priors import Priors, reweight
from regbook.models.neighbours.fast.search import Search
from regbook.models.neighbours.fast.smoothers import Estimator, Smoother, require_smoother
from regbook.models.neighbours.fast.ties import TIE

__all__ = ["knn"]

# The straight-line distance. Any other that SciPy's cdist knows will do, such as "cityblock".
DISTANCE = "euclidean"

# For the mean, up to this many distances are simply all computed. Past it, `fast/` finds the
# same neighbours without measuring most pairs. It knows only the Euclidean distance.
MOST_DISTANCES = 100_000


def knn(
    formula: str,
    data: pd.DataFrame,
    k: int | None = None,
    *,
    smoother: Smoother = "mean",
    leave_one_out: bool = False,
    scale: bool = True,
    priors: Priors | None = None,
) -> "KnnFit":
    """Estimate the response from the k nearest rows: regtools' `knnest` (Sections 1.9.2, 5.5.5).

    Section 1.9.2 of Chapter 1's notebook builds the method by hand.

    By default `k` is 20, or half the rows if there are too few for that.

    Distance is Euclidean, between standardised predictors (divisor n - 1) unless `scale=False`.
    Rows that tie for the last places, to within rounding, share them equally, so the order of the
    rows never matters. For its own fitted value a row is always one of its k neighbours, or with
    `leave_one_out=True` never.

    `smoother` turns the neighbours' responses into the estimate: "mean", "median", "variance",
    "linear" (a least-squares plane through the neighbours, Section 11.1), or a function from an
    array of them, nearest first, to a number. Several threads may call that function. It, the
    median and the variance get k responses: from a tie, its evenly spaced quantiles.

    A response of text, true/false or `factor(y)` makes a classifier, with `predict_proba`. A tied
    vote goes to the earliest class. `priors` gives the true class shares, if not the sample's.

    >>> fit = knn("mpg ~ wt + hp", rb.load("mtcars"), k=5)
    >>> fit.predict({"wt": 3, "hp": 110}).round(2).tolist()
    [21.52]
    """
    rows = design(formula, data, response="either")
    if scale:
        require_varying(rows.variables)
    return KnnFit(rows, k, smoother, leave_one_out, scale, priors)


def distances_between(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the distance from each query (a row of the result) to each point (a column)."""
    return cdist(queries, points, metric=DISTANCE)


def neighbour_weights(distances: np.ndarray, k: int, queries: np.ndarray) -> np.ndarray:
    """Give each query's k nearest points a weight of 1, and the other points 0.

    Points that tie with the kth nearest share the weight that is left. If four points tie for the
    last two places, each gets 1/2.
    """
    kth = np.partition(distances, k - 1, axis=1)[:, [k - 1]]  # Each query's kth smallest distance.
    # Distances that differ only by the computer's rounding count as tied. TIE is a tiny share,
    # and the error grows with the distance and with the size of the query's own coordinates.
    rounding = TIE * (abs(kth) + np.linalg.norm(queries, axis=1, keepdims=True))
    nearer = distances < kth - rounding
    tied = abs(distances - kth) <= rounding
    weight_left = k - nearer.sum(axis=1, keepdims=True)
    return nearer + tied * weight_left / tied.sum(axis=1, keepdims=True)


def neighbour_means(
    points: np.ndarray, y: np.ndarray, k: int, queries: np.ndarray | None, leave_one_out: bool
) -> np.ndarray:
    """Average `y` over the k points nearest to each query, or with no queries to each point."""
    if queries is not None:
        return neighbour_weights(distances_between(queries, points), k, queries) @ y / k
    distances = distances_between(points, points)
    # A point is either never its own neighbour, or the first, ahead even of its exact copies.
    np.fill_diagonal(distances, np.inf if leave_one_out else -1)
    return neighbour_weights(distances, k, points) @ y / k


class KnnFit(Classifier):
    """A k-NN fit. `points` are the fitted rows, with each predictor divided by its `units`.

    Nothing is learnt but those units: neighbours are looked for when a result needs them.
    """

    title = "k-nearest neighbours"

    def __init__(
        self,
        design: Design,
        k: int | None,
        smoother: Smoother = "mean",
        leave_one_out: bool = False,
        scale: bool = True,
        priors: Priors | None = None,
    ) -> None:
        super().__init__(design, priors)
        self._k_given = k
        k = default_count(20, len(design), others=bool(leave_one_out)) if k is None else k
        require_count("k", k, len(design), others=bool(leave_one_out))
        require_smoother(smoother, k, design)
        if not design.formula.terms:
            raise ValueError("Neighbours are found by their predictors: name at least one.")
        self.k, self.smoother, self.leave_one_out = int(k), smoother, bool(leave_one_out)
        self.is_scaled = scale
        self.units = Standardiser(design.predictors.to_numpy(), scale=scale).spreads
        self.points = self.as_points(design)

    def as_points(self, rows: Rows) -> np.ndarray:
        """Standardise some rows. Subtracting the means as well would change no distance."""
        points = np.divide(rows.predictors.to_numpy(), self.units, order="C")
        if max(points.max(initial=0), -points.min(initial=0)) > 1e150:  # Its square would overflow.
            name = rows.predictors.columns[abs(points).max(axis=0).argmax()]
            raise ValueError(
                f"{name!r} has values too large to measure distances with. Check them."
            )
        return points

    def _estimate(self, rows: Rows) -> np.ndarray:
        """Each row's estimated response; for classes, each class's share of its neighbours."""
        queries = self._queries(rows)
        needs_speed = len(rows) * self.nobs > MOST_DISTANCES and DISTANCE == "euclidean"
        if needs_speed or self.smoother != "mean":
            return self.estimator.estimate(self.k, queries, self.leave_one_out)
        y = self.design.numbers
        if self.classes is not None:  # A share is the mean of a column of 0s and 1s.
            y = np.eye(len(self.classes))[self.codes]
        return neighbour_means(self.points, y, self.k, queries, self.leave_one_out)

    def _queries(self, rows: Rows) -> np.ndarray | None:
        """The points at which to estimate. None stands for the fitted rows themselves."""
        return None if rows is self.design else self.as_points(rows)

    def _predict(self, rows: Rows) -> Any:
        return self._estimate(rows) if self.classes is None else self._likeliest(rows)

    def _probabilities(self, rows: Rows) -> np.ndarray:
        return (
            self._fitted_shares if rows is self.design else self._with_priors(self._estimate(rows))
        )

    @cached_property
    def _fitted_shares(self) -> np.ndarray:
        return self._with_priors(self._estimate(self.design))

    def _with_priors(self, shares: np.ndarray) -> np.ndarray:
        if self.priors is None:
            return shares
        return reweight(shares, self.counts / self.nobs, self.priors.to_numpy())

    def _refit(self, design: Design) -> "KnnFit":
        options = self._k_given, self.smoother, self.leave_one_out, self.is_scaled, self.priors
        return KnnFit(design, *options)

    def _notes(self) -> list[str]:
        name = getattr(self.smoother, "__name__", self.smoother)
        rule = {"linear": "least-squares plane"}.get(str(name), name)
        if self.classes is not None:
            rule = "vote" if self.priors is None else "vote, corrected for priors,"
        return [
            f"Each estimate is the {rule} of the k = {self.k:,} nearest rows, by "
            f"{'standardised' if self.is_scaled else 'unscaled'} distance.",
            f"A fitted value {'leaves out' if self.leave_one_out else 'includes'} the row itself.",
        ]

    # The rest are conveniences, which the method itself does not need.

    def predict(self, new: Any, *, via_nearest: bool = False, **interval: Any) -> Any:
        """Predict each new row from its own k neighbours.

        With `via_nearest=True`, take the fitted value of the nearest row, or the mean of tied ones:
        the book's shortcut (Section 1.10.2), by which its printed predictions were made.
        """
        if not via_nearest:
            return super().predict(new, **interval)
        super().predict(self.design.data.iloc[:0], **interval)  # This refuses an interval.
        rows = self._encode(new)
        if self.classes is None:
            return rows.spread(self._at_nearest(rows, self.fittedvalues.to_numpy()))
        return rows.spread(self._as_classes(winners(self._at_nearest(rows, self._fitted_shares))))

    def predict_proba(self, new: Any = None, *, via_nearest: bool = False) -> pd.DataFrame:
        """Each class's probability at each new row, or without `new` at each fitted row."""
        if not via_nearest or new is None:
            return super().predict_proba(new)
        rows, fitted = self._encode(new), super().predict_proba().to_numpy()
        return self._by_class(self._at_nearest(rows, fitted), rows)

    def _at_nearest(self, rows: Rows, fitted: np.ndarray) -> np.ndarray:
        return Estimator(self.search, fitted).estimate(1, self.as_points(rows))

    def neighbours(self, new: Any = None) -> pd.DataFrame:
        """The index labels of the k neighbours of each new row, or of each fitted row.

        The columns run from 1, the nearest, to k. Of more tied rows than there are places, those
        listed are evenly spaced in order of response, and then of label.
        """
        rows, labels = self._rows(new), self.design.index
        order = np.lexsort([label_ranks(labels), self.design.numbers])
        found = self.estimator.nearest_rows(order, self.k, self._queries(rows), self.leave_one_out)
        ranks = pd.RangeIndex(1, self.k + 1, name="rank")
        table = pd.DataFrame(labels.to_numpy()[found], columns=ranks, copy=False)
        has_gaps = rows is not self.design and rows.dropped
        return self._labelled(table.convert_dtypes() if has_gaps else table, rows)

    def at_every_k(self, new: Any) -> np.ndarray:
        """The estimates at the complete new rows for 1, 2, ... k neighbours, from one search.

        The array is rows by k, or for a classifier rows by k by classes.
        """
        return self._with_priors(self.estimator.up_to(self.k, self.as_points(self._encode(new))))

    @cached_property
    def search(self) -> Search:
        """The fast search among the fitted rows."""
        if DISTANCE != "euclidean":
            raise ValueError(f"With the {DISTANCE} distance, k-NN can only fit and predict a mean.")
        return Search(self.points)

    @cached_property
    def estimator(self) -> Estimator:
        """The smoother, applied to what the fast search finds."""
        if self.classes is None:
            return Estimator(self.search, self.design.y.to_numpy(), self.smoother)
        return Estimator(self.search, self.codes, classes=len(self.classes))


def default_count(usual: int, rows: int, *, others: bool) -> int:
    """Return the usual number of neighbours, or half the rows if they cannot supply that many."""
    return usual if usual <= rows - others else max(rows // 2, 1)


def require_count(name: str, count: int, rows: int, *, others: bool) -> None:
    """Refuse a number of neighbours that `rows` rows cannot supply, or their `others`."""
    require_whole(name, count)
    if count > (rows - 1 if others else rows):
        supply = f"each row has only {rows - 1:,} others" if others else f"there are {rows:,} rows"
        raise ValueError(f"{name} is {count:,}, but {supply}. Choose a smaller {name}.")
