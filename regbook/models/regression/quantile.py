"""Median and quantile regression."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.regression.quantile_regression import QuantReg

from regbook.common.arguments import require_share
from regbook.common.progress import progress
from regbook.common.quiet import quietly
from regbook.formula import Design, design
from regbook.models.base.basis import Basis
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.least_squares import require_room
from regbook.models.base.library import library_model, require_agreement
from regbook.models.regression.check_loss import QuantileSolver, check_loss

__all__ = ["quantile_regression"]


def quantile_regression(formula: str, data: pd.DataFrame, *, tau: float = 0.5) -> "QuantileFit":
    """Model a quantile of the response, by default its median: quantreg's `rq` (Section 6.9.1).

    Minimises, exactly, τ × (the positive residuals) + (1 - τ) × (the sizes of the negative ones).
    Where many coefficients do equally well, `unique` is False, and these lie midway between two
    extremes; `rq` gives one extreme. Standard errors are those of `summary(fit, se="ker")`, which
    allow the spread to vary with the predictors.

    >>> quantile_regression("mpg ~ wt", rb.load("mtcars")).params.round(2).tolist()
    [34.23, -4.54]
    """
    return QuantileFit(design(formula, data), require_share("tau", tau))


class QuantileFit(CoefficientFit):
    """A fitted conditional quantile. `loss` is the least value of the objective."""

    def __init__(self, design: Design, tau: float) -> None:
        solver, kept = _solver(design)
        params = pd.Series(np.nan, design.x.columns)
        params[kept], self.unique = solver.solve(tau)
        residuals = design.y.to_numpy() - design.x.to_numpy() @ params.fillna(0).to_numpy()
        self.tau, self.loss = tau, check_loss(residuals, tau)
        self.title = "Median regression" if tau == 0.5 else f"Regression of the {tau:g} quantile"
        self.averages = "medians" if tau == 0.5 else f"{tau:g} quantiles"
        cov = _kernel_cov(solver, residuals, tau)
        super().__init__(design, params, cov, len(design) - kept.sum())

    @cached_property
    def library(self) -> Any:
        """statsmodels' result for this model, as from `smf.quantreg`. Its `bse` differs."""
        with quietly():
            results = library_model(self, QuantReg).fit(self.tau, max_iter=5000)
        reached = check_loss(results.resid.to_numpy(), self.tau)
        require_agreement(self.loss, reached, 1e-5 * self.loss + 1e-9 * self.design.y.abs().sum())
        return results

    def _refit(self, design: Design) -> "QuantileFit":
        return QuantileFit(design, self.tau)

    def _notes(self) -> list[str]:
        tied = [] if self.unique else ["Other coefficients, near these, fit exactly as well."]
        return [*tied, *super()._notes()]


def quantile_path(design: Design, taus: Iterable[float]) -> pd.DataFrame:
    """The coefficients for each τ, with the least τ first. A fit starts from the last, if near."""
    solver, kept = _solver(design)
    fits: dict[float, np.ndarray] = {}
    last = -np.inf
    for tau in progress(sorted({require_share("tau", t) for t in taus}), label="Quantiles"):
        near = (tau - last) * len(design) < solver.band() / 2
        fits[tau], last = solver.solve(tau, fits[last] if near else None)[0], tau
    return pd.DataFrame(fits, design.x.columns[kept]).reindex(design.x.columns).T


def _solver(design: Design) -> tuple[QuantileSolver, np.ndarray]:
    require_room(design, copies=4)
    basis = Basis(design.x.to_numpy())
    return QuantileSolver(basis, design.y.to_numpy()), basis.kept


def _kernel_cov(solver: QuantileSolver, residuals: np.ndarray, tau: float) -> np.ndarray:
    """Powell's sandwich, with Hall and Sheather's bandwidth. NaN if the residuals barely vary."""
    x, z = solver.x, special.ndtri(tau)
    shape = 1.5 * special.ndtri(0.975) ** 2 * _bell(z) ** 2 / (2 * z**2 + 1)
    step = (shape / len(x)) ** (1 / 3)
    while step >= min(tau, 1 - tau):
        step /= 2
    quartiles = np.quantile(residuals, [0.25, 0.75])
    spread = min(pd.Series(residuals).std(), np.ptp(quartiles) / 1.34)
    if not spread > 1e-12 * np.abs(residuals).mean():
        return np.full((x.shape[1], x.shape[1]), np.nan)
    width = spread * (special.ndtri(tau + step) - special.ndtri(tau - step))
    bread = solver.basis.restore(np.linalg.pinv(x.T * (_bell(residuals / width) / width) @ x))
    return tau * (1 - tau) * len(x) * bread @ bread.T


def _bell(z: np.ndarray) -> np.ndarray:
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
