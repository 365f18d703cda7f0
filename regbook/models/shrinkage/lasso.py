"""The LASSO's whole path, with Mallows' Cp."""

from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from regbook.common.arguments import require_whole
from regbook.common.progress import progress
from regbook.formula import Design, design
from regbook.formula.gaps import rows_note
from regbook.formula.standardising import Standardiser
from regbook.models.base.least_squares import qr_factor, solve
from regbook.models.base.summary import Summary
from regbook.models.shrinkage.lars import between, compact, exact_slopes, knots
from regbook.models.shrinkage.penalty_path import PenaltyPath

__all__ = ["lasso_path"]


def lasso_path(
    formula: str, data: pd.DataFrame, *, scale: bool = True, max_steps: int | None = None
) -> "LassoPath":
    """Follow the LASSO from no predictors to least squares: R's `lars` (Sections 8.4 and 9.7.7).

    Minimises ½ Σ (yᵢ - b₀ - zᵢ'b)² + λ ‖b‖₁, where each column of z is a predictor centred and
    scaled to length 1, or only centred if `scale` is false. This λ is the one that `lars` reports:
    half that of (8.18), and, with scaling, √n times that of `rb.elastic_net`.

    A step ends where a predictor enters or leaves, and the slopes are linear in λ in between.
    `params` has a row for each step, from step 0, in the data's units. There may be more
    predictors than rows; `max_steps` stops a long path early.

    >>> lasso_path("mpg ~ disp + hp + wt", rb.load("mtcars")).entry_order
    ['wt', 'disp', 'hp']
    """
    steps = None if max_steps is None else require_whole("max_steps", max_steps)
    return LassoPath(design(formula, data), scale, steps)


class LassoPath(PenaltyPath):
    """The LASSO at each step. `lambdas`, `df`, `rss`, `cp` and `rsquared` are indexed by step."""

    method = "LASSO"

    def __init__(self, design: Design, scale: bool = True, max_steps: int | None = None) -> None:
        super().__init__(design)
        self.is_scaled = scale
        self._require_room(3 * (max_steps or 2 * min(self._x.shape)))
        self._standardise = Standardiser(self._x, scale=scale, divisor=1)
        self._z, self._d = compact(self._standardise(self._x), self._y - self._y.mean())
        lengths = pd.Series(np.linalg.norm(self._z, axis=0), self._names).loc[lambda s: s > 0]
        if lengths.max() > 1e8 * lengths.min():
            raise ValueError(
                f"{lengths.idxmax()!r} varies over 10⁸ times as much as {lengths.idxmin()!r}, so "
                "one λ cannot serve both. Change their units, or use scale=True."
            )
        steps = islice(knots(self._z, self._d), max_steps and max_steps + 1)
        penalties, slopes = zip(*progress(steps, label="LASSO steps"), strict=True)
        self._slopes = np.array(slopes)
        fits = self._standardise.in_own_units(self._y.mean(), self._slopes)
        self._store_fits(np.array(penalties), fits, pd.RangeIndex(len(fits), name="step"))

    @property
    def grid(self) -> np.ndarray:
        """100 values of λ, evenly spaced in the logarithm, from the first step to past the last.

        With about as many predictors as rows it stops at a hundredth of the first, as glmnet does.
        """
        bends = self.lambdas.to_numpy()
        if len(bends) == 1:
            return bends
        tall = self.nobs > len(self._names) + 1
        low = min(bends[0] / 1000, bends[-2] / 10) if tall else bends[0] / 100
        return np.geomspace(bends[0], max(low, bends[-1]), 100)

    @property
    def df(self) -> pd.Series:
        """The number of predictors in the model during each step, plus 1 for the intercept.

        As in `lars`, a predictor still counts at the step that takes its slope to zero.
        """
        return pd.Series(np.r_[0, self._moving().sum(axis=1)] + 1, self.params.index, name="df")

    @cached_property
    def rss(self) -> pd.Series:
        """The residual sum of squares."""
        squares = np.sum((self._d - self._slopes @ self._z.T) ** 2, axis=1)
        return pd.Series(squares, self.params.index, name="RSS")

    @property
    def rsquared(self) -> pd.Series:
        """R² on the fitted rows."""
        return (1 - self.rss / self.rss[0]).rename("R²")

    @cached_property
    def cp(self) -> pd.Series:
        """Mallows' RSS/s² - n + 2 df, with s² from least squares on all the predictors.

        It is NaN if that fit is exact, or if there are too many predictors to estimate s².
        """
        variance = np.nan
        if len(self._names) < self.nobs - 1:
            full = solve(qr_factor(self._z, self._d))
            if full.rss > 1e-24 * (self._y @ self._y):
                variance = full.rss / (self.nobs - 1 - len(full.unscaled_cov))
        return (self.rss / variance - self.nobs + 2 * self.df).rename("Cp")

    @property
    def best_step(self) -> int:
        """The step of least Cp."""
        if self.cp.isna().all():
            raise ValueError(
                "Cp needs the residual variance of least squares on all the predictors, and these "
                "rows cannot supply it. Choose λ with cross_validate()."
            )
        return int(self.cp.idxmin())

    @property
    def moves(self) -> pd.Series:
        """What each step begins with: "+x" if x enters, "-x" if it leaves."""
        changes = np.diff(self._moving().astype(int), axis=0, prepend=0)
        moves = [
            " ".join(("+" if row[j] > 0 else "-") + self._names[j] for j in np.flatnonzero(row))
            for row in changes
        ]
        return pd.Series(moves, self.params.index[1:], name="move", dtype=str)

    @property
    def entry_order(self) -> list[str]:
        """The predictors that enter, in the order of their first entry."""
        return list(dict.fromkeys(self._names[np.nonzero(self._moving())[1]]))

    def summary(self) -> Summary:
        """Tabulate the steps, as R's `summary` of a `lars` fit does."""
        moves = self.moves.reindex(self.params.index, fill_value="")
        columns = [moves, self.lambdas, self.df, self.rss, self.cp.dropna().round(2)]
        table = pd.concat(columns, axis=1).dropna(axis=1, how="all")
        last = f"R² at the last step = {self.rsquared.iloc[-1]:.4f}"
        notes = [rows_note(self.design), last, *self._notes()]
        if self.lambdas.iloc[-1]:
            notes.append("Stopped early by max_steps")
        return Summary(f"LASSO path: {self.formula}", table, notes)

    def _moving(self) -> np.ndarray:
        """Mark, for each step after step 0, the predictors that are in the model during it."""
        return (self._slopes[1:] != 0) | (self._slopes[:-1] != 0)

    def _refit(self, design: Design, penalty: float) -> "LassoPath":
        return LassoPath(design, self.is_scaled, max_steps=1)  # `at` goes on from there.

    def _fit_all_rows(self, penalties: np.ndarray) -> np.ndarray:
        if penalties.min() < self.lambdas.iloc[-1]:
            return self._fit_some_rows(self._x, self._y, penalties)
        slopes = between(self.lambdas.to_numpy(), self._slopes, penalties)
        return self._standardise.in_own_units(self._y.mean(), slopes)

    def _fit_some_rows(self, x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        # On fewer rows the same λ would press harder, so it is reduced to match.
        penalties = penalties * (len(y) / self.nobs) ** (0.5 if self.is_scaled else 1)
        standardise = Standardiser(x, scale=self.is_scaled, divisor=1)
        slopes = exact_slopes(standardise(x), y - y.mean(), penalties)
        return standardise.in_own_units(y.mean(), slopes)
