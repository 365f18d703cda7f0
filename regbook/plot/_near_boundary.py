"""The boundary between two classes, in two predictors."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regbook.common.arguments import require_share
from regbook.common.text import literal
from regbook.formula.gaps import dropped_count
from regbook.formula.rows import already_read
from regbook.models.assessment.plain_view import mean_label, means, observed, plain_columns
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import as_fit
from regbook.plot._style import BLUE, RED, axes_or_new, draw_points, label_axes

__all__ = ["near_boundary"]


def near_boundary(
    fit: Fit,
    *,
    band: float | None = 0.05,
    level: float | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Mark the rows whose fitted probability is near `level`: regtools' `pwplot` (Section 6.13).

    `fit` is any model of a two-class response on two numeric columns. `level` is by default the
    overall rate. Rows within `band` of it (with None, all rows) are triangles if their probability
    is at least `level`, and circles if not. The curve is where the fit crosses `level`, and the
    side above it is tinted.

    >>> ax = rb.plot.near_boundary(rb.knn("Diab ~ Gluc + BMI", rb.load("pima"), k=25))
    """
    fit = as_fit(fit, Fit)
    y, columns = observed(fit), plain_columns(fit)
    if not np.isin(y, [0, 1]).all() or columns.dtypes.tolist() != [float, float]:
        raise ValueError(
            "A boundary needs a response of 0s and 1s, or two classes, and two numeric "
            f'predictors, as in "y ~ a + b"; got {fit.formula!r}.'
        )
    level = y.mean() if level is None else require_share("level", level)
    gaps = np.round(means(fit) - level, 12)
    near = np.abs(gaps) < (np.inf if band is None else require_share("band", band))
    points = columns.to_numpy()

    ax = axes_or_new(ax)
    draw_points(ax, *points[~near].T, color="0.7", markersize=3)
    for mark, colour, side, rows in [("o", BLUE, "<", gaps < 0), ("^", RED, "≥", gaps >= 0)]:
        look = {"marker": mark, "color": colour, "markersize": 5.5, "alpha": 1}
        look |= {"markeredgewidth": 0.4, "markeredgecolor": "white"}
        label = literal(f"{mean_label(fit)} {side} {level:.3g}")
        draw_points(ax, *points[near & rows].T, **(look | {"label": label} | style))
    across, up = np.meshgrid(*np.linspace(points.min(axis=0), points.max(axis=0), 200).T)
    surface = means(
        fit, already_read(dict(zip(columns, [across.ravel(), up.ravel()], strict=True)))
    )
    if surface.min() < level < surface.max():
        heights = surface.reshape(up.shape)
        ax.contour(across, up, heights, [level], colors="0.45", linewidths=0.8, zorder=1)
        ax.contourf(across, up, heights, [level, surface.max()], colors=RED, alpha=0.1, zorder=0)
        ax.use_sticky_edges = False
    ax.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, borderaxespad=0)
    label_axes(ax, columns.columns[0], columns.columns[1])
    ax.set_title(dropped_count(fit.design), pad=22 if fit.dropped else 0)
    return ax
