"""The cost and the kernel width of a support vector machine."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import combinations, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from sklearn import config_context
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from regbook.common.arguments import require_choice, require_whole
from regbook.common.progress import progress
from regbook.explore._sampling import at_most
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import stepped
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import Design, design
from regbook.formula.row_order import by_label
from regbook.formula.standardising import Standardiser
from regbook.models.assessment.folds import Folds, by_class
from regbook.plot._partition import spans_plane
from regbook.plot._regions import Plane
from regbook.plot._style import GREEN, GREY, RED, label_axes

__all__ = ["svm"]

_COSTS = (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
_GAMMAS = (0.02, 0.1, 0.5, 2.0, 10.0, 50.0)
_FOLDS = 5
_QUICK_ROWS = 1000  # With more, fitting ahead would hold the kernel up for seconds.


@styled
def svm(
    formula: str, data: pd.DataFrame, *, cost: float = 1, gamma: float = 0.5, max_rows: int = 500
) -> Explorer:
    """Slide the cost and the radial kernel's gamma, and see the SVM's regions (Section 11.2.1).

    The formula has two numeric columns, which are standardised as in e1071's `svm`; the start is
    that function's default. A larger gamma is a narrower kernel. Support vectors are ringed, and
    held-out accuracy is by five-fold cross-validation. scikit-learn's `SVC` is slow on many
    rows, so of more than `max_rows` rows a random sample is used.
    """
    require_choice("cost", cost, _COSTS)
    require_choice("gamma", gamma, _GAMMAS)
    rows, note = _sample(design(formula, data, response="classes"), max_rows)
    plane, y = Plane(rows), rows.numbers
    points = plane.points.to_numpy()
    standardise = Standardiser(points)
    z, grid = standardise(points), standardise(plane.grid.to_numpy())
    across, up = grid[: plane.cells, 0], grid[:: plane.cells, 1]
    folds = by_class(rows, np.arange(len(rows)), _FOLDS)

    @cache
    def at_cost(cost: float) -> tuple[list[SVC], np.ndarray]:
        with ThreadPoolExecutor() as pool:
            fitting = pool.map(partial(_scored, z, y, folds, cost), _GAMMAS)
            found = list(progress(fitting, label="SVMs", total=len(_GAMMAS)))
        return [fit for fit, _ in found], np.array([accuracies for _, accuracies in found])

    figure, (left, right) = panels(2, height=3.8, width_ratios=[4, 3])
    plane.draw_rows(left)
    left.locator_params(nbins=5)
    image = plane.draw_regions(left, np.zeros(len(grid), int), animated=True)
    ring = {"markerfacecolor": "none", "markeredgewidth": 0.5, "markersize": 7, "alpha": 0.55}
    (rings,) = left.plot([], [], "o", color="black", animated=True, **ring)
    *curves, dots = _draw_accuracies(right, np.bincount(y).max() / len(y))

    def update(cost: float, gamma: float) -> Values:
        (fits, accuracies), place = at_cost(cost), _GAMMAS.index(gamma)
        image.set_data(plane.picture(_classes_on_grid(fits[place], across, up)))
        rings.set_data(*points[fits[place].support_].T)
        for curve, heights in zip(curves, accuracies.T, strict=True):
            curve.set_data(_GAMMAS, heights)
        dots.set_data([gamma, gamma], accuracies[place])
        return {
            "support vectors": len(fits[place].support_),
            "training accuracy": float(accuracies[place, 0]),
            "held-out accuracy": float(accuracies[place, 1]),
        }

    sliders = {"cost": stepped("cost", _COSTS, cost), "gamma": stepped("gamma", _GAMMAS, gamma)}
    unasked = _COSTS if len(rows) <= _QUICK_ROWS else ()
    return Explorer(figure, update, note=note, **sliders).prepare_ahead(at_cost, product(unasked))


def _sample(rows: Design, most: int) -> tuple[Design, str]:
    """Shuffle the rows and keep at most `most`, with a note that says what was left out."""
    kept, note = at_most(rows, require_whole("max_rows", most, 20, 5000), by_label(rows.index))
    kept = kept.take(np.random.default_rng(0).permutation(len(kept)))
    if not spans_plane(kept):
        raise ValueError(
            'The SVM is drawn over two numeric columns that vary, as in "y ~ a + b"; '
            f"got {rows.formula.text!r}."
        )
    if (kept.y.value_counts() >= _FOLDS).sum() < 2:
        raise ValueError(
            f"Of the {len(kept):,} rows used, two classes of {rows.y.name!r} need {_FOLDS} each. "
            "Give more rows of the rarer classes, or raise max_rows."
        )
    return kept, note


def _scored(z: np.ndarray, y: np.ndarray, folds: Folds, cost: float, gamma: float) -> tuple:
    """Return the fit, with its training and held-out accuracies."""
    with config_context(skip_parameter_validation=True, assume_finite=True):
        model = SVC(C=cost, gamma=gamma)
        guesses = cross_val_predict(model, z, y, cv=folds)
        return model.fit(z, y), [np.mean(model.predict(z) == y), np.mean(guesses == y)]


def _classes_on_grid(fit: SVC, across: np.ndarray, up: np.ndarray) -> np.ndarray:
    """What `fit.predict` gives on a grid, but faster: the kernel is a product over the axes."""
    wide, tall = (
        np.exp(-fit.gamma * np.subtract.outer(axis, centres) ** 2)
        for axis, centres in zip((across, up), fit.support_vectors_.T, strict=True)
    )
    count = len(fit.classes_)
    owner = np.repeat(np.arange(count), fit.n_support_)
    votes = np.zeros((count, len(up), len(across)), np.int16)
    for (i, j), intercept in zip(combinations(range(count), 2), fit.intercept_, strict=True):
        used = (owner == i) | (owner == j)
        weights = np.where(owner == i, fit.dual_coef_[j - 1], fit.dual_coef_[i])[used]
        positive = (tall[:, used] * weights) @ wide[:, used].T + intercept > 0
        first_wins = positive != (count == 2)  # scikit-learn reverses the sign for two classes.
        votes[i] += first_wins
        votes[j] += ~first_wins
    return fit.classes_[votes.argmax(axis=0)].ravel()


def _draw_accuracies(ax: Axes, commonest: float) -> list[Line2D]:
    """Return empty curves of training and held-out accuracy, and the dots that mark a gamma."""
    lines = [
        *ax.plot([], [], "--", color=GREEN, label="training", animated=True),
        *ax.plot([], [], color=RED, label="held-out", animated=True),
        *ax.plot([], [], "o", color="black", animated=True),
    ]
    ax.axhline(commonest, color=GREY, linestyle=":", linewidth=1)
    ax.text(_GAMMAS[0], commonest - 0.01, "always the commonest class", va="top", color=GREY)
    ax.set(xscale="log", xlim=(_GAMMAS[0] / 1.3, _GAMMAS[-1] * 1.3), ylim=(commonest - 0.1, 1.02))
    ax.set_xticks(_GAMMAS, [f"{gamma:g}" for gamma in _GAMMAS])
    ax.minorticks_off()
    label_axes(ax, "gamma", "accuracy at this cost")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return lines
