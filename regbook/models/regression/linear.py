"""The linear model."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, design
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.least_squares import require_room, solve, triangle

__all__ = ["lm"]


def lm(formula: str, data: pd.DataFrame, *, weights: Any = None) -> "LinearFit":
    """Fit a linear model by least squares: R's `lm` (Sections 1.6.3 and 2.4).

    Minimises Σ wᵢ (yᵢ - xᵢ'b)². `weights` is a column's name or a number for each row, inversely
    proportional to the variance. Rows with a missing value are left out and counted. A column that
    follows from the ones before it gets NaN.

    >>> lm("mpg ~ wt", rb.load("mtcars")).params.round(2).tolist()
    [37.29, -5.34]
    """
    return LinearFit(design(formula, data, weights=weights, allow_offset=True))


class LeastSquaresFit(CoefficientFit):
    """What follows from a `triangle` alone. `ssr` is the residual sum of squares, `scale` is s²."""

    title = "Linear model"

    def _solve(self, r: np.ndarray, log_weights: float) -> None:
        """Fit from the triangle of the weighted design matrix and response, and Σ log wᵢ."""
        self._total = float(np.sum(r[int(self.coding.formula.intercept) :, -1] ** 2))
        self._constant_response = self._total <= 1e-26 * np.sum(r[:, -1] ** 2)
        self._log_weights = log_weights
        params, self._unscaled_cov, self.ssr = solve(r)
        self.df_resid = self.nobs - len(self._unscaled_cov)
        self.scale = self.ssr / self.df_resid if self.df_resid else np.nan
        cov = self.scale * self._unscaled_cov
        self._set_estimates(pd.Series(params, self.coding.columns), cov, self.df_resid)

    @property
    def rsquared(self) -> float:
        """R². As in R, it compares with zero, not the mean, if the formula has no intercept."""
        return np.nan if self._constant_response else 1 - self.ssr / self._total

    @property
    def rsquared_adj(self) -> float:
        """R², adjusted for the number of predictors (Section 2.9.4)."""
        df_total = self.nobs - self.coding.formula.intercept
        return 1 - (1 - self.rsquared) * df_total / (self.df_resid or np.nan)

    @property
    def llf(self) -> float:
        """The normal log-likelihood, which is infinite for an exact fit."""
        if not self.ssr or not self.df_resid:
            return np.inf
        return (self._log_weights - self.nobs * (np.log(2 * np.pi * self.ssr / self.nobs) + 1)) / 2

    @property
    def aic(self) -> float:
        """R's `AIC()`, which counts σ² as a parameter and so exceeds statsmodels' by 2."""
        return 2 * (self.kept.sum() + 1) - 2 * self.llf

    @property
    def bic(self) -> float:
        """R's `BIC()`."""
        return np.log(self.nobs) * (self.kept.sum() + 1) - 2 * self.llf

    def _notes(self) -> list[str]:
        fit = f"R² = {self.rsquared:.4f}, adjusted {self.rsquared_adj:.4f}"
        spread = f"s = {np.sqrt(self.scale):.4g} on {self.df_resid:,} degrees of freedom"
        return [f"{fit}; {spread}", *super()._notes()]


class LinearFit(LeastSquaresFit):
    """A least-squares fit to rows that are held in memory."""

    def __init__(self, design: Design) -> None:
        require_room(design)
        self.design = design
        x, y = design.x.to_numpy(), design.y.to_numpy() - design.offset
        if design.weights is not None:
            x, y = x * np.sqrt(design.weights)[:, None], y * np.sqrt(design.weights)
        self._solve(triangle(x, y), 0 if design.weights is None else np.log(design.weights).sum())

    def refit(self, design: Design) -> "LinearFit":
        """Fit the same kind of model to another design."""
        return LinearFit(design)

    @cached_property
    def library(self) -> Any:
        """The same fit as statsmodels' own results, without the redundant columns."""
        from statsmodels.regression import linear_model as sm

        x, y = self.design.x.loc[:, self.kept], self.design.y - self.design.offset
        constant, weights = self.design.formula.intercept, self.design.weights
        if weights is None:
            model, results = sm.OLS(y, x, hasconst=constant), sm.OLSResults
        else:
            model, results = sm.WLS(y, x, weights, hasconst=constant), sm.RegressionResults
        model.rank, model.normalized_cov_params = x.shape[1], self._unscaled_cov
        model.pinv_wexog = self._unscaled_cov @ model.wexog.T
        solution = results(model, self.params[self.kept].to_numpy(), self._unscaled_cov)
        return sm.RegressionResultsWrapper(solution)
