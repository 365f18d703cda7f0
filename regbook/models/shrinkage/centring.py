"""Centring and scaling predictors for a penalised fit, and undoing it afterwards."""

from typing import Any

import numpy as np


class Centred:
    """`z` is the predictors, centred, and unless `divisor` is None scaled to that sum of squares.

    A constant column becomes zeros, so that any penalty gives it a slope of zero.
    """

    def __init__(self, x: np.ndarray, divisor: float | None) -> None:
        self.means = x.mean(axis=0)
        self.z = x - self.means
        squares = np.einsum("ij,ij->j", self.z, self.z)
        if not np.isfinite(squares).all():
            raise ValueError("A predictor has values too large to square. Change its units.")
        varies = np.sqrt(squares / len(x)) > 1e-13 * abs(self.means)
        self.factors = varies.astype(float)
        if divisor is not None:
            self.factors[varies] = np.sqrt(divisor / squares[varies])
        self.z *= self.factors

    def restore(self, levels: Any, slopes: np.ndarray) -> np.ndarray:
        """Turn fits to `z`, one a row, into the data's units, with the intercept first."""
        slopes = slopes * self.factors + 0.0  # Adding zero turns -0.0 into 0.0.
        return np.column_stack([levels - slopes @ self.means, slopes])
