"""The linear model."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg
from statsmodels.regression.linear_model import OLS, WLS

from regbook.common.quiet import quietly
from regbook.common.threads import one_blas_thread
from regbook.formula import Design, Rows, design
from regbook.models.base.basis import Basis
from regbook.models.base.dropping import Dropping
from regbook.models.base.least_squares import Solution, Working, qr_factor, require_room, solve
from regbook.models.base.library import NoLibraryError, library_model, require_same_estimates
from regbook.models.base.normal_errors import NormalErrorsFit
from regbook.models.base.summary import spread_note

__all__ = ["lm"]

_MANY_CELLS = 2**21  # statsmodels holds seven copies of the design matrix while it fits.


def lm(formula: str, data: pd.DataFrame, *, weights: Any = None) -> "LinearFit":
    """Fit a linear model by least squares: R's `lm` (Sections 1.6.3 and 2.4).

    Minimises Σ wᵢ (yᵢ - xᵢ'b)². `weights` is a column's name or a number for each row, inversely
    proportional to the variance. Rows with a missing value are left out and counted. A column that
    follows from the ones before it gets NaN.

    >>> lm("mpg ~ wt", rb.load("mtcars")).params.round(2).tolist()
    [37.29, -5.34]
    """
    return LinearFit(design(formula, data, weights=weights, allow_offset=True))


class LeastSquaresFit(NormalErrorsFit):
    """A linear model, fitted by least squares."""

    title = "Linear model"
    _qr_factor: np.ndarray  # of the weighted design and response

    def _set_solution(self, solution: Solution, parts: np.ndarray, log_weights: float) -> None:
        """`parts` splits the weighted response along orthonormal columns, the intercept first."""
        self._total = float(np.sum(parts[int(self.coding.formula.intercept) :] ** 2))
        rounding = 1e-26 * np.sum(parts**2)
        self._constant_response, self.is_exact = self._total <= rounding, solution.rss <= rounding
        self._log_weights, self.ssr = log_weights, solution.rss
        self.df_resid = self.nobs - len(solution.unscaled_cov)
        self.scale = self.ssr / self.df_resid if self.df_resid else np.nan
        params = pd.Series(solution.params, self.coding.columns)
        self._set_estimates(params, self.scale * solution.unscaled_cov, self.df_resid)

    @property
    def rsquared(self) -> float:
        """R². As in R, it compares with zero, not the mean, if the formula has no intercept.

        It is of the response less any offset. R 4.2 counts the offset among what the fit explains.
        """
        return np.nan if self._constant_response else 1 - self.ssr / self._total

    @property
    def rsquared_adj(self) -> float:
        """R², adjusted for the number of predictors (Section 2.9.4)."""
        df_total = self.nobs - self.coding.formula.intercept
        return 1 - (1 - self.rsquared) * df_total / (self.df_resid or np.nan)

    @cached_property
    def _dropping(self) -> Dropping:
        return Dropping(self._qr_factor[:, :-1], self._qr_factor[:, -1])

    def misfit_with(self, columns: np.ndarray) -> tuple[float, int]:
        """The χ² misfit of a fit to the marked columns alone, and its number of coefficients."""
        size, rss = self._dropping.without(~columns)
        return rss / self.scale, size

    def cov_root(self) -> np.ndarray:
        """A matrix R with RR' = the covariance, from the QR factor."""
        if self.errors:
            return super().cov_root()
        r = qr_factor(self._qr_factor[:, :-1][:, self.kept])
        return linalg.solve_triangular(r, np.eye(len(r))) * np.sqrt(self.scale)

    def _notes(self) -> list[str]:
        fit = f"R² = {self.rsquared:.4f}, adjusted {self.rsquared_adj:.4f}"
        spread = spread_note(self.scale, self.df_resid)
        return [f"{fit}; {spread}", *super()._notes()]


class LinearFit(LeastSquaresFit):
    """A least-squares fit to rows that are held in memory."""

    def __init__(self, design: Design) -> None:
        require_room(design)
        self.design = design
        log_weights = 0 if design.weights is None else np.log(design.weights).sum()
        if design.x.size > _MANY_CELLS:  # One pass, as in `big_lm`, needs no copies.
            self._set_solution(solve(self._qr_factor), self._qr_factor[:, -1], log_weights)
        else:
            self._set_solution(*_least_squares(*_weighted(design)), log_weights)

    @cached_property
    def _qr_factor(self) -> np.ndarray:  # type: ignore[override]
        return qr_factor(*_weighted(self.design))

    @cached_property
    def library(self) -> Any:
        """statsmodels' result for this model, as from `smf.ols` or `smf.wls`."""
        rows = self.design
        if rows.formula.offsets:
            raise NoLibraryError(
                "A fit with an offset has no .library, since statsmodels' least squares has none. "
                'Call smf.ols("I(y - the_offset) ~ x", data).fit(), and add the offset back to '
                "every prediction."
            )
        kind, weights = (OLS, {}) if rows.weights is None else (WLS, {"weights": rows.weights})
        model = library_model(self, kind, hasconst=rows.formula.intercept, **weights)
        with quietly():
            results = model.fit()
            require_same_estimates(self, results)
        if weights:  # Without these, `anova_lm` would ignore the weights.
            results._results.effects = np.linalg.qr(model.wexog)[0].T @ model.wendog
        return results

    def _refit(self, design: Design) -> "LinearFit":
        return LinearFit(design)

    def working(self) -> Working:
        """The least-squares problem at the optimum, on which the diagnostics build."""
        x, residuals = self.design.x.to_numpy(), self.resid.to_numpy()
        if self.kept.all():
            return Working(x, residuals, self.design.weights, self._qr_factor[:-1, :-1])
        return Working(x[:, self.kept], residuals, self.design.weights)

    def deviance_residuals(self) -> np.ndarray:
        """The signed roots of the rows' parts of the deviance."""
        return self.working().weighted()[1]

    def mean_slope(self, rows: Rows) -> np.ndarray:
        """The rate at which each row's mean changes with its linear predictor."""
        return np.ones(len(rows))


def _weighted(rows: Design) -> tuple[np.ndarray, np.ndarray]:
    return Working(rows.x.to_numpy(), rows.y.to_numpy() - rows.offset, rows.weights).weighted()


@one_blas_thread()
def _least_squares(x: np.ndarray, y: np.ndarray) -> tuple[Solution, np.ndarray]:
    """Return the solution, and the response's parts along orthonormal columns."""
    basis = Basis(x)
    results = OLS(y, basis.x, hasconst=False).fit()
    cov = basis.cov(results.normalized_cov_params)
    solution = Solution(basis.params(results.params), cov, float(results.ssr))
    return solution, np.append(results.params * np.sqrt(len(y)), np.sqrt(results.ssr))
