"""Intervals for linear combinations of coefficients."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from regbook.models.base.coefficients import CoefficientFit
from regbook.models.inference.any_fit import as_fit

__all__ = ["linear_combination"]


def linear_combination(
    fit: CoefficientFit,
    weights: Any,
    *,
    cov: pd.DataFrame | None = None,
    alpha: float = 0.05,
    multiplier: float | None = None,
) -> pd.Series:
    """Estimate λ'β, with its standard error √(λ'Vλ) and an interval (Section 2.8.4).

    `weights` is λ: a dict by coefficient name, in which the rest count 0, or a number for each
    coefficient. `cov` replaces the fit's V, say by `robust_cov(fit)`. The interval is as in
    `fit.conf_int(alpha)`, unless a `multiplier`, such as the book's 1.96, is given.

    >>> fit = rb.lm("mpg ~ wt + hp", rb.load("mtcars"))
    >>> linear_combination(fit, {"wt": 1, "hp": 50}).round(2).tolist()
    [-5.47, 0.48, -6.44, -4.49]
    """
    fit = as_fit(fit, CoefficientFit)
    if multiplier is not None and not (isinstance(multiplier, Real) and float(multiplier) > 0):
        raise ValueError(f"multiplier must be a positive number; got {multiplier!r}.")
    if multiplier is not None and alpha != 0.05:
        raise ValueError("alpha and multiplier both set the interval's width. Give only one.")
    weights = _by_name(fit, weights)
    names = weights.index[weights != 0]
    vector = weights[names].to_numpy()
    covariance = (fit.cov_params() if cov is None else _checked(fit, cov)).loc[names, names]
    estimate, error = vector @ fit.params[names], np.sqrt(vector @ covariance.to_numpy() @ vector)
    radius = error * (fit.multiplier(alpha) if multiplier is None else multiplier)
    ends = {"lower": estimate - radius, "upper": estimate + radius}
    return pd.Series({"estimate": estimate, "std. error": error} | ends)


def _checked(fit: CoefficientFit, cov: Any) -> pd.DataFrame:
    """Label a covariance matrix, and refuse one that belongs to another model."""
    names, kept = fit.params.index, fit.params.index[fit.kept]
    if not isinstance(cov, pd.DataFrame) and np.shape(cov) == (len(names), len(names)):
        cov = pd.DataFrame(cov, names, names)
    if isinstance(cov, pd.DataFrame) and {*cov.index, *cov.columns} <= set(names):
        cov = cov.reindex(index=kept, columns=kept)
        if cov.notna().to_numpy().all():
            return cov
    raise ValueError(
        "cov must be a matrix with a row and a column for each of this fit's coefficients, and "
        "no others, such as rb.robust_cov(fit)."
    )


def _by_name(fit: CoefficientFit, weights: Any) -> pd.Series:
    names = fit.params.index
    if isinstance(weights, Mapping | pd.Series):
        vector = pd.Series(weights, dtype=float)
        if unknown := [name for name in vector.index if name not in names]:
            raise ValueError(f"The fit has no coefficient {unknown[0]!r}. It has {list(names)}.")
        vector = vector.reindex(names, fill_value=0)
    elif np.shape(weights) == names.shape:
        vector = pd.Series(weights, names, float)
    else:
        raise ValueError(f"Give a dict of weights, or one number for each of {list(names)}.")
    if not np.isfinite(vector).all():
        raise ValueError(f"Every weight must be a finite number; got {vector.tolist()}.")
    if len(redundant := names[~fit.kept & (vector != 0)]):
        raise ValueError(f"{redundant[0]!r} is redundant and has no estimate. Give it weight 0.")
    return vector
