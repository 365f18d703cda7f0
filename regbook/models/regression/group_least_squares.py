"""Generalised least squares for a random intercept, given λ = Var(α) / Var(ε).

It is least squares on two kinds of row: each observation's deviation from its group's mean, and
each group's mean with weight n / (1 + λn). This gives lme4's standard errors, from which those of
statsmodels' `MixedLM` can be 40% away, and it holds at λ = 0, where `MixedLM` does not.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from regbook.models.base.least_squares import triangle
from regbook.threads import one_blas_thread


class Point(NamedTuple):
    """The best fit at one `ratio`. `deviance` is -2 log-likelihood."""

    ratio: float
    params: np.ndarray
    cov: np.ndarray
    scale: float
    effects: np.ndarray
    deviance: float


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
        if self.reml:
            deviance += np.log(np.diag(r)[:-1] ** 2).sum()
        cov, effects = scale * inverse @ inverse.T, ratio * weights * gaps
        return Point(ratio, params, cov, float(scale), effects, float(deviance))

    def _weighted(self, ratio: float) -> tuple[np.ndarray, np.ndarray]:
        weights = self.sizes / (1 + ratio * self.sizes)
        return weights, triangle(np.vstack([self.within, np.sqrt(weights)[:, None] * self.means]))

    def require_two_variances(self, group: str) -> None:
        """Refuse data that cannot tell the two variances apart."""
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
            raise no_spread_within(group)


def no_spread_within(group: str) -> ValueError:
    """The error for a response that the groups and predictors explain exactly."""
    return ValueError(
        f"Given the predictors, the response does not vary within any value of {group!r}. "
        "Keep one row for each group, and use rb.lm()."
    )
