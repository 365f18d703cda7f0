"""The local mean against the local line."""

import numpy as np
import pandas as pd

from regbook.common.arguments import require_whole
from regbook.explore._sampling import at_most
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import design
from regbook.formula.row_order import design_by_value
from regbook.models.neighbours.fast.running_lines import curves_and_errors
from regbook.models.neighbours.knn import KnnFit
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
    curves, by_k = curves_and_errors(fit.estimator, max_k, grid)
    errors = pd.DataFrame(by_k, range(1, max_k + 1), list(_COLOURS)).loc[_LEAST_K:]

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
