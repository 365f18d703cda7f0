"""Each predictor's own part of a fit, with the residuals added back."""

import numpy as np
import pandas as pd

from regbook.formula.parse import term_label
from regbook.models.assessment.plain_view import plain_columns
from regbook.models.base.fit import Fit
from regbook.models.base.linearised import LinearPredictorFit
from regbook.models.inference.any_fit import as_fit

__all__ = ["partial_residuals"]


def components(fit: LinearPredictorFit) -> pd.DataFrame:
    """What each column of the data adds to the linear predictor, by the terms in it alone."""
    rows, params = fit.design, fit.params.fillna(0)
    parts = dict.fromkeys(plain_columns(fit), np.zeros(len(rows)))
    for term in rows.formula.terms:
        name, *others = {name for variable in term for name in variable.columns}
        if not others:
            columns = rows.term_columns[term_label(term)]
            parts[name] = parts[name] + rows.x[columns].to_numpy() @ params[columns].to_numpy()
    table = pd.DataFrame(parts, rows.index)
    return table - table.mean() if rows.formula.intercept else table


def partial_residuals(fit: Fit) -> pd.DataFrame:
    """Add each predictor's own contribution back to the residuals (Section 6.7.1).

    R's `residuals(fit, "partial")`, for `lm` and `glm`. As there, contributions are centred, and
    a `glm` uses working residuals, on the scale of the link. All the terms in one column, such as
    `x + I(x^2)`, count together. Interactions stay in the fit.

    >>> rb.partial_residuals(rb.lm("mpg ~ wt + hp", rb.load("mtcars"))).iloc[0].round(2).to_dict()
    {'wt': -0.26, 'hp': -1.41}
    """
    fit = as_fit(fit, LinearPredictorFit)
    return components(fit).add(fit._working().residuals, axis=0)
