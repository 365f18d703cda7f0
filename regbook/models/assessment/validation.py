"""Judging a model on rows that it was not fitted to."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from regbook.arguments import require_share, require_whole
from regbook.formula import Design
from regbook.formula.table import as_frame
from regbook.models.assessment.any_formula import leaving_out, model_and_options, whole_design
from regbook.models.assessment.folds import Folds, among_complete, deal, method_name, shuffled
from regbook.models.assessment.held_out import held_out_predictions
from regbook.models.assessment.scores import Validation
from regbook.models.base.fit import rows_note

__all__ = ["cross_validate", "holdout", "split"]


def _training_size(count: int, train: float) -> int:
    if not isinstance(train, int | np.integer):
        train = round(require_share("train", train) * count)
    return require_whole("The number of training rows", train, 1, count - 1)


def split(
    data: pd.DataFrame, train: float = 2 / 3, *, seed: Any = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Split rows at random into a training and a validation set (Section 1.12).

    `train` is a share of the rows, or their number. `seed` is an integer, or `rb.RRandom(9999)`
    for the split that R made after `set.seed(9999)`.
    """
    data = as_frame(data)
    training, validation = _two_parts(data, train, seed)
    return data.iloc[training], data.iloc[validation]


def _two_parts(table: pd.DataFrame, train: float, seed: Any) -> tuple[np.ndarray, np.ndarray]:
    places, permutation = shuffled(table, seed)
    training = places[permutation[: _training_size(len(places), train)]]
    return training, np.setdiff1d(np.arange(len(table)), training)


def holdout(
    model: Any,
    formula: str,
    data: pd.DataFrame,
    *,
    train: float = 2 / 3,
    seed: Any = 0,
    **options: Any,
) -> Validation:
    """Fit `model` to a random part of the rows and predict the rest (Section 1.12).

    `train` and `seed` are as in `split`; other options, such as `k=25`, go to the model. That may
    also be a scikit-learn estimator.

    >>> holdout(rb.lm, "mpg ~ wt", rb.load("mtcars"), train=24).predicted.size
    8
    """

    def parts(rows: Design) -> Folds:
        training, held = (among_complete(rows, part) for part in _two_parts(rows.data, train, seed))
        if not len(training) or not len(held):
            raise ValueError("One part of the split has no complete row. Change train or seed.")
        return [(training, held)]

    return _validate("Holdout", model, formula, data, parts, options)


def cross_validate(
    model: Any,
    formula: str,
    data: pd.DataFrame,
    *,
    folds: Any = 10,
    seed: Any = 0,
    groups: Any = None,
    **options: Any,
) -> Validation:
    """Deal the rows into `folds` parts, and predict each from the others (Section 2.9.6).

    `model` is a function such as `rb.lm`, which gets any other options, or a scikit-learn
    estimator. `folds` may be a splitter, such as `StratifiedKFold` or `TimeSeriesSplit`. `groups`,
    a column's name or a label for each row, keeps each group within one fold; a `.` does not take
    that column in. `seed` is as in `split`.
    """
    parts = partial(deal, folds=folds, seed=seed, groups=groups)
    return _validate(method_name(folds, groups), model, formula, data, parts, options, groups)


def _validate(
    method: str,
    model: Any,
    formula: str,
    data: pd.DataFrame,
    parts: Callable[[Design], Folds],
    options: dict[str, Any],
    groups: Any = None,
) -> Validation:
    model, options = model_and_options(model, options)
    whole = whole_design(leaving_out(formula, groups), data, options)
    return validate(f"{method}: {formula}", model, whole, parts(whole), options)


def validate(
    title: str, model: Callable[..., Any], whole: Design, folds: Folds, options: dict[str, Any]
) -> Validation:
    """Fit and predict each of some folds of a design."""
    table, failure = held_out_predictions(model, whole, folds, options)
    positions = table.index.to_numpy()
    observed = whole.y.iloc[positions]
    if table["predicted"].dtype != "category" and whole.classes is not None:
        observed = (observed == whole.classes[1]).astype(float)
    note = f"{len(observed):,} predicted of {rows_note(len(whole), whole.dropped)}"
    if whole.weights is not None:
        note += "; each counts once, whatever its weight"
    if unscored := sum(len(held) for _, held in folds) - len(observed):
        reason = failure or "they have a level or a pattern that their training rows lacked."
        note += f". {unscored:,} more could not be scored: {reason}"
    predicted, scores, fold = (table[name].set_axis(observed.index).rename(None) for name in table)
    return Validation(title, observed, predicted, scores, fold, note, unscored, positions)
