"""Boosting a linear model by reweighting, as the book outlines it."""

import numpy as np
import pandas as pd

from regbook.common.arguments import require_whole
from regbook.common.progress import progress
from regbook.formula import Design, Rows, design
from regbook.models.base.fit import Fit
from regbook.models.base.least_squares import qr_factor, solve
from regbook.models.regression.linear import LinearFit

__all__ = ["boost"]

_LEAST_WEIGHT = 1e-8  # Of the mean weight. A row fitted exactly may be a coefficient's only guide.


def boost(formula: str, data: pd.DataFrame, *, rounds: int = 10) -> "BoostedFit":
    """Refit a linear model with more weight on the rows that it missed (Section 6.12.3.1).

    Round 0 is least squares. Each later round weights the rows by the absolute residuals of the
    round before. The result averages the rounds' coefficients, in inverse proportion to their
    total absolute errors. It shows the idea, and is still a linear model; for prediction, see
    scikit-learn's `HistGradientBoostingRegressor`.

    >>> boost("mpg ~ wt", rb.load("mtcars"), rounds=5).steps.shape
    (6, 2)
    """
    return BoostedFit(design(formula, data), require_whole("rounds", rounds, 0, 10_000))


class BoostedFit(Fit):
    """`params` averages the rounds' coefficients, `steps`, with `shares` set by their `errors`."""

    title = "Boosted linear model"

    def __init__(self, design: Design, rounds: int) -> None:
        super().__init__(design)
        self._start = start = LinearFit(design)
        x, y = design.x.to_numpy()[:, start.kept], design.y.to_numpy()
        steps = [start.params.dropna().to_numpy()]
        for _ in progress(range(rounds), label="Rounds"):
            misses = np.abs(y - x @ steps[-1])
            root = np.sqrt(np.maximum(misses / (misses.mean() or 1), _LEAST_WEIGHT))
            steps.append(solve(qr_factor(x * root[:, None], y * root)).params)

        numbers, names = pd.RangeIndex(rounds + 1, name="round"), start.params.index
        self.steps = pd.DataFrame(steps, numbers, names[start.kept]).reindex(columns=names)
        self.errors = pd.Series([np.abs(y - x @ b).sum() for b in steps], numbers)
        merit = (self.errors.min() / self.errors).fillna(1)  # 0/0 for a perfect round
        self.shares = merit / merit.sum()
        self.params = self.shares @ self.steps

    @property
    def kept(self) -> np.ndarray:
        """Mark the coefficients that could be estimated."""
        return self._start.kept

    def _refit(self, design: Design) -> "BoostedFit":
        return BoostedFit(design, len(self.steps) - 1)

    def _predict(self, rows: Rows) -> np.ndarray:
        change = (self.params - self._start.params).fillna(0).to_numpy()
        return self._start._predict(rows) + rows.alike(rows.x.to_numpy() @ change)

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame({"least squares": self._start.params, "boosted": self.params})

    def _notes(self) -> list[str]:
        return [
            f"Mean absolute residual: {self.errors[0] / self.nobs:.4g} by least squares, "
            f"{self.resid.abs().mean():.4g} after {len(self.steps) - 1:,} rounds"
        ]
