"""Fits that have a likelihood, by which they are scored and tested against smaller ones."""

from typing import Any

import numpy as np

from regbook.models.base.fit import Fit


class LikelihoodFit(Fit):
    """A fit with a log-likelihood, `llf`."""

    llf: Any
    _spreads = 0  # the parameters that it has beside those that a test counts
    # From a mask of columns: the χ² misfit of a fit to those alone, and its number of coefficients.
    _misfit_with: Any = None

    @property
    def aic(self) -> float:
        """R's `AIC()`. It counts any estimated variance, φ or θ, which statsmodels' does not."""
        return 2 * (self._size + self._spreads) - 2 * self.llf

    @property
    def bic(self) -> float:
        """R's `BIC()`."""
        return float(np.log(self.nobs) * (self._size + self._spreads) - 2 * self.llf)

    @property
    def _misfit(self) -> float:
        """A difference in this between nested fits is χ², times any dispersion."""
        return -2 * self.llf
