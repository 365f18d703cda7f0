"""The quantile of a quantile regression."""

import numpy as np
import pandas as pd

from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import stepped
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import design
from regbook.formula.gaps import dropped_note
from regbook.models.regression.linear import LinearFit
from regbook.models.regression.quantile import quantile_path
from regbook.plot._style import BLUE, RED, draw_points, label_axes

__all__ = ["quantile"]


@styled
def quantile(formula: str, data: pd.DataFrame, *, tau: float = 0.5) -> Explorer:
    """Slide τ, and see the line of `rb.quantile_regression` and its slope change (Section 6.10).

    The formula has one numeric predictor. τ runs from 0.02 to 0.98, in steps of 0.02.
    """
    rows = design(formula, data)
    x, y = rows.only_predictor("The quantile explorer"), rows.y.to_numpy()
    mean_fit = LinearFit(rows)
    if not mean_fit.kept.all():
        raise ValueError(f"{x.name!r} is the same in every row, so a line in it has no slope.")
    path = quantile_path(rows, [*np.arange(1, 50) / 50, tau])
    slopes, matrix, ends = path.iloc[:, -1], rows.x.to_numpy(), [x.argmin(), x.argmax()]
    mean_style = {"color": BLUE, "linestyle": "--", "linewidth": 1.5}

    figure, (left, right) = panels(2, width_ratios=[3, 2])
    draw_points(left, x, y)
    heights = matrix[ends] @ path.T.to_numpy()
    left.update_datalim([(x.min(), heights.min()), (x.max(), heights.max())])
    left.plot(x.iloc[ends], mean_fit.fittedvalues.iloc[ends], **mean_style, label="least squares")
    (line,) = left.plot(x.iloc[ends], heights[:, 0], color=RED, label="quantile", animated=True)
    label_axes(left, x.name, rows.y.name)
    figure.legend(loc="outside upper left", ncols=2)
    right.plot(slopes, color=RED)
    right.axhline(mean_fit.params.iloc[-1], **mean_style)
    label_axes(right, "τ", "slope")
    (dot,) = right.plot([], [], "o", color="black", animated=True)

    def update(tau: float) -> Values:
        params = path.loc[tau]
        fitted = matrix @ params.to_numpy()
        line.set_ydata(fitted[ends])
        dot.set_data([tau], [slopes[tau]])
        below = np.mean(y < fitted - 1e-10 * np.ptp(y))
        return {
            "intercept": float(params.iloc[:-1].sum()),
            "slope": float(slopes[tau]),
            "share of rows below the line": float(below),
        }

    slider = stepped("τ", path.index.tolist(), tau)
    return Explorer(figure, update, note=dropped_note(rows), tau=slider)
