"""The local mean against the local line."""

from functools import partial

import numpy as np
import pandas as pd

from regbook.arguments import require_whole
from regbook.explore._canvas import panels, styled
from regbook.explore._controls import whole
from regbook.explore._engine import Explorer, Values
from regbook.explore._sampling import at_most
from regbook.formula import design
from regbook.formula.row_order import design_by_value
from regbook.models.neighbours.knn import KnnFit
from regbook.models.neighbours.neighbourhoods import Neighbourhoods
from regbook.plot._style import BLUE, GREY, RED, draw_points, label_axes

__all__ = ["local_linear"]

_LEAST_K = 3
_COLOURS = {"local mean": RED, "local line": BLUE}


@styled
def local_linear(
    formula: str,
    data: pd.DataFrame,
    *,
    k: int | None = None,
    max_k: int | None = None,
    max_rows: int = 20_000,
) -> Explorer:
    """Slide k, and compare k-NN's mean with a line fitted to the same neighbours (Section 11.1).

    The formula has one numeric predictor. The errors are leave-one-out mean squared errors. The
    slider starts at `k` (100) and ends at `max_k` (400), where there are rows enough. Of more than
    `max_rows` rows a random sample is used, and k counts neighbours within it.
    """
    rows = design(formula, data)
    rows, note = at_most(rows, require_whole("max_rows", max_rows, 5), design_by_value(rows))
    x, y = rows.only_predictor("A local line"), rows.y.to_numpy()
    if len(rows) < 5 or x.nunique() < 2:
        raise ValueError(f"A local line needs 5 rows or more, over which {x.name!r} varies.")
    most = min(len(rows) - 1, 2000)
    max_k = require_whole("max_k", min(400, most) if max_k is None else max_k, _LEAST_K + 1, most)
    k = require_whole("k", min(100, max_k // 2 + 1) if k is None else k, _LEAST_K, max_k)
    fit = KnnFit(rows, max_k, scale=False)
    grid = np.linspace(fit.points.min(), fit.points.max(), 300)
    estimates = partial(_means_and_lines, fit)

    def squared_errors(near: Neighbourhoods) -> np.ndarray:
        return np.sum((estimates(near) - y[near.rows, None, None]) ** 2, axis=0)

    curves = fit.search.at_points(grid[:, None], max_k, estimates, width=4 * max_k)
    totals = fit.search.over_rows(max_k, squared_errors, width=4 * max_k)
    errors = pd.DataFrame(totals.T / len(y), range(1, max_k + 1), list(_COLOURS)).loc[_LEAST_K:]

    figure, (left, right) = panels(2, width_ratios=[5, 4])
    draw_points(left, x, y)
    left.set_ylim(left.get_ylim())
    label_axes(left, x.name, rows.y.name, "The two estimates")
    along, lines = np.linspace(x.min(), x.max(), len(grid)), []
    for (name, colour), dashes in zip(_COLOURS.items(), ("--", "-"), strict=True):
        lines += left.plot(along, curves[:, 0, 0], dashes, color=colour, animated=True)
        right.plot(errors[name], dashes, color=colour, label=name)
    least, top = errors.min().min(), errors["local mean"].max()
    right.set_ylim(least - 0.08 * (top - least or 1), top + 0.25 * (top - least or 1))
    label_axes(right, "k", "leave-one-out mean squared error")
    right.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    rule = right.axvline(k, color=GREY, linewidth=1, animated=True)

    def update(k: int) -> Values:
        for line, heights in zip(lines, curves[:, :, k - 1].T, strict=True):
            line.set_ydata(heights)
        rule.set_xdata([k, k])
        return {f"{name} error": float(error) for name, error in errors.loc[k].items()}

    return Explorer(figure, update, note=note, k=whole("k", _LEAST_K, max_k, k))


def _means_and_lines(fit: KnnFit, near: Neighbourhoods) -> np.ndarray:
    """Both estimates from the first 1, 2, ... neighbours, by running sums: queries by 2 by k."""
    distinct, responses = near.distinct, fit.estimator.responses
    own = None if near.rows is None else responses.at_rows[near.rows]
    nothing = None if own is None else 0 * own

    def running_mean(at: np.ndarray, own: np.ndarray | None = nothing) -> np.ndarray:
        return near.running_sums(at, own, fit.k, itself=False) / np.arange(1, fit.k + 1)

    # Measuring from the query keeps the sums small, and makes a row's own dx exactly 0.
    dx = distinct.points[near.points, 0] - near.queries
    copies, y = distinct.copies[near.points], responses.at_points[near.points]
    x_mean, y_mean = running_mean(copies * dx), running_mean(y, own)
    squares, covariance = running_mean(copies * dx**2), running_mean(dx * y) - x_mean * y_mean
    variance = squares - x_mean**2
    slope = covariance / np.where(variance > 1e-12 * squares, variance, np.inf)
    return np.stack([y_mean, y_mean - slope * x_mean], axis=1)
