"""Ridge regression, for every λ from one decomposition."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, design
from regbook.models.base.least_squares import COLLINEAR
from regbook.models.shrinkage.centring import Centred
from regbook.models.shrinkage.penalty_path import PenaltyChoice, PenaltyPath, require_penalties

__all__ = ["ridge_trace"]


def ridge_trace(formula: str, data: pd.DataFrame, lambdas: Any = None) -> "RidgeTrace":
    """Fit ridge regression for each of `lambdas`: regtools' `ridgelm` (Section 8.3).

    The slopes are (A'A/n + λI)⁻¹ A'D/n, as in (8.17), where D is the centred response and A holds
    the predictors, centred and divided by their standard deviations (divisor n - 1). So they
    minimise ‖D - Ab‖²/n + λ‖b‖². The default λ are 0.01, 0.02, ..., 1.

    `params` has a row for each λ, in the data's units. Predictors may be collinear, or outnumber
    the rows. MASS's `lm.ridge`, and scikit-learn's `Ridge` after `StandardScaler`, give the same
    fit when their penalty is λ n²/(n - 1).

    >>> ridge_trace("mpg ~ hp + wt", rb.load("mtcars"), [0, 1]).params["wt"].round(2).tolist()
    [-3.88, -2.09]
    """
    lambdas = np.arange(1, 101) / 100 if lambdas is None else lambdas
    return RidgeTrace(design(formula, data), require_penalties("lambdas", lambdas))


class _Spectrum:
    """The eigenvalues of A'A/n, and what is needed to turn them into fits at λ ≥ `least`."""

    def __init__(self, x: np.ndarray, y: np.ndarray, least: float) -> None:
        self.centred, self.level = Centred(x, len(x) - 1), y.mean()
        d, n, self.wide = y - self.level, len(y), x.shape[1] > len(y)
        # Cross-products are far quicker than an SVD, but lose twice as many digits.
        gram, cross = (
            (self.centred.z @ self.centred.z.T, d) if self.wide else self.centred.products(d)
        )
        values, vectors = np.linalg.eigh(gram / n)
        if values[0] + least < 1e-6 * values[-1]:
            left, singular, right = np.linalg.svd(self.centred.z, full_matrices=False)
            values, vectors = singular**2 / n, left if self.wide else right.T
        kept = values > COLLINEAR**2 * values.max()
        self.values, self.vectors = values[kept], vectors[:, kept]
        self.along = cross @ self.vectors / n

    def fits(self, penalties: np.ndarray) -> np.ndarray:
        """Return the intercept and the slopes for each penalty."""
        if penalties.min() == 0 and len(self.values) < np.count_nonzero(self.centred.factors):
            raise ValueError(
                "The predictors are exactly collinear, or outnumber the rows fitted, so λ = 0 has "
                "no single solution. Use only values of λ above 0."
            )
        shrunken = self.along / (self.values + penalties[:, None]) @ self.vectors.T
        return self.centred.restore(
            self.level, shrunken @ self.centred.z if self.wide else shrunken
        )

    def leverages(self, penalties: np.ndarray) -> np.ndarray:
        """Return the hat matrix's diagonal, with a column for each penalty."""
        z = self.centred.z
        squares = self.vectors**2 * self.values if self.wide else (z @ self.vectors) ** 2 / len(z)
        return squares @ (1 / (self.values[:, None] + penalties)) + 1 / len(z)


class RidgeTrace(PenaltyPath):
    """Ridge fits, indexed by λ."""

    method = "Ridge regression"

    def __init__(self, design: Design, lambdas: np.ndarray) -> None:
        super().__init__(design)
        self._require_room(4 * len(lambdas) + 6 * min(self._x.shape))
        self._least = lambdas.min()
        self._spectrum = _Spectrum(self._x, self._y, self._least)
        self._keep(lambdas, self._spectrum.fits(lambdas))

    @property
    def df(self) -> pd.Series:
        """The effective number of coefficients, the intercept included: the hat matrix's trace."""
        return self.lambdas.map(self.df_at).rename("df")

    def df_at(self, penalty: float) -> float:
        """Return `df` at any λ."""
        return float(1 + np.sum(self._spectrum.values / (self._spectrum.values + penalty)))

    def leave_one_out(self) -> PenaltyChoice:
        """Choose λ by leaving out each row in turn, with no refitting and no random folds.

        Each residual is divided by 1 minus its leverage. That is the error of a fit to the other
        rows that keeps the whole table's standard deviations and its penalty nλ‖b‖².
        """
        tried = np.unique(self.lambdas)
        self._require_room(self.nobs, 4 * self.nobs * len(tried))
        fits, slack = self.coefficients(tried), 1 - self._spectrum.leverages(tried)
        if slack.min() < 1e-10:
            raise ValueError(
                f"At λ = {tried[0]:g}, row {self.design.index[slack[:, 0].argmin()]} alone settles "
                "a coefficient, so the other rows cannot predict it. Use larger values of λ."
            )
        squares = ((self._y[:, None] - self._x @ fits[:, 1:].T - fits[:, 0]) / slack) ** 2
        se = squares.std(axis=0, ddof=1) / np.sqrt(self.nobs)
        return self._choice("leave-one-out", tried, squares.mean(axis=0), se)

    def _on(self, design: Design, penalty: float) -> "RidgeTrace":
        return RidgeTrace(design, np.array([penalty]))

    def _fit_all_rows(self, penalties: np.ndarray) -> np.ndarray:
        if penalties.min() < self._least:
            return self._solve(self._x, self._y, penalties)
        return self._spectrum.fits(penalties)

    def _solve(self, x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        return _Spectrum(x, y, penalties.min()).fits(penalties)
