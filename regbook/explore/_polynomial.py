"""Overfitting, by the degree of a polynomial."""

import numpy as np
import pandas as pd
from numpy.polynomial import chebyshev

from regbook.common.arguments import require_whole
from regbook.explore._error_curves import ErrorCurves
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import design
from regbook.formula.gaps import dropped_note
from regbook.models.selection.errors_by_size import nested_errors
from regbook.plot._style import BLUE, draw_points, label_axes

__all__ = ["polynomial"]


@styled
def polynomial(
    formula: str, data: pd.DataFrame, *, degree: int = 1, max_degree: int = 12
) -> Explorer:
    """Slide the degree of a polynomial in one predictor, and watch it overfit (Section 1.11).

    The errors are mean squared errors, on the fitted rows and with each row left out in turn.
    """
    rows = design(formula, data)
    x, y = rows.only_predictor("A polynomial"), rows.y.to_numpy()
    if x.nunique() < 4:
        raise ValueError(f"{x.name!r} needs at least 4 distinct values to try polynomials on.")
    max_degree = min(require_whole("max_degree", max_degree, 2, 30), x.nunique() - 2)
    curves, errors = _fit_every_degree(x.to_numpy(), y, max_degree)

    figure, (left, right) = panels(2)
    draw_points(left, x, y)
    left.set_ylim(left.get_ylim())
    label_axes(left, x.name, rows.y.name, "The fitted polynomial")
    (curve,) = left.plot(curves.index, curves[1], color=BLUE, animated=True)
    error_curves = ErrorCurves(right, errors, "degree", "mean squared error")

    def update(degree: int) -> Values:
        curve.set_ydata(curves[degree])
        return error_curves.mark(degree)

    slider = whole("degree", 1, max_degree, degree)
    return Explorer(figure, update, note=dropped_note(rows), degree=slider)


def _fit_every_degree(x: np.ndarray, y: np.ndarray, top: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the curves and their errors. One QR serves all: each degree adds a column of Q."""
    grid = np.linspace(x.min(), x.max(), 300)
    at_rows, at_grid = (
        chebyshev.chebvander(2 * (t - x.min()) / np.ptp(x) - 1, top) for t in (x, grid)
    )
    q, r = np.linalg.qr(at_rows)
    curves = np.cumsum(np.linalg.solve(r.T, at_grid.T).T * (q.T @ y), axis=1)
    return pd.DataFrame(curves, grid), nested_errors(q, y)
