"""k-nearest-neighbour regression and classification."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, Rows, design
from regbook.formula.limits import require_memory
from regbook.formula.row_order import label_ranks
from regbook.formula.table import as_frame
from regbook.models.base.classifier import Classifier, winners
from regbook.models.base.priors import Priors, reweight
from regbook.models.neighbours.distances import as_points, require_count, units_of
from regbook.models.neighbours.neighbourhoods import Neighbourhoods, Ranking, Values
from regbook.models.neighbours.search import Search
from regbook.models.neighbours.smoothers import SMOOTHERS, Estimator, Smoother

__all__ = ["knn"]


def knn(
    formula: str,
    data: pd.DataFrame,
    k: int = 20,
    *,
    smoother: Smoother = "mean",
    leave_one_out: bool = False,
    scale: bool = True,
    priors: Priors | None = None,
) -> "KnnFit":
    """Estimate the response from the k nearest rows: regtools' `knnest` (Sections 1.9.2, 5.5.5).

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
    return KnnFit(require_varying(rows, scale), k, smoother, leave_one_out, scale, priors)


def require_varying(rows: Design, scale: bool) -> Design:
    """Refuse a numeric predictor that is constant."""
    if len(numbers := rows.variables.select_dtypes("number").columns):
        units_of(rows.variables[numbers], scale)
    return rows


class KnnFit(Classifier):
    """A k-NN fit. Neighbours are looked for only when a result needs them."""

    title = "k-nearest neighbours"

    def __init__(
        self,
        design: Design,
        k: int,
        smoother: Smoother = "mean",
        leave_one_out: bool = False,
        scale: bool = True,
        priors: Priors | None = None,
    ) -> None:
        super().__init__(design, priors)
        design = self.design
        require_count("k", k, len(design), others=bool(leave_one_out))
        _require_smoother(smoother, k, design)
        self.k, self.smoother, self.leave_one_out = int(k), smoother, bool(leave_one_out)
        self.is_scaled = scale
        self.units = _units(design, scale)
        self.points = as_points(design.predictors, self.units)

    @cached_property
    def search(self) -> Search:
        """The search among the fitted rows."""
        return Search(self.points)

    @cached_property
    def estimator(self) -> Estimator:
        """What turns a neighbourhood into an estimate."""
        if self.classes is None:
            return Estimator(self.search.distinct, self.design.y.to_numpy(), self.smoother)
        return Estimator(self.search.distinct, self.codes, classes=len(self.classes))

    def predict(self, new: Any, *, via_nearest: bool = False, **interval: Any) -> Any:
        """Predict each new row from its own k neighbours.

        With `via_nearest=True`, take the fitted value of the nearest row, or the mean of tied ones:
        the book's shortcut (Section 1.10.2), by which its printed predictions were made.
        """
        if not via_nearest or interval.get("interval"):
            return super().predict(new, **interval)
        super().predict(as_frame(new).iloc[:0], **interval)
        rows = self._encode(new)
        if self.classes is None:
            return rows.spread(self._at_nearest(rows, self.fittedvalues.to_numpy()))
        shares = self._at_nearest(rows, self._fitted_probabilities)
        return rows.spread(self._as_classes(winners(shares)))

    def predict_proba(self, new: Any = None, *, via_nearest: bool = False) -> pd.DataFrame:
        """Each class's probability at each new row, or without `new` at each fitted row."""
        if not via_nearest or new is None:
            return super().predict_proba(new)
        rows, fitted = self._encode(new), super().predict_proba().to_numpy()
        return self._by_class(self._at_nearest(rows, fitted), rows)

    def neighbours(self, new: Any = None) -> pd.DataFrame:
        """The index labels of the k neighbours of each new row, or of each fitted row.

        The columns run from 1, the nearest, to k. Of more tied rows than there are places, those
        listed are evenly spaced in order of response, and then of label.
        """
        rows = self._rows(new)
        _require_room(rows, 2 * self.k)
        ranking = Ranking(
            self.search.distinct, np.lexsort([label_ranks(self.design.index), self.estimator.y])
        )
        found = self._summarise(rows, lambda near, *size: near.picks(ranking, *size)[0], self.k)
        labels = self.design.index.to_numpy()[found]
        table = pd.DataFrame(labels, columns=pd.RangeIndex(1, self.k + 1, name="rank"), copy=False)
        has_gaps = rows is not self.design and rows.dropped
        return self._labelled(table.convert_dtypes() if has_gaps else table, rows)

    def at_every_k(self, new: Any) -> np.ndarray:
        """The estimates at the complete new rows for 1, 2, ... k neighbours, from one search.

        The array is rows by k, or for a classifier rows by k by classes.
        """
        rows, width = self._encode(new), self.k * max(self.estimator.classes, 1)
        _require_room(rows, width)
        return self._corrected(self._summarise(rows, self.estimator.at_every_k, width))

    def _summarise(
        self, rows: Rows, summary: Callable, width: int, in_order: bool = True
    ) -> np.ndarray:
        """Call `summary(neighbourhoods, k, itself)`, which holds `width` numbers for each row."""
        itself = rows is self.design and not self.leave_one_out
        options: dict[str, Any] = {"width": width, "in_order": in_order}

        def of(near: Neighbourhoods) -> np.ndarray:
            return summary(near, self.k, itself)

        if rows is self.design:
            return self.search.at_rows(self.k - itself, of, **options)
        return self.search.at_points(as_points(rows.predictors, self.units), self.k, of, **options)

    def _refit(self, design: Design) -> "KnnFit":
        options = self.k, self.smoother, self.leave_one_out, self.is_scaled, self.priors
        return KnnFit(design, *options)

    def _predict(self, rows: Rows) -> Any:
        if self.classes is not None:
            return self._likeliest(rows)
        is_a_total = self.smoother in ("mean", "linear")
        width = 1 if is_a_total else 2 * self.k
        return self._summarise(rows, self.estimator.at_k, width, callable(self.smoother))

    def _likeliest(self, rows: Rows) -> pd.Categorical:
        def vote(*near: Any) -> np.ndarray:
            return winners(self._votes(*near))

        return self._as_classes(self._summarise(rows, vote, self.estimator.classes, False))

    def _at_nearest(self, rows: Rows, fitted: np.ndarray) -> np.ndarray:
        values = Values(self.search.distinct, fitted)
        queries = as_points(rows.predictors, self.units)
        return self.search.at_points(queries, 1, lambda near: near.total(values, 1, False))

    def _probabilities(self, rows: Rows) -> np.ndarray:
        if rows is self.design:
            return self._fitted_probabilities
        return self._summarise(rows, self._votes, self.estimator.classes, False)

    @cached_property
    def _fitted_probabilities(self) -> np.ndarray:
        return self._summarise(self.design, self._votes, self.estimator.classes, False)

    def _votes(self, near: Neighbourhoods, k: int, itself: bool) -> np.ndarray:
        # Taking a row's own vote out of a sum can leave a trace below 0.
        return self._corrected(self.estimator.at_k(near, k, itself).clip(0, 1))

    def _corrected(self, shares: np.ndarray) -> np.ndarray:
        if self.priors is None:
            return shares
        return reweight(shares, self.counts / self.nobs, self.priors.to_numpy())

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


def _require_room(rows: Rows, width: int) -> None:
    require_memory(8 * len(rows) * width, f"A table for {len(rows):,} rows", "Ask for fewer rows.")


def _require_smoother(smoother: Smoother, k: int, design: Design) -> None:
    if not callable(smoother) and not (isinstance(smoother, str) and smoother in SMOOTHERS):
        raise ValueError(f"smoother must be a function or one of {SMOOTHERS}; got {smoother!r}.")
    if design.classes is not None and smoother != "mean":
        raise ValueError(
            f"The response {design.y.name!r} holds classes, which are put to a vote. "
            "To use a smoother, code the response as 0 and 1."
        )
    if smoother == "variance" and k == 1:
        raise ValueError("A variance needs at least two neighbours: choose k of 2 or more.")


def _units(design: Design, scale: bool) -> np.ndarray:
    """A part of a table may lack a level or a rare value. A constant adds nothing to a distance."""
    x = design.predictors
    idle = x.columns.isin([n for n in x.columns if not np.ptp(x[n])])
    if idle.all() or not idle.any():
        return units_of(x, scale and not idle.any())
    units = np.ones(len(idle))
    units[~idle] = units_of(x.loc[:, ~idle], scale)
    return units
