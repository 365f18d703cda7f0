"""Each predictor's own part of a fit, with the residuals added back."""

import numpy as np
import pandas as pd

from regbook.formula.expressions import columns_of
from regbook.formula.parse import term_label
from regbook.models.assessment.plain_view import plain_columns
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import LinearPredictorFit, as_fit

__all__ = ["partial_residuals"]


def components(fit: LinearPredictorFit) -> pd.DataFrame:
    """What each column of the data adds to the linear predictor.

    A column that shares a term with another has no part of its own, and is left out.
    """
    rows, params = fit.design, fit.params.fillna(0)
    parts = dict.fromkeys(plain_columns(fit), np.zeros(len(rows)))
    for term in rows.formula.terms:
        name, *others = columns_of(term)
        if not others:
            columns = rows.term_columns[term_label(term)]
            parts[name] = parts[name] + rows.x[columns].to_numpy() @ params[columns].to_numpy()
    table = pd.DataFrame(parts, rows.index).drop(columns=list(_interacting(fit)))
    return table - table.mean() if rows.formula.intercept else table


def require_own_parts(fit: Fit, predictor: str | None = None) -> None:
    """Refuse a `predictor`, or without one any, whose effect depends on another."""
    shared = _interacting(fit)
    for name, term in shared.items():
        if predictor in (None, name):
            free = [other for other in plain_columns(fit) if other not in shared]
            cure = "Use"
            if free:
                cure = f"Plot another, as in rb.plot.partial_residuals(fit, {free[0]!r}), or use"
            raise ValueError(
                f"{name!r} is in the term {term!r}, so its effect depends on another predictor and "
                f"it has no partial residuals. {cure} rb.plot.residuals(fit)."
            )


def _interacting(fit: Fit) -> dict[str, str]:
    """The columns that share a term with another, each with such a term."""
    used = {term: columns_of(term) for term in fit.design.formula.terms}
    return {n: term_label(term) for term, names in used.items() if len(names) > 1 for n in names}


def partial_residuals(fit: Fit) -> pd.DataFrame:
    """Add each predictor's own contribution back to the residuals (Section 6.7.1).

    R's `residuals(fit, "partial")`, for `lm` and `glm`. As there, contributions are centred, and
    a `glm` uses working residuals, on the scale of the link. All the terms in one column, such as
    `x + I(x^2)`, count together. A model with an interaction is refused, as by car's `crPlots`.

    >>> rb.partial_residuals(rb.lm("mpg ~ wt + hp", rb.load("mtcars"))).iloc[0].round(2).to_dict()
    {'wt': -0.26, 'hp': -1.41}
    """
    fit = as_fit(fit, LinearPredictorFit)
    require_own_parts(fit)
    return components(fit).add(fit.working().residuals, axis=0)
