"""The cost and the kernel width of a support vector machine."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from sklearn.svm import SVC

from regbook.arguments import require_choice, require_whole
from regbook.explore._canvas import panels, styled
from regbook.explore._controls import stepped
from regbook.explore._engine import Explorer, Values
from regbook.explore._sampling import at_most
from regbook.formula import Design, design
from regbook.formula.row_order import by_label
from regbook.plot._partition import spans_plane
from regbook.plot._regions import Plane
from regbook.plot._style import RED, label_axes
from regbook.progress import progress

__all__ = ["svm"]

_COSTS = (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
_GAMMAS = (0.02, 0.1, 0.5, 2.0, 10.0, 50.0)
_FOLDS = 5


@styled
def svm(
    formula: str, data: pd.DataFrame, *, cost: float = 1, gamma: float = 0.5, max_rows: int = 500
) -> Explorer:
    """Slide the cost and the radial kernel's gamma, and see the SVM's regions (Section 11.2.1).

    The formula has two numeric columns, which are standardised as in e1071's `svm`; the start is
    that function's default. A larger gamma is a narrower kernel. Support vectors are ringed, and
    held-out accuracy is by five-fold cross-validation. Every position is fitted in advance by
    scikit-learn's `SVC`, so of more than `max_rows` rows a random sample is used.
    """
    require_choice("cost", cost, _COSTS)
    require_choice("gamma", gamma, _GAMMAS)
    rows, note = _sample(design(formula, data, response="classes"), max_rows)
    plane, y = Plane(rows), rows.y.cat.codes.to_numpy()
    points, centre, spread = plane.points.to_numpy(), plane.points.mean(), plane.points.std()
    z, grid = (((table - centre) / spread).to_numpy() for table in (plane.points, plane.grid))
    across, up = grid[: plane.cells, 0], grid[:: plane.cells, 1]
    fits, numbers = {}, {}
    for pair in progress(list(product(_COSTS, _GAMMAS)), label="SVMs"):
        fit = fits[pair] = SVC(C=pair[0], gamma=pair[1]).fit(z, y)
        numbers[pair] = {
            "support vectors": len(fit.support_),
            "training accuracy": float(np.mean(fit.predict(z) == y)),
            "held-out accuracy": _held_out_accuracy(z, y, *pair),
        }
    regions = {pair: _classes_on_grid(fit, across, up) for pair, fit in fits.items()}

    figure, (left, right) = panels(2, height=3.8, width_ratios=[4, 3])
    plane.draw_rows(left)
    left.locator_params(nbins=5)
    image = plane.draw_regions(left, regions[cost, gamma], animated=True)
    ring = {"markerfacecolor": "none", "markeredgewidth": 0.5, "markersize": 7, "alpha": 0.55}
    (rings,) = left.plot([], [], "o", color="black", animated=True, **ring)
    frame = _draw_table(right, [here["held-out accuracy"] for here in numbers.values()])

    def update(cost: float, gamma: float) -> Values:
        image.set_data(plane.picture(regions[cost, gamma]))
        rings.set_data(*points[fits[cost, gamma].support_].T)
        frame.set_xy((_GAMMAS.index(gamma) - 0.5, _COSTS.index(cost) - 0.5))
        return numbers[cost, gamma]

    sliders = {"cost": stepped("cost", _COSTS, cost), "gamma": stepped("gamma", _GAMMAS, gamma)}
    return Explorer(figure, update, note=note, **sliders)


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


def _held_out_accuracy(z: np.ndarray, y: np.ndarray, cost: float, gamma: float) -> float:
    fold = np.argsort(np.argsort(y, kind="stable")) % _FOLDS  # Each class is dealt out evenly.
    right = 0
    for held in (fold == number for number in range(_FOLDS)):
        fit = SVC(C=cost, gamma=gamma).fit(z[~held], y[~held])
        right += np.sum(fit.predict(z[held]) == y[held])
    return float(right / len(y))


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


def _draw_table(ax: Axes, accuracies: list[float]) -> Rectangle:
    """Draw the held-out accuracy of every position, and return the frame that marks one."""
    table = np.reshape(accuracies, (len(_COSTS), len(_GAMMAS)))
    ax.imshow(table, "Blues", origin="lower", aspect="auto", alpha=0.5, vmin=table.max() - 0.12)
    for (row, column), accuracy in np.ndenumerate(table):
        ax.text(column, row, f"{accuracy:.2f}", ha="center", va="center", fontsize=9)
    ax.set_xticks(range(len(_GAMMAS)), [f"{gamma:g}" for gamma in _GAMMAS])
    ax.set_yticks(range(len(_COSTS)), [f"{cost:g}" for cost in _COSTS])
    label_axes(ax, "gamma", "cost", "Held-out accuracy")
    frame = Rectangle((0, 0), 1, 1, fill=False, edgecolor=RED, linewidth=2.5, animated=True)
    ax.add_patch(frame).set_clip_on(False)
    return frame
