"""The likelihood of a random-intercept model, as a function of one number.

Given λ = Var(α) / Var(ε), the fit is least squares on two kinds of row: each observation's
deviation from its group's mean, and each group's mean with weight n / (1 + λn). Only those weights
change with λ, so the data are read once, where statsmodels' general search reads them at each step.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize

from regbook.models.base.least_squares import triangle
from regbook.threads import one_blas_thread

_RATIOS = (0.0, *np.logspace(-4, 14, 37))


class Point(NamedTuple):
    """The best fit at one `ratio`. `deviance` is -2 log-likelihood, and `slope` its derivative."""

    ratio: float
    params: np.ndarray
    cov: np.ndarray
    scale: float
    effects: np.ndarray
    deviance: float
    slope: float


class Profile:
    """`columns` are independent predictors and then the response; `codes` number the groups."""

    @one_blas_thread()
    def __init__(self, columns: np.ndarray, codes: np.ndarray, *, reml: bool) -> None:
        self.sizes, self.reml = np.bincount(codes), reml
        self.means = np.column_stack([np.bincount(codes, c) / self.sizes for c in columns.T])
        self.within = triangle(columns - self.means[codes])
        self.df = len(columns) - reml * (columns.shape[1] - 1)

    def at(self, ratio: float) -> Point:
        """Fit the coefficients and Var(ε) by generalised least squares."""
        weights, r = self._weighted(ratio)
        inverse = linalg.solve_triangular(r[:-1, :-1], np.eye(len(r) - 1))
        params, scale = inverse @ r[:-1, -1], r[-1, -1] ** 2 / self.df
        gaps = self.means[:, -1] - self.means[:, :-1] @ params
        deviance = self.df * (np.log(2 * np.pi * scale) + 1) + np.log1p(ratio * self.sizes).sum()
        slope = weights.sum() - np.sum((weights * gaps) ** 2) / scale
        if self.reml:
            deviance += np.log(np.diag(r)[:-1] ** 2).sum()
            slope -= np.sum((weights[:, None] * self.means[:, :-1] @ inverse) ** 2)
        cov, effects = scale * inverse @ inverse.T, ratio * weights * gaps
        return Point(ratio, params, cov, float(scale), effects, float(deviance), float(slope))

    def best(self, group: str) -> Point:
        """Find each dip in the deviance, a ratio of 0 included, and return the lowest."""
        self._require_two_variances(group)
        grid = [self.at(ratio) for ratio in _RATIOS]
        dips = [grid[0]] if grid[0].slope >= 0 else []
        for low, high in pairwise(grid):
            if low.slope < 0 <= high.slope:
                ends = low.ratio, high.ratio
                dips.append(self.at(optimize.brentq(lambda r: self.at(r).slope, *ends, xtol=1e-15)))
        if not dips:
            raise _no_spread_within(group)
        return min(dips, key=lambda point: point.deviance)

    def _weighted(self, ratio: float) -> tuple[np.ndarray, np.ndarray]:
        weights = self.sizes / (1 + ratio * self.sizes)
        return weights, triangle(np.vstack([self.within, np.sqrt(weights)[:, None] * self.means]))

    def _require_two_variances(self, group: str) -> None:
        if self.sizes.max() == 1:
            raise ValueError(
                f"Each value of {group!r} has one row, so the variance between groups cannot be "
                "told from that within them. Choose a column whose values repeat, or use rb.lm()."
            )
        r = self._weighted(0)[1]
        totals = self.sizes[:, None] * self.means[:, :-1]
        explained = np.sum(linalg.solve_triangular(r[:-1, :-1], totals.T, trans="T") ** 2)
        if explained > (1 - 1e-9) * self.sizes.sum():
            raise ValueError(
                f"The predictors already give each value of {group!r} its own mean, which leaves "
                "nothing for a random intercept. Drop one or the other."
            )
        size = np.linalg.norm(r, axis=0)
        within = self.within / np.where(size > 0, size, 1)
        varying = within[:, :-1][:, np.linalg.norm(within[:, :-1], axis=0) > 1e-12]
        left = within[:, -1] - varying @ np.linalg.lstsq(varying, within[:, -1])[0]
        if np.linalg.norm(left) < 1e-12:
            raise _no_spread_within(group)


def _no_spread_within(group: str) -> ValueError:
    return ValueError(
        f"Given the predictors, the response does not vary within any value of {group!r}. "
        "Keep one row for each group, and use rb.lm()."
    )
