"""Any fit in plain terms: a numeric response, its fitted mean, and the columns of the table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regbook.common.text import probability_of
from regbook.formula import Design, design
from regbook.formula.expressions import Expression, columns_of
from regbook.formula.tokens import quote
from regbook.models.base.fit import Fit


def observed(fit: Fit) -> np.ndarray:
    """The response as numbers: of two classes, the second is 1."""
    y = fit.design.y
    if y.dtype != "category":
        return y.to_numpy()
    if len(y.cat.categories) > 2:
        raise ValueError(
            f"This needs a fitted mean, and the response {y.name!r} holds classes. "
            "Code one class as 1 and the rest as 0, and fit that."
        )
    return y.cat.codes.to_numpy(float)


def means(fit: Fit, new: Any = None) -> np.ndarray:
    """The estimated mean of `observed` at the fitted rows, or at new ones."""
    observed(fit)
    return fit.mean_response(new)


def mean_label(fit: Fit) -> str:
    """Name what a fit estimates."""
    name, classes = fit.design.y.name, fit.design.classes
    if classes is not None:
        return probability_of(name, classes[1])
    return probability_of(name, 1) if fit.design.y.isin([0, 1]).all() else str(name)


def input_columns(fit: Fit, variables: list[Expression]) -> list[str]:
    """The columns behind a fit's variables, of which there must be some."""
    if not (names := columns_of(variables)):
        raise ValueError(f"The model {fit.formula!r} has no predictors to examine.")
    return names


def plain_design(fit: Fit) -> Design:
    """A fit's rows, with each column that its formula uses once: no squares, logs or products."""
    formula = fit.design.formula
    names, factors = input_columns(fit, formula.inputs), formula.factor_columns
    terms = [f"factor({quote(name)})" if name in factors else quote(name) for name in names]
    rows = design(f"~ {' + '.join(terms)}", fit.design.data[fit.design.complete], response=None)
    if rows.dropped:
        raise ValueError(
            f"{rows.dropped:,} of the fitted rows lack a predictor's value. Fill those in or "
            "leave them out, and fit again."
        )
    return replace(rows, y=pd.Series(observed(fit), rows.index, name=fit.design.y.name))


def plain_columns(fit: Fit) -> pd.DataFrame:
    """The columns of `plain_design` as numbers or categories, under the data's own names."""
    rows = plain_design(fit)
    return rows.variables.set_axis([v.columns[0] for v in rows.formula.predictors], axis=1)
