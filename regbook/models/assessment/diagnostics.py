"""The numbers behind the plots that assess a fit (Sections 6.6 and 6.7)."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regbook.arguments import require_share
from regbook.formula import Design, design
from regbook.formula.parse import term_label
from regbook.formula.tokens import quote
from regbook.models.base.fit import Fit
from regbook.models.neighbours.knn import KnnFit
from regbook.models.regression.generalized import GeneralizedFit
from regbook.models.regression.linear import LinearFit
from regbook.text import probability_of

__all__ = ["divergences", "partial_residuals"]


def require_fit(fit: Any) -> None:
    """Refuse anything but one of our fitted models."""
    if not isinstance(fit, Fit):
        raise TypeError(
            f'This takes a fitted model, such as rb.lm("y ~ x", data); got {type(fit).__name__}.'
        )


def observed(fit: Fit) -> np.ndarray:
    """The response as numbers: of two classes, the second is 1."""
    require_fit(fit)
    y, classes = fit.design.y, fit.design.classes
    if not isinstance(y.dtype, pd.CategoricalDtype):
        return y.to_numpy()
    if classes is None or len(classes) > 2 or not hasattr(fit, "predict_proba"):
        raise ValueError(
            f"This needs a fitted mean, and the response {y.name!r} holds classes. "
            "Code one class as 1 and the rest as 0, and fit that."
        )
    return y.cat.codes.to_numpy(float)


def means(fit: Any, new: Any = None) -> np.ndarray:
    """The estimated mean of `observed` at the fitted rows, or at new ones."""
    observed(fit)
    if isinstance(fit.design.y.dtype, pd.CategoricalDtype):
        return fit.predict_proba(new).iloc[:, 1].to_numpy()
    return np.asarray(fit.fittedvalues if new is None else fit.predict(new), float)


def mean_label(fit: Fit) -> str:
    """Name what a fit estimates."""
    name, classes = fit.design.y.name, fit.design.classes
    if classes is not None:
        return probability_of(name, classes[1])
    return probability_of(name, 1) if fit.design.y.isin([0, 1]).all() else str(name)


def plain_design(fit: Fit) -> Design:
    """A fit's rows, with each column that its formula uses once: no squares, logs or products."""
    formula = fit.design.formula
    variables = [*formula.predictors, *formula.offsets]
    factors = {name for variable in variables for name in variable.factor_columns}
    names = dict.fromkeys(name for variable in variables for name in variable.columns)
    if not names:
        raise ValueError(f"The model {formula.text!r} has no predictors to examine.")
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


def yardstick(fit: Fit, knn: Fit | int | None) -> Fit:
    """The fit to compare with: `knn` itself, or k-NN with that k, each row left out of its own."""
    require_fit(fit)
    if not isinstance(knn, Fit):
        k: Any = min(int(np.sqrt(fit.nobs)), 100) if knn is None else knn
        return KnnFit(plain_design(fit), k, leave_one_out=True)
    if not fit.design.index.equals(knn.design.index):
        raise ValueError(
            f"The two fits rest on different rows ({fit.nobs:,} and {knn.nobs:,}), or have them in "
            "another order. Fit both to the same table, after dropping its incomplete rows."
        )
    if not np.allclose(observed(fit), observed(knn), rtol=1e-9, atol=0):
        raise ValueError(
            f"The responses of {fit.formula!r} and {knn.formula!r} differ, so their fitted values "
            "cannot be compared. Use the same response, in the same units, for both."
        )
    return knn


def divergences(fit: Fit, knn: Fit | int | None = None, *, tail: float = 0.1) -> pd.DataFrame:
    """Where does a model part from k-NN? The table behind R's `regdiag` (Section 6.7.3.3).

    The first column is the model's fitted value minus k-NN's, both in the response's units, and
    then come the predictors. The last sorts the rows into three groups: the share `tail` at each
    end of the divergences, and the middle. `knn` is a k-NN fit, or a k (by default √n, up to 100).

    >>> table = rb.divergences(rb.lm("mpg ~ wt + hp", rb.load("mtcars")))
    >>> table["model against k-NN"].value_counts(sort=False).to_dict()
    {'lowest 10%': 4, 'middle 80%': 24, 'highest 10%': 4}
    """
    if require_share("tail", tail) >= 0.5:
        raise ValueError(f"tail is the share at each end, so it must be below 0.5; got {tail!r}.")
    gap = means(fit) - means(yardstick(fit, knn))
    low, high = np.quantile(gap, [tail, 1 - tail])
    share, rest = f"{100 * tail:.3g}%", f"{100 - 200 * tail:.3g}%"
    names = pd.Index([f"lowest {share}", f"middle {rest}", f"highest {share}"])
    table = plain_design(fit).predictors.copy()
    table.insert(0, "model − k-NN", gap)
    table["model against k-NN"] = pd.Categorical.from_codes(1 - (gap < low) + (gap > high), names)
    return table


def working(fit: Fit) -> tuple[np.ndarray, np.ndarray | None]:
    """The residuals on the scale of the link, and their weights if they have any."""
    if isinstance(fit, LinearFit):
        return fit.resid.to_numpy(), fit.design.weights
    if not isinstance(fit, GeneralizedFit):
        raise TypeError(f"This takes a fit from rb.lm or rb.glm; got {type(fit).__name__}.")
    if fit.separated:
        raise ValueError("This fit is separated, so its coefficients cannot be examined.")
    return fit.resid_working.to_numpy(), fit.working_weights.to_numpy()


def components(fit: Any) -> pd.DataFrame:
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
    residuals, _ = working(fit)
    return components(fit).add(residuals, axis=0)
