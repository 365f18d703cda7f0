"""A fit's coefficients as a plain table, for a report."""

import ast
from typing import Any

import numpy as np
import pandas as pd

from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import as_fit

__all__ = ["coefficients"]


def coefficients(fit: Any, *, alpha: float = 0.05, ratios: bool = False) -> pd.DataFrame:
    """Tabulate the estimates, with standard errors, intervals at level 1 - alpha and p-values.

    The table holds numbers, for pandas' `to_csv`, `to_markdown` and `to_latex(escape=True)`.
    With `ratios=True`, estimates and intervals are exponentiated: odds ratios for a logit, rate
    ratios for a log link, and ratios of geometric means for a response such as `log(y)`. The
    intercept is then left out, since it is no ratio.

    >>> coefficients(rb.glm("Diab ~ BMI", rb.load("pima")), ratios=True).estimate.round(3).tolist()
    [1.098]
    """
    fit = as_fit(fit, Fit)
    estimates = as_fit(fit.estimates or fit, CoefficientFit)
    estimates.require_estimates()
    table = pd.DataFrame({"estimate": estimates.params, "std. error": estimates.bse})
    table = table.join(estimates.conf_int(alpha)).assign(**{"p-value": estimates.pvalues})
    if not ratios:
        return table
    table = table[table.index.get_level_values(-1) != "Intercept"].drop(columns="std. error")
    table = table.rename_axis(columns=_ratio(fit))
    scaled = {name: np.exp(table[name]) for name in ("estimate", "lower", "upper")}
    return table.assign(**scaled)


def _ratio(fit: Any) -> str:
    formula = fit.coding.formula
    call = formula.response.tree
    is_log = isinstance(call, ast.Call) and len(call.args + call.keywords) == 1
    is_log = is_log and ast.unparse(call.func) in ("log", "np.log", "numpy.log")
    if not fit.ratio_name and not (is_log and fit.ratio_name is not None):
        raise ValueError(
            "These coefficients are not logs of ratios. That takes a logit or a log link, or a "
            'linear model of a response such as "log(y) ~ ...". Leave ratios=True out.'
        )
    if not formula.intercept:
        raise ValueError(
            "Without an intercept, a level's coefficient is compared with nothing, and is no "
            'ratio. Remove the "0 +" or "- 1" from the formula.'
        )
    return fit.ratio_name or f"ratio of {fit.averages}"
