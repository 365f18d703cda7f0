"""Plots that show where a model fits badly."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regbook.common.arguments import require_choice
from regbook.formula.gaps import count_note, dropped_count
from regbook.formula.standardising import standardised
from regbook.models.assessment import divergences as against
from regbook.models.assessment import partial_residuals as partial
from regbook.models.assessment.divergences import yardstick
from regbook.models.assessment.lowess import smooth
from regbook.models.assessment.plain_view import mean_label, means, observed, plain_columns
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import LinearPredictorFit, as_fit
from regbook.plot._parallel import describe_lines, parallel_coordinates
from regbook.plot._style import BLUE, RED, axes_or_new, draw_points, label_axes
from regbook.plot._ticks import name_levels

__all__ = ["against_knn", "against_predictors", "divergences", "partial_residuals", "residuals"]

GUIDE: dict[str, Any] = {"color": "black", "linewidth": 1, "linestyle": "--"}
_MOST_PANELS = 24
_MOST_LEVELS = 40


def against_knn(
    fit: Fit, knn: Fit | int | None = None, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Plot a model's fitted values against k-NN's: regtools' `parvsnonparplot` (Section 6.6.3).

    Above the dashed line the model is the higher of the two. `knn` is a k-NN fit to the same rows,
    or a k (by default √n, up to 100); with a k, each row is left out of its own neighbourhood.

    >>> ax = rb.plot.against_knn(rb.lm("mpg ~ wt + hp", rb.load("mtcars")), 5)
    """
    fit = as_fit(fit, Fit)
    across, up = means(yardstick(fit, knn)), means(fit)
    ax = axes_or_new(ax)
    draw_points(ax, across, up, **style)
    draw_agreement(ax, fit)
    ax.set_title(dropped_count(fit.design))
    return ax


def draw_agreement(ax: Axes, fit: Fit) -> None:
    """Draw the line on which a model and k-NN agree, and name the axes."""
    centre = means(fit).mean()
    ax.axline((centre, centre), slope=1, **GUIDE)
    label_axes(ax, f"{mean_label(fit)}, by k-NN", f"{mean_label(fit)}, by the model")


def residuals(fit: Fit, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Plot residuals against fitted values, with a smooth: R's `plot(fit, 1)` (Section 6.6.4).

    For any model, a residual here is the response minus its fitted mean, so the smooth of a good
    fit stays near 0. It is lowess without the steps that resist outliers, so it follows the mean.

    >>> ax = rb.plot.residuals(rb.lm("mpg ~ wt + hp", rb.load("mtcars")))
    """
    fit = as_fit(fit, Fit)
    fitted = means(fit)
    misses = observed(fit) - fitted
    ax = axes_or_new(ax)
    draw_points(ax, fitted, misses, **style)
    ax.axhline(0, **GUIDE)
    ax.plot(*smooth(fitted, misses, fit.design.weights), color=RED)
    label_axes(ax, f"fitted {mean_label(fit)}", "residual", dropped_count(fit.design))
    return ax


def partial_residuals(
    fit: Fit, predictor: str | None = None, *, ax: Axes | None = None, **style: Any
) -> Any:
    """Plot `rb.partial_residuals` against each predictor: car's `crPlots` (Section 6.7.1).

    The dashed line is the shape that the model gives the predictor, and the solid one a smooth of
    the points. For a `glm`, the wildest 5% are drawn as triangles at the edges. Name a `predictor`
    to draw it alone, on `ax`; otherwise an array of axes is returned.

    >>> axes = rb.plot.partial_residuals(rb.lm("mpg ~ wt + hp", rb.load("mtcars")))
    """
    fit = as_fit(fit, LinearPredictorFit)
    partial.require_own_parts(fit, predictor)
    parts, (_, misses, weights, _) = partial.components(fit), fit.working()
    table = parts.add(misses, axis=0)
    wild = 0 if np.allclose(misses, fit.resid) else 0.025  # A link can stretch a residual far.

    def draw(ax: Axes, name: str, x: np.ndarray) -> None:
        y, part = table[name].to_numpy(), parts[name].to_numpy()
        values, first = np.unique(x, return_index=True)
        grid, curve = smooth(x, y, weights)
        ends = np.r_[np.quantile(y, [wild, 1 - wild]), curve, part]
        shown = y.clip(ends.min(), ends.max())
        for marker, rows in [("o", y == shown), ("^", y > shown), ("v", y < shown)]:
            draw_points(ax, x[rows], shown[rows], **({"marker": marker} | style))
        ax.plot(grid, curve, color=RED, label="smooth")
        ax.plot(values, part[first], color=BLUE, linestyle="--", label="model")

    axes = _each_predictor(fit, predictor, ax, draw, "partial residual")
    np.ravel(axes)[0].legend(
        loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, borderaxespad=0, fontsize="small"
    )
    return axes


def against_predictors(
    fit: Fit, predictor: str | None = None, *, ax: Axes | None = None, **style: Any
) -> Any:
    """Plot fitted values against each predictor: regtools' `nonparvsxplot` (Section 6.7.2).

    Meant for a k-NN fit, whose values are a smoothed copy of the response. The other predictors
    are not held fixed. The curve is a smooth of the points. Name a `predictor` to draw it alone,
    on `ax`; otherwise an array of axes is returned.

    >>> ax = rb.plot.against_predictors(rb.knn("mpg ~ wt + hp", rb.load("mtcars"), k=5), "wt")
    """
    fit = as_fit(fit, Fit)
    fitted = means(fit)

    def draw(ax: Axes, name: str, x: np.ndarray) -> None:
        draw_points(ax, x, fitted, **style)
        ax.plot(*smooth(x, fitted), color=RED)

    return _each_predictor(fit, predictor, ax, draw, f"fitted {mean_label(fit)}")


def divergences(
    fit: Fit,
    knn: Fit | int | None = None,
    *,
    m: int | None = None,
    k: int | None = None,
    tail: float = 0.1,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Show typical rows where a model is below k-NN, near it and above: `regdiag` (6.7.3.3).

    Draws `rb.divergences(fit, knn, tail=tail)` in parallel coordinates, with the `m` most typical
    lines of each group. By default `m` is 5 and the density's `k` is 50, if the groups allow.
    Both fits are in the response's units here, which in freqparcoord 1.0.1 they are not.

    >>> ax = rb.plot.divergences(rb.lm("mpg ~ wt + hp", rb.load("mtcars")), m=2)
    """
    fit = as_fit(fit, Fit)
    table = against.divergences(fit, knn, tail=tail)
    by = table.columns[-1]
    sizes = table[by].value_counts()
    smallest = int(sizes[sizes > 0].min())
    if smallest < 2:
        raise ValueError("A group has only one row, so none is typical. Choose a larger tail.")
    m = min(5, smallest) if m is None else m
    k = min(50, smallest - 1) if k is None else k
    # Standardised already, so that a time index among the predictors is not taken for an id.
    table = standardised(table.drop(columns=by)).assign(**{by: table[by].array})
    ax = parallel_coordinates(table, m, k=k, by=by, ax=ax, **style)
    ax.set_title(describe_lines(m, by, count_note(fit.nobs, fit.dropped)))
    return ax


def _each_predictor(
    fit: Fit,
    predictor: str | None,
    ax: Axes | None,
    draw: Callable[[Axes, str, np.ndarray], None],
    label: str,
) -> Any:
    columns = plain_columns(fit)
    if predictor is not None or ax is not None:
        require_choice("predictor", predictor, columns.columns)
        columns = columns[[predictor]]
    axes = [axes_or_new(ax)] if predictor is not None else _grid(columns.shape[1])
    for ax, (name, column) in zip(axes, columns.items(), strict=True):
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels, column = column.cat.categories, column.cat.codes
            if len(levels) <= _MOST_LEVELS:
                name_levels(ax, levels)
        draw(ax, str(name), column.to_numpy(float))
        label_axes(ax, name, label)
    if fit.dropped:  # Raised, to clear a legend.
        axes[0].set_title(dropped_count(fit.design), pad=20, size="small")
    return axes[0] if predictor is not None else np.array(axes)


def _grid(count: int) -> list[Axes]:
    from matplotlib import pyplot

    if count > _MOST_PANELS:
        raise ValueError(
            f"The model has {count:,} predictors, and a figure holds {_MOST_PANELS}. "
            'Name one at a time, with predictor="...".'
        )
    across = min(count, 2 if count <= 4 else 3)
    down = -(-count // across)
    figure = pyplot.figure(figsize=(4.2 + 1.6 * across, 0.6 + 2.4 * down), layout="constrained")
    return [figure.add_subplot(down, across, place + 1) for place in range(count)]
