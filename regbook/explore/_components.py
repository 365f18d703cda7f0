"""Regression on the first few principal components."""

import numpy as np
import pandas as pd

from regbook.common.text import literal
from regbook.explore._error_curves import ErrorCurves
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import design
from regbook.formula.gaps import dropped_note
from regbook.models.base.least_squares import COLLINEAR
from regbook.models.selection.errors_by_size import nested_errors
from regbook.models.selection.pca import pca
from regbook.plot._style import BLUE, GREY, label_axes

__all__ = ["components"]

_MOST_NAMED = 20


@styled
def components(
    formula: str, data: pd.DataFrame, *, components: int = 1, scale: bool = True
) -> Explorer:
    """Slide the number of principal components that a linear model uses (Section 9.9.3.2).

    The slopes are turned back into those of the original predictors, per standard deviation. The
    leave-one-out error refits the regression but not the components, which never see the response.
    """
    rows = design(formula, data)
    x, y = rows.predictors, rows.y.to_numpy()
    if not rows.formula.intercept or x.shape[1] < 2 or np.ptp(y) == 0:
        raise ValueError(
            "This needs a response that varies, an intercept and two or more predictors, as in "
            f'"y ~ a + b"; got {formula!r}.'
        )
    found = pca(x, scale)
    top = min(int(np.sum(found.sdev > COLLINEAR * found.sdev.iloc[0])), len(y) - 2)
    if top < 2:
        raise ValueError("These rows give under two usable components. Add rows or predictors.")
    lengths = found.sdev.to_numpy()[:top] * np.sqrt(len(y) - 1)
    basis = found.scores.to_numpy()[:, :top] / lengths
    errors = nested_errors(np.column_stack([np.full(len(y), len(y) ** -0.5), basis]), y)
    per_component = found.loadings.to_numpy()[:, :top] * ((y - y.mean()) @ basis / lengths)
    slopes = per_component.cumsum(axis=1).T * (x.std() / found.units).to_numpy()
    shares, explained = found.cumulative_share.to_numpy(), 1 - errors.training.to_numpy() / y.var()

    figure, (left, right) = panels(2)
    places, named = np.arange(1, x.shape[1] + 1), x.shape[1] <= _MOST_NAMED
    size = 6 if named else 3
    left.axvline(0, color="black", linewidth=0.8)
    left.plot(slopes[-1], places, "o", ms=size + 2, mfc="none", color=GREY, label=f"all {top}")
    (dots,) = left.plot(slopes[0], places, "o", ms=size, color=BLUE, label="now", animated=True)
    left.update_datalim([(slopes.min(), 1), (slopes.max(), 1)])
    left.set_ylim(len(places) + 0.6, 0.4)
    if named:
        left.set_yticks(places, [literal(name[:24]) for name in x.columns], size=9.5)
    label_axes(left, "slope per standard deviation", "" if named else "predictor")
    left.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    error_curves = ErrorCurves(right, errors, "number of components", "mean squared error")

    def update(components: int) -> Values:
        last = components - 1
        dots.set_xdata(slopes[last])
        fit = {"share of the predictors' variance": shares[last], "R²": explained[last]}
        return fit | dict(error_curves.mark(components))

    slider = whole("components", 1, top, components)
    return Explorer(figure, update, note=dropped_note(rows), components=slider)
