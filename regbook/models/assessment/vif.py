"""Variance inflation factors."""

import numpy as np
import pandas as pd

from regbook.models.base.coefficients import CoefficientFit
from regbook.models.inference.any_fit import as_fit

__all__ = ["vif"]


def vif(fit: CoefficientFit) -> pd.Series:
    """Give each term's variance inflation factor: `vif` in R's car (Section 8.2.3).

    In a linear model it is 1/(1 - R²), where R² comes from regressing that predictor on the
    others. It is read from the correlations of the coefficients, so it serves a `glm` too, and
    depends on no units. A term of k columns, such as a factor, gets Fox and Monette's generalised
    factor, whose k-th root is comparable with the rest.

    >>> vif(rb.lm("mpg ~ disp + hp + wt", rb.load("mtcars"))).round(1).tolist()
    [7.3, 2.7, 4.8]
    """
    fit = as_fit(fit, CoefficientFit)
    if not fit.params.index.equals(fit.coding.columns):
        raise TypeError("vif takes a fit whose coefficients are of terms, as from rb.lm or rb.glm.")
    if not fit.coding.formula.intercept or not fit.coding.formula.terms:
        raise ValueError(f"vif needs an intercept and some predictors; got {fit.formula!r}.")
    if not fit.kept.all():
        raise ValueError(
            f"{fit.params.index[~fit.kept][0]!r} is constant or follows exactly from other "
            "columns, so its inflation is infinite. Refit without it."
        )
    fit.require_estimates()
    cov = fit.model_cov[1:, 1:]
    bse = np.sqrt(np.diag(cov))
    if not (bse > 0).all():
        raise ValueError("The fit is exact, so there is no variance to inflate. Use more rows.")
    correlations = cov / bse / bse[:, None]
    inverse, factors = np.linalg.inv(correlations), {}
    for term, columns in fit.coding.term_columns.items():
        places = fit.params.index.get_indexer(columns) - 1
        block = np.ix_(places, places)
        factors[term] = np.linalg.det(correlations[block] @ inverse[block])
    return pd.Series(factors, name="VIF")
