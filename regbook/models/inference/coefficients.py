"""A fit's coefficients as a plain table, for a report."""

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
    estimates = as_fit(fit._estimates or fit, CoefficientFit)
    estimates._require_estimates()
    table = pd.DataFrame({"estimate": estimates.params, "std. error": estimates.bse})
    table = table.join(estimates.conf_int(alpha)).assign(**{"p-value": estimates.pvalues})
    if not ratios:
        return table
    table = table[table.index.get_level_values(-1) != "Intercept"].drop(columns="std. error")
    table = table.rename_axis(columns=_ratio(fit))
    scaled = {name: np.exp(table[name]) for name in ("estimate", "lower", "upper")}
    return table.assign(**scaled)


def _ratio(fit: Any) -> str:
    response = fit.coding.formula.response
    if fit._ratio:
        return fit._ratio
    is_log = response.function == "log" and len(response.tree.args + response.tree.keywords) == 1
    if is_log and fit._ratio is not None:
        return "ratio of geometric means"
    raise ValueError(
        "These coefficients are not logs of ratios. That takes a logit or a log link, or a "
        'response such as "log(y) ~ ...". Leave ratios=True out.'
    )
