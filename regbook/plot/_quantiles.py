"""Fitted quantiles against one predictor."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regbook.formula import design
from regbook.formula.gaps import dropped_count
from regbook.models.regression.quantile import quantile_path
from regbook.plot._style import axes_or_new, draw_points, label_axes

__all__ = ["quantile_lines"]


def quantile_lines(
    formula: str,
    data: pd.DataFrame,
    *,
    taus: Iterable[float] = (0.1, 0.5, 0.9),
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw the line of `rb.quantile_regression` for each of `taus` (Section 6.10).

    >>> ax = rb.plot.quantile_lines("mpg ~ wt", rb.load("mtcars"), taus=[0.25, 0.75])
    """
    rows = design(formula, data)
    x = rows.only_predictor("A plot of quantile lines")
    ends = [x.argmin(), x.argmax()]
    path = quantile_path(rows, np.atleast_1d(np.array(taus)).tolist())
    if path.empty:
        raise ValueError("Name at least one quantile, as in taus=[0.5].")
    ax = axes_or_new(ax)
    draw_points(ax, x, rows.y, **style)
    for tau, params in path.fillna(0)[::-1].iterrows():
        ax.plot(x.iloc[ends], rows.x.iloc[ends] @ params, label=f"τ = {tau:g}")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    label_axes(ax, x.name, rows.y.name, dropped_count(rows))
    return ax
