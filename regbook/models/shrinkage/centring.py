"""Centring and scaling predictors for a penalised fit, and undoing it afterwards."""

from functools import cached_property
from typing import Any

import numpy as np


class Centred:
    """The predictors, centred and scaled to a sum of squares of `divisor` unless that is None.

    A constant column becomes zeros, so that any penalty gives it a slope of zero. Asking for `z`
    or for `products` also sets `factors`, by which the centred columns are multiplied.
    """

    def __init__(self, x: np.ndarray, divisor: float | None) -> None:
        self._x, self._divisor, self.means = x, divisor, x.mean(axis=0)

    @cached_property
    def z(self) -> np.ndarray:
        """The centred and scaled matrix."""
        z = self._x - self.means
        z *= self._set_factors(np.einsum("ij,ij->j", z, z))
        return z

    def products(self, d: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return z'z and z'd, working through a few rows at a time so as not to copy them all."""
        width = len(self.means)
        gram, cross = np.zeros((width, width)), np.zeros(width)
        step = max(2**15 // width, 4 * width)
        for start in range(0, len(d), step):
            block = self._x[start : start + step] - self.means
            with np.errstate(over="ignore", invalid="ignore"):
                gram += block.T @ block
            cross += d[start : start + step] @ block
        factors = self._set_factors(gram.diagonal())
        return gram * factors * factors[:, None], cross * factors

    def restore(self, levels: Any, slopes: np.ndarray) -> np.ndarray:
        """Turn fits to `z`, one a row, into the data's units, with the intercept first."""
        slopes = slopes * self.factors + 0.0  # Adding zero turns -0.0 into 0.0.
        return np.column_stack([levels - slopes @ self.means, slopes])

    def _set_factors(self, squares: np.ndarray) -> np.ndarray:
        if not np.isfinite(squares).all():
            raise ValueError("A predictor has values too large to square. Change its units.")
        varies = np.sqrt(squares / len(self._x)) > 1e-13 * abs(self.means)
        self.factors = varies.astype(float)
        if self._divisor is not None:
            self.factors[varies] = np.sqrt(self._divisor / squares[varies])
        return self.factors
