"""Choosing the number of neighbours by leave-one-out cross-validation."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from regbook.formula import design
from regbook.formula.gaps import rows_note
from regbook.formula.standardising import require_varying
from regbook.models.base.classifier import winners
from regbook.models.base.one_standard_error import near_the_least, standard_error
from regbook.models.base.summary import Summarised, Summary
from regbook.models.neighbours.fast.smoothers import Smoother
from regbook.models.neighbours.knn import KnnFit, require_count

__all__ = ["choose_k"]


def choose_k(
    formula: str,
    data: pd.DataFrame,
    max_k: int | None = None,
    *,
    smoother: Smoother = "mean",
    scale: bool = True,
) -> "ChoiceOfK":
    """Find the error of `knn` for every k up to `max_k`: regtools' `kmin` (Section 1.12).

    The error is the mean squared error, or for classes the share misclassified. One search for
    each row's `max_k` neighbours serves every k. `smoother` and `scale` are as for `knn`.
    By default `max_k` is 50, or in a smaller table all the other rows.

    >>> choose_k("mpg ~ wt + hp", rb.load("mtcars"), max_k=10).best
    3
    """
    rows = design(formula, data, response="either")
    max_k = min(50, max(len(rows) - 1, 1)) if max_k is None else max_k
    require_count("max_k", max_k, len(rows), others=True)
    if smoother == "variance":
        raise ValueError('A variance does not predict the response: try smoother="mean".')
    if scale:
        require_varying(rows.variables)
    return ChoiceOfK(KnnFit(rows, max_k, smoother, leave_one_out=True, scale=scale))


class ChoiceOfK(Summarised):
    """`errors` (leave-one-out) and `training_errors` (each row among its own neighbours) by k.

    `best` is the k with the least leave-one-out error; of several, the smallest. `se` holds the
    standard errors of `errors`, and `within_one_se` is the largest k within one of the least.
    """

    def __init__(self, fit: KnnFit) -> None:
        self._fit = fit
        left_out, squares, training = fit.estimator.sum_over_rows(fit.k, self._losses) / fit.nobs
        ks = pd.RangeIndex(1, fit.k + 1, name="k")
        self.errors = pd.Series(left_out, ks, name="leave-one-out error")
        self.training_errors = pd.Series(training, ks, name="training error")
        self.best = int(ks[np.argmax(left_out <= left_out.min() * (1 + 1e-12))])
        self.se = pd.Series(standard_error(left_out, squares, fit.nobs), ks, name="s.e.")
        self.within_one_se = int(near_the_least(self.errors, self.se).max())

    @cached_property
    def fit(self) -> KnnFit:
        """The fit to all the rows at the best k."""
        return self._at(self.best)

    @cached_property
    def fit_within_one_se(self) -> KnnFit:
        """The fit to all the rows at `within_one_se`."""
        return self._at(self.within_one_se)

    def _at(self, k: int) -> KnnFit:
        return KnnFit(self._fit.design, k, self._fit.smoother, scale=self._fit.is_scaled)

    def summary(self) -> Summary:
        """Show the errors at the best k and at the two ends."""
        fit = self._fit
        table = pd.concat([self.errors, self.training_errors], axis=1)
        at_the_end = self.best == fit.k < fit.nobs - 1
        advice = " That is the largest tried: raise max_k." if at_the_end else ""
        notes = [
            rows_note(fit),
            f"The leave-one-out {fit.design.error_name} is least at k = {self.best}.{advice}",
        ]
        shown = table.loc[sorted({1, self.best, fit.k})]
        return Summary(f"Choice of k: {fit.formula}", shown, notes)

    def _losses(self, rows: np.ndarray, up_to: Callable) -> np.ndarray:
        """These rows' total loss at every k: left out, the same squared, and included."""
        left_out, included = (self._loss(rows, up_to(itself)) for itself in (False, True))
        squares = np.einsum("ij,ij->j", left_out, left_out)
        return np.array([left_out.sum(axis=0), squares, included.sum(axis=0)])

    def _loss(self, rows: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        estimator = self._fit.estimator
        truth = estimator.y[rows, None]
        if estimator.classes:
            return (winners(estimates) != truth).astype(float)
        return (estimates - truth) ** 2
