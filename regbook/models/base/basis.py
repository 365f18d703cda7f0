"""Well-posed input for a library: the same model, in columns that are uncorrelated and of size 1.

statsmodels spreads an effect over collinear columns, and drops directions when the columns' scales
differ widely. On a basis it meets neither, so its answer does not depend on the units.
"""

import numpy as np
from scipy import linalg

from regbook.common.threads import one_blas_thread
from regbook.models.base.least_squares import independent, qr_factor


class Basis:
    """`x` spans the `kept` columns of a matrix, which are `x @ r`. `r` is triangular."""

    @one_blas_thread()
    def __init__(self, columns: np.ndarray) -> None:
        self.kept, r = independent(qr_factor(columns), columns.shape[1])
        if not self.kept.any():
            raise ValueError("Every predictor is 0 in every row. Keep the intercept.")
        self.r = r * np.sign(np.diag(r))[:, None] / np.sqrt(len(columns))
        columns = columns if self.kept.all() else columns[:, self.kept]
        self.x = linalg.blas.dtrsm(1.0, self.r, columns, side=1)

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Take coefficients of `x`, or each column of a matrix of them, to the `kept` columns."""
        return linalg.solve_triangular(self.r, values, check_finite=False)

    def params(self, values: np.ndarray) -> np.ndarray:
        """Take coefficients of `x` to all the columns, with NaN for the redundant ones."""
        params = np.full((len(self.kept), *values.shape[1:]), np.nan)
        params[self.kept] = self.restore(values)
        return params

    def cov(self, cov: np.ndarray) -> np.ndarray:
        """Take a covariance matrix of coefficients of `x` to the `kept` columns."""
        return self.restore(self.restore(cov).T)
