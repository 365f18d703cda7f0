"""Five classifiers, by the regions that they give to each class."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from regbook.common.arguments import require_choice, require_whole
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import choice, whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import Design, Rows, design
from regbook.formula.gaps import dropped_note
from regbook.formula.row_order import design_by_value
from regbook.models.assessment.folds import Folds, by_class, each_fold
from regbook.models.base.classifier import winners
from regbook.models.base.fit import Fit
from regbook.models.classification.all_vs_all import AllVsAllFit
from regbook.models.classification.estimator import as_model
from regbook.models.classification.lda import DiscriminantFit
from regbook.models.classification.multinomial import MultinomialFit
from regbook.models.classification.one_vs_all import OneVsAllFit
from regbook.models.neighbours.knn import KnnFit
from regbook.plot._regions import Plane
from regbook.plot._style import GREY, label_axes

__all__ = ["class_regions"]

_KNN = "k-NN"
_LINEAR = {
    "one vs all": OneVsAllFit,
    "all vs all": AllVsAllFit,
    "LDA": DiscriminantFit,
    "multinomial": MultinomialFit,
}
_FOLDS = 5


@styled
def class_regions(
    formula: str, data: pd.DataFrame, *, method: Any = _KNN, k: int = 1, max_k: int = 100
) -> Explorer:
    """Choose a classifier and slide k, and see which class each point would get (Chapter 5).

    The formula uses two numeric columns. `method` is "k-NN", "one vs all", "all vs all", "LDA" or
    "multinomial"; or a scikit-learn classifier or `rb.tree`, which then joins those five.
    Held-out accuracy is by five-fold cross-validation, with the same folds for all.
    """
    rows, others = design(formula, data, response="classes"), dict[str, Any](_LINEAR)
    if not isinstance(method, str):
        own = method if isinstance(method, Fit) else as_model(method)(formula, data)
        if own.design.y.dtype != "category":
            raise ValueError(f"method must be a classifier that predicts classes; got {own.title}.")
        method, others[own.title] = own.title, own.refit
    require_choice("method", method, [_KNN, *others])
    plane = Plane(rows)
    folds = _deal(rows)
    max_k = min(require_whole("max_k", max_k, 2, 500), *(len(train) for train, _ in folds))
    require_whole("k", k, 1, max_k)

    regions, fitted = _guesses(rows, [rows.encode(plane.grid), rows], max_k, others)
    training = (fitted == rows.numbers[:, None]).mean()
    held_out = _cross_validated(rows, folds, max_k, others)

    figure, (left, right) = panels(2, height=3.8, width_ratios=[3, 2])
    plane.draw_rows(left)
    image = plane.draw_regions(left, regions[_KNN, k].to_numpy(), animated=True)
    _draw_accuracies(right, held_out)
    (marker,) = right.plot([], [], "o", color="black", clip_on=False, animated=True)
    level = right.axhline(held_out.iloc[0], color="black", linewidth=1.5, animated=True)

    def update(method: str, k: int) -> Values:
        chosen = (method, k if method == _KNN else 0)
        image.set_data(plane.picture(regions[chosen].to_numpy()))
        marker.set_data([k], [held_out[_KNN, k]])
        level.set_ydata([held_out[chosen]] * 2)
        return {
            "training accuracy": float(training[chosen]),
            "held-out accuracy": float(held_out[chosen]),
            "best k": int(held_out[_KNN].idxmax()),
        }

    return Explorer(
        figure,
        update,
        note=dropped_note(rows),
        method=choice("method", [_KNN, *others], method),
        k=whole("k", 1, max_k, k),
    )


def _deal(rows: Design) -> Folds:
    counts = rows.y.value_counts()
    if counts.min() < 2:
        raise ValueError(
            f"The class {counts.index.tolist()[-1]!r} has one row, which is too few to "
            "cross-validate. Drop the class, or merge it with another."
        )
    return by_class(rows, np.random.default_rng(0).permutation(design_by_value(rows)), _FOLDS)


def _guesses(
    training: Design, targets: list[Rows], max_k: int, others: dict[str, Any]
) -> list[pd.DataFrame]:
    """For each set of targets, the class numbers predicted: a column for each method and k."""
    knn = KnnFit(training, max_k)
    fits = [model(training) for model in others.values()]
    columns = [(_KNN, k) for k in range(1, max_k + 1)] + [(name, 0) for name in others]

    def table(rows: Rows) -> pd.DataFrame:
        queries = None if rows is training else knn.as_points(rows)
        votes = knn.estimator.up_to(max_k, queries, lambda shares: winners(shares).astype(np.int16))
        codes = np.column_stack([votes, *(fit.classify(rows).cat.codes for fit in fits)])
        return pd.DataFrame(codes, columns=pd.MultiIndex.from_tuples(columns))

    return [table(rows) for rows in targets]


def _cross_validated(rows: Design, folds: Folds, max_k: int, others: dict[str, Any]) -> pd.Series:
    def count_right(training: Design, held: Design) -> pd.Series:
        (guesses,) = _guesses(training, [held], max_k, others)
        return (guesses == held.numbers[:, None]).sum()

    right = each_fold(rows, folds, count_right)
    return pd.DataFrame(right).sum().sort_index() / len(rows)


def _draw_accuracies(ax: Axes, held_out: pd.Series) -> None:
    ax.plot(held_out[_KNN], color=GREY, linewidth=1.5, label=_KNN)
    ax.plot([], [], color="black", linewidth=1.5, label="as drawn")
    pad = 0.08 * np.ptp(held_out.to_numpy()) or 0.01
    ax.set_ylim(held_out.min() - pad, held_out.max() + pad)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    label_axes(ax, "k", "held-out accuracy")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 0.99), ncols=2, borderaxespad=0)
