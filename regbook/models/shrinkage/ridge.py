"""Ridge regression, for every λ from one singular value decomposition (SVD).

Let Z hold the standardised predictors, and y the centred response. Z' is Z's transpose, and diag(d)
has d down its diagonal. The slopes at λ are

    b = (Z'Z/n + λI)⁻¹ Z'y/n.

The SVD of Z gives Z'Z/n = V diag(d) V'. The columns of V are perpendicular axes, and each
eigenvalue in d is the variance of the rows along one axis. Adding λI adds λ to each, so

    b = V diag(1 / (d + λ)) V' Z'y/n.

Along each axis, ridge thus multiplies the least-squares slope by d / (d + λ). It shrinks most where
the rows vary least, which is where least squares is least sure. A new λ costs only a division.
"""

from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, design
from regbook.formula.standardising import Standardiser
from regbook.models.shrinkage.cross_products import quick_axes
from regbook.models.shrinkage.penalty_choice import PenaltyChoice
from regbook.models.shrinkage.penalty_path import PenaltyPath, require_penalties

__all__ = ["ridge_trace"]


def ridge_trace(formula: str, data: pd.DataFrame, lambdas: Any = None) -> "RidgeTrace":
    """Fit ridge regression for each of `lambdas`: regtools' `ridgelm` (Section 8.3).

    Section 8.3 of Chapter 8's notebook builds the method by hand.

    The slopes are (Z'Z/n + λI)⁻¹ Z'y/n, as in (8.17), where y is the centred response and Z holds
    the predictors, centred and divided by their standard deviations (divisor n - 1). So they
    minimise ‖y - Zb‖²/n + λ‖b‖². The default λ are 0.01, 0.02, ..., 1.

    `params` has a row for each λ, in the data's units. Predictors may be collinear, or outnumber
    the rows. MASS's `lm.ridge`, and scikit-learn's `Ridge` after `StandardScaler`, give the same
    fit when their penalty is λ n²/(n - 1).

    >>> ridge_trace("mpg ~ hp + wt", rb.load("mtcars"), [0, 1]).params["wt"].round(2).tolist()
    [-3.88, -2.09]
    """
    lambdas = np.arange(1, 101) / 100 if lambdas is None else lambdas
    return RidgeTrace(design(formula, data), require_penalties("lambdas", lambdas))


def principal_axes(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvalues of Z'Z/n that are not 0, and their axes as columns: d and V."""
    _, singular_values, axes = np.linalg.svd(z, full_matrices=False)
    nonzero = singular_values > 1e-7 * singular_values.max()  # The rest are rounding error.
    # Z = U diag(s) V', with U'U = I, so Z'Z/n = V diag(s²/n) V'.
    return singular_values[nonzero] ** 2 / len(z), axes[nonzero].T


class Ridge:
    """Predictors `x` and a response `y`, decomposed once, and ready to be fitted at any λ."""

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self.standardise, self.y_mean = Standardiser(x), y.mean()
        z = self.standardise(x)
        # The two give the same answer. The first is quicker, and gives None if it loses digits.
        self.eigenvalues, self.axes = quick_axes(z) or principal_axes(z)
        self.covariances = (y - self.y_mean) @ z @ self.axes / len(y)  # V'Z'y/n, one for each axis

    def fits(self, penalties: np.ndarray) -> np.ndarray:
        """Return a row for each λ: the intercept and the slopes, in the data's units."""
        if penalties.min() == 0 and len(self.eigenvalues) < self.standardise.varies.sum():
            raise ValueError(
                "The predictors are exactly collinear, or outnumber the rows fitted, so λ = 0 has "
                "no single solution. Use only values of λ above 0."
            )
        along_axes = self.covariances / (self.eigenvalues + penalties[:, None])
        slopes = along_axes @ self.axes.T
        return self.standardise.in_own_units(self.y_mean, slopes)

    def leverages(self, x: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """Return the weight of each row's response in its own fitted value, a column for each λ."""
        # For a row z it is (1 + z'(Z'Z/n + λI)⁻¹z)/n, and along each axis the inverse divides.
        coordinates = self.standardise(x) @ self.axes
        from_slopes = coordinates**2 @ (1 / (self.eigenvalues[:, None] + penalties))
        return (1 + from_slopes) / len(x)  # The 1 comes from the intercept.


class RidgeTrace(PenaltyPath):
    """Ridge fits, indexed by λ. `PenaltyPath` labels them, predicts and cross-validates."""

    method = "Ridge regression"

    def __init__(self, design: Design, lambdas: np.ndarray) -> None:
        super().__init__(design)
        self._require_room(4 * len(lambdas) + 6 * min(self._x.shape))
        self._ridge = Ridge(self._x, self._y)
        self._store_fits(lambdas, self._ridge.fits(lambdas))

    @property
    def df(self) -> pd.Series:
        """The effective number of coefficients, the intercept included: the hat matrix's trace."""
        return self.lambdas.map(self.df_at).rename("df")

    def df_at(self, penalty: float) -> float:
        """Return `df` at any λ."""
        eigenvalues = self._ridge.eigenvalues
        return float(1 + np.sum(eigenvalues / (eigenvalues + penalty)))

    def leave_one_out(self) -> PenaltyChoice:
        """Choose λ by leaving out each row in turn, with no refitting and no random folds.

        Each residual is divided by 1 minus its leverage. That is the error of a fit to the other
        rows that keeps the whole table's standard deviations and its penalty nλ‖b‖².
        """
        tried = np.unique(self.lambdas)
        self._require_room(self.nobs, 4 * self.nobs * len(tried))
        fits, leverages = self._ridge.fits(tried), self._ridge.leverages(self._x, tried)
        if leverages.max() > 1 - 1e-10:
            raise ValueError(
                f"At λ = {tried[0]:g}, row {self.design.index[leverages[:, 0].argmax()]} alone "
                "settles a coefficient, so the other rows cannot predict it. Use a larger λ."
            )
        residuals = self._y[:, None] - self._x @ fits[:, 1:].T - fits[:, 0]
        squares = (residuals / (1 - leverages)) ** 2
        se = squares.std(axis=0, ddof=1) / np.sqrt(self.nobs)
        return self._choice("leave-one-out", tried, squares.mean(axis=0), se)

    # What `PenaltyPath` asks of each kind of path.

    def _fit_all_rows(self, penalties: np.ndarray) -> np.ndarray:
        return self._ridge.fits(penalties)

    def _fit_some_rows(self, x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        return Ridge(x, y).fits(penalties)

    def _refit(self, design: Design, penalty: float) -> "RidgeTrace":
        return RidgeTrace(design, np.array([penalty]))
