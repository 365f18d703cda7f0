"""Confidence intervals that hold all at once."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from regbook.common.arguments import require_choice, require_whole
from regbook.formula.coding import INTERCEPT
from regbook.models.base.coefficients import CoefficientFit, require_alpha
from regbook.models.inference.any_fit import as_fit
from regbook.models.inference.linear_combination import linear_combination

__all__ = ["joint_multiplier", "simultaneous_intervals"]

METHODS = ("individual", "bonferroni", "sidak", "scheffe")


def joint_multiplier(
    count: int, method: str = "bonferroni", *, alpha: float = 0.05, df: float = np.inf
) -> float:
    """Return the number that replaces 1.96 when `count` intervals must all hold (Section 7.6).

    "bonferroni" gives each the level 1 - alpha / count, and "sidak" (1 - alpha)^(1 / count).
    "scheffe" covers every linear combination of `count` coefficients. "individual" does not
    adjust. A finite `df` puts t and F in place of the book's normal and chi-square.

    >>> [round(joint_multiplier(19, method), 2) for method in ("bonferroni", "scheffe")]
    [3.01, 5.49]
    """
    require_choice("method", method, METHODS)
    count, alpha = require_whole("count", count), require_alpha(alpha)
    if not df > 0:
        raise ValueError(f"Intervals need more than 0 degrees of freedom; got {df!r}.")
    if method == "scheffe" and np.isinf(df):
        return float(np.sqrt(special.chdtri(count, alpha)))
    if method == "scheffe":
        return float(np.sqrt(count * special.fdtri(count, df, 1 - alpha)))
    each = {"bonferroni": alpha / count, "sidak": 1 - (1 - alpha) ** (1 / count)}
    return float(-special.stdtrit(df, each.get(method, alpha) / 2))


def simultaneous_intervals(
    fit: CoefficientFit,
    which: Iterable[str] | Mapping[str, Mapping[str, float]] | None = None,
    *,
    method: str = "bonferroni",
    alpha: float = 0.05,
    cov: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return intervals that are all right together with probability 1 - alpha or more (7.6).

    `which` lists coefficients; the default is all but the intercept. For combinations, give a dict
    such as `{"a - b": {"a": 1, "b": -1}}`. `method` is as in `joint_multiplier`; Scheffé's counts
    only the linearly independent combinations. Like `fit.conf_int`, this uses the fit's degrees of
    freedom, where the book uses infinity. `cov` replaces the fit's covariance matrix.

    >>> fit = rb.lm("mpg ~ wt + hp", rb.load("mtcars"))
    >>> simultaneous_intervals(fit).loc["wt"].round(2).tolist()
    [-3.88, 0.63, -5.37, -2.38]
    """
    fit = as_fit(fit, CoefficientFit)
    wanted = combinations(fit, which)
    rows = [linear_combination(fit, weights, cov=cov) for weights in wanted.values()]
    table = pd.DataFrame(rows, list(wanted))
    count = len(table)
    if method == "scheffe":
        matrix = pd.DataFrame(list(wanted.values())).fillna(0).to_numpy(float)
        count = int(np.linalg.matrix_rank(matrix))
    radius = table["std. error"] * joint_multiplier(count, method, alpha=alpha, df=fit.df_inference)
    return table.assign(lower=table["estimate"] - radius, upper=table["estimate"] + radius)


def combinations(fit: CoefficientFit, which: Any) -> dict[str, dict[str, float]]:
    """Read `which` as the weights of each interval, by its label."""
    if which is None:
        which = [name for name in fit.params.index[fit.kept] if name != INTERCEPT]
    if not isinstance(which, Mapping):
        which = {name: {name: 1} for name in ([which] if isinstance(which, str) else which)}
    if not which or not all(isinstance(w, Mapping | pd.Series) for w in which.values()):
        raise ValueError(
            "which must list at least one coefficient, or give the weights of each combination "
            'under a label, as in {"a - b": {"a": 1, "b": -1}}.'
        )
    return {label: dict(weights) for label, weights in which.items()}
