"""The number of neighbours, in the plot of a model against k-NN."""

from collections.abc import Callable

import numpy as np

from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import dropped_note
from regbook.formula.row_order import design_by_value
from regbook.models.assessment.plain_view import means, observed, plain_design
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import as_fit
from regbook.models.neighbours.fast.search import require_feasible
from regbook.models.neighbours.knn import KnnFit, require_count
from regbook.plot._diagnostics import GUIDE, draw_agreement
from regbook.plot._style import BLUE, GREY, RED, draw_points, label_axes

__all__ = ["against_knn"]

_MOST_POINTS = 1500


@styled
def against_knn(fit: Fit, *, k: int | None = None, max_k: int | None = None) -> Explorer:
    """Slide k, and see which of a model's departures from k-NN persist (Section 6.6.3).

    k-NN leaves each row out of its own neighbourhood. Both R² are the squared correlation of the
    response with the fitted values, over all the rows; 1,500 rows at most are drawn. The slider
    starts at `k` (25) and ends at `max_k` (200), where there are rows enough.
    """
    fit = as_fit(fit, Fit)
    y, fitted = observed(fit), means(fit)
    if np.ptp(y) == 0:
        raise ValueError(f"{fit.design.y.name!r} is the same in every row. Nothing can fit it.")
    max_k = min(200, fit.nobs // 2) if max_k is None else max_k
    require_count("max_k", max_k, fit.nobs, others=True)
    require_feasible(fit.nobs, max_k)
    rows = plain_design(fit)
    shown = np.sort(np.random.default_rng(0).permutation(design_by_value(rows))[:_MOST_POINTS])
    estimates, knn_r2 = _every_k(KnnFit(rows, max_k, leave_one_out=True), shown)
    model_r2 = float(_r_squared(_sums(y - y.mean(), fitted[:, None] - y.mean()), y)[0])

    figure, (left, right) = panels(2, width_ratios=[3, 2])
    points = draw_points(left, estimates[:, 0], fitted[shown], color=BLUE, animated=True)
    left.update_datalim([(estimates.min(), fitted.min()), (estimates.max(), fitted.max())])
    draw_agreement(left, fit)
    left.autoscale_view()
    left.set_title("On the dashed line, the two agree")
    right.plot(range(1, max_k + 1), knn_r2, color=RED, label="k-NN")
    right.axhline(model_r2, **(GUIDE | {"color": GREY, "linewidth": 2}), label="model")
    right.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    label_axes(right, "k", "R²")
    (dot,) = right.plot([], [], "o", color="black", animated=True)

    def update(k: int) -> Values:
        points.set_xdata(estimates[:, k - 1])
        dot.set_data([k], [knn_r2[k - 1]])
        return {"R² of k-NN": float(knn_r2[k - 1]), "R² of the model": model_r2}

    slider = whole("k", 1, max_k, min(25, max_k) if k is None else k)
    return Explorer(figure, update, note=dropped_note(fit.design), k=slider)


def _every_k(knn: KnnFit, shown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The estimates at the rows shown, and R² over all the rows, for each k. One search serves."""
    y, centre = knn.estimator.y, knn.estimator.y.mean()
    estimates = np.empty((len(shown), knn.k))

    def record(rows: np.ndarray, up_to: Callable) -> np.ndarray:
        block = up_to(itself=False)
        drawn = np.isin(rows, shown)
        estimates[shown.searchsorted(rows[drawn])] = block[drawn]
        return _sums(y[rows] - centre, block - centre)

    sums = knn.estimator.sum_over_rows(knn.k, record)
    return estimates, _r_squared(sums, y)


def _sums(y: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """What R² needs from a block of rows, each less the mean response."""
    return np.array([fits.sum(axis=0), np.sum(fits**2, axis=0), y @ fits])


def _r_squared(sums: np.ndarray, y: np.ndarray) -> np.ndarray:
    total, squares, products = sums / len(y)
    return products**2 / (y.var() * np.maximum(squares - total**2, 1e-20 * y.var()))
