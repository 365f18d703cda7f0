"""A fit's coefficients as a plain table, for a report."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import Fit
from regbook.models.classification.multinomial import MultinomialFit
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
    estimates = fit._stacked if isinstance(fit, MultinomialFit) else as_fit(fit, CoefficientFit)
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
    link, family = getattr(fit, "link", None), getattr(fit, "family", "")
    if link == "logit" or isinstance(fit, MultinomialFit):
        return "odds ratio"
    if link == "log" and family in ("gaussian", "gamma"):
        return "ratio of means"
    if link == "log":
        return "risk ratio" if family in ("binomial", "quasibinomial") else "rate ratio"
    call = fit.coding.formula.response.tree
    if (
        link in (None, "identity")
        and fit.coding.formula.response.function == "log"
        and (len(call.args) + len(call.keywords) == 1)
    ):
        return "ratio of geometric means"
    raise ValueError(
        "These coefficients are not logs of ratios. That takes a logit or a log link, or a "
        'response such as "log(y) ~ ...". Leave ratios=True out.'
    )
