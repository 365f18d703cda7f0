"""Fits by least squares, whose errors are taken to be normal: likelihoods and new responses."""

from typing import Any

import numpy as np

from regbook.formula import Rows
from regbook.formula.designs import read_weights
from regbook.formula.table import Table
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.information import aic, bic


class NormalErrorsFit(CoefficientFit):
    """`ssr` is the residual sum of squares, and `scale` is s²."""

    ssr: float
    scale: float
    df_resid: int
    _log_weights: float
    n_variances = 1
    aic, bic = property(aic), property(bic)

    @property
    def llf(self) -> float:
        """The normal log-likelihood, which is infinite for an exact fit."""
        if not self.ssr or not self.df_resid:
            return np.inf
        return (self._log_weights - self.nobs * (np.log(2 * np.pi * self.ssr / self.nobs) + 1)) / 2

    @property
    def misfit(self) -> float:
        """A difference in this between nested fits is χ², times the dispersion."""
        return self.ssr

    @property
    def _weighting(self) -> str | bool:
        """The column that held the weights, or else whether there were any."""
        return self.design.weight_name or self.design.weights is not None

    def _noise(self, new: Any, rows: Rows, weights: Any) -> Any:
        if self.errors:
            raise ValueError(
                "A prediction interval assumes one variance, and independent rows, which these "
                "standard errors do not. Ask the plain fit, or one with weights."
            )
        table = Table(new)
        if weights is None and self._weighting in table.names:
            weights = self._weighting
        if weights is None and self._weighting:
            raise ValueError(
                "The fit is weighted, so a new response's spread depends on its weight. Give "
                "predict() one for each new row, or one for all, as in weights=1."
            )
        if not isinstance(weights, str) and np.ndim(weights) == 0:
            weights = np.full(len(rows.given), 1 if weights is None else weights)
        return self.scale / read_weights(table, weights, rows.complete)[rows.complete]
