"""Information criteria, for a fit with a log-likelihood `llf`.

`n_variances` counts the parameters that it has beside the `n_parameters` that a test counts.
"""

from typing import Any

import numpy as np


def aic(fit: Any) -> float:
    """R's `AIC()`. It counts any estimated variance, φ or θ, which statsmodels' does not."""
    return 2 * (fit.n_parameters + fit.n_variances) - 2 * fit.llf


def bic(fit: Any) -> float:
    """R's `BIC()`."""
    return float(np.log(fit.nobs) * (fit.n_parameters + fit.n_variances) - 2 * fit.llf)
