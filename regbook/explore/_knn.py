"""The number of neighbours."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regbook.common.text import literal, probability_of
from regbook.explore._error_curves import ErrorCurves
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import Design, design
from regbook.formula.gaps import dropped_note
from regbook.formula.rows import already_read
from regbook.formula.table import Table
from regbook.models.neighbours.choose_k import ChoiceOfK
from regbook.models.neighbours.knn import KnnFit, require_count
from regbook.plot._style import PALETTE, draw_points, label_axes

__all__ = ["knn"]


@styled
def knn(
    formula: str, data: pd.DataFrame, *, k: int | None = None, max_k: int | None = None
) -> Explorer:
    """Slide k, and see the fitted curve beside training and leave-one-out error (Section 1.13).

    With several predictors, the curve follows the first numeric one and holds the others at
    typical values. For classes it shows their probabilities, for the seven commonest at most.
    The slider starts at `k` (20) and ends at `max_k` (100), where there are rows enough.
    """
    rows = design(formula, data, response="either")
    max_k = min(100, len(rows) - 1) if max_k is None else max_k
    require_count("max_k", max_k, len(rows), others=True)
    k = min(20, max_k) if k is None else k
    fit = KnnFit(rows, max_k, leave_one_out=True)
    choice = ChoiceOfK(fit)
    x, path = _path_through_data(rows)
    estimates = np.atleast_3d(fit.at_every_k(path))

    figure, (left, right) = panels(2)
    shown = _draw_data(left, rows, x)
    held = ", other predictors held fixed" if path.shape[1] > 1 else ""
    left.set_title(f"The k-NN curve{held}")
    curves = {
        part: left.plot(
            path[x.name], estimates[:, 0, part], color=colour, label=label, animated=True
        )[0]
        for (part, label), colour in zip(shown.items(), PALETTE, strict=False)
    }
    if len(curves) > 1:
        figure.legend(handles=list(curves.values()), loc="outside lower left", ncols=len(curves))
    errors = pd.DataFrame({"training": choice.training_errors, "leave-one-out": choice.errors})
    error_curves = ErrorCurves(right, errors, "k", rows.error_name)

    def update(k: int) -> Values:
        for part, curve in curves.items():
            curve.set_ydata(estimates[:, k - 1, part])
        return error_curves.mark(k)

    unseen = 0 if rows.classes is None else len(rows.classes) - len(PALETTE)
    notes = [dropped_note(rows), f"Rarer classes not drawn: {unseen:,}" if unseen > 0 else ""]
    return Explorer(figure, update, note="; ".join(filter(None, notes)), k=whole("k", 1, max_k, k))


def _path_through_data(rows: Design) -> tuple[pd.Series, pd.DataFrame]:
    """Return the first numeric column, and new rows that run along it with the others fixed."""
    table, factors = Table(rows.data), rows.coding.levels
    names = {name: v not in factors for v in rows.formula.predictors for name in v.columns}
    columns = {n: pd.Series(v[rows.complete], name=n) for n, v in table.read(names).items()}
    x = next(
        (columns[n] for n, smooth in names.items() if smooth and columns[n].dtype == float), None
    )
    if x is None:
        raise ValueError("The curve needs a numeric predictor to run along. Add one.")
    typical = {
        name: column.quantile(interpolation="lower") if column.dtype == float else column.mode()[0]
        for name, column in columns.items()
    }
    return x, already_read(typical | {x.name: np.linspace(x.min(), x.max(), 300)})


def _draw_data(ax: Axes, rows: Design, x: pd.Series) -> dict[int, str]:
    """Draw the rows, and return the label of each part of the estimates that gets a curve."""
    y = rows.y
    if rows.classes is None:
        draw_points(ax, x, y)
        label_axes(ax, x.name, y.name)
        return {0: ""}
    ax.set_ylim(-0.04, 1.04)
    if len(rows.classes) == 2:
        draw_points(ax, x, y.cat.codes)
        label_axes(ax, x.name, probability_of(y.name, rows.classes[1]))
        return {1: ""}
    label_axes(ax, x.name, f"probability of each {y.name}")
    commonest = sorted(np.argsort(-np.bincount(y.cat.codes), kind="stable")[: len(PALETTE)])
    return {code: literal(rows.classes[code]) for code in commonest}
