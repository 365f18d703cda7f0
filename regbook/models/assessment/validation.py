"""Judging a model on rows that it was not fitted to."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.common.arguments import require_share, require_whole
from regbook.formula.gaps import rows_note
from regbook.formula.table import as_frame
from regbook.models.assessment.any_model import AnyModel
from regbook.models.assessment.folds import Folds, deal, method_name, shuffled
from regbook.models.assessment.held_out import held_out_predictions
from regbook.models.assessment.scores import Validation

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
    anything = AnyModel(model, formula, data, options)
    parts = _two_parts(anything.whole.data, train, seed)
    if not all(anything.whole.complete[part].any() for part in parts):
        raise ValueError("One part of the split has no complete row. Change train or seed.")
    return validate(f"Holdout: {formula}", anything, Folds(len(anything.table), [parts]))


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

    Each fold's fit is the one that its training rows would give alone, so `median(x)` and
    `scale(x)` learn nothing from the held-out rows.
    """
    anything = AnyModel(model, formula, data, options, groups)
    dealt = deal(anything.whole, folds, seed, groups)
    return validate(f"{method_name(folds, groups)}: {formula}", anything, dealt)


def validate(title: str, model: AnyModel, folds: Folds) -> Validation:
    """Fit and predict each of some folds of a model's table."""
    whole = model.whole
    table, failure = held_out_predictions(model, folds)
    positions = table.index.to_numpy()
    observed = model.observed.iloc[positions].rename(whole.y.name)
    if table["predicted"].dtype != "category" and whole.classes is not None:
        observed = (observed == whole.classes[1]).astype(float)
    note = f"{len(observed):,} predicted of {rows_note(whole)}"
    if whole.weights is not None:
        note += ". Each row counts once, whatever its weight"
    if unscored := int(whole.complete[folds.held].sum()) - len(observed):
        reason = failure or "they have a level or a pattern that their training rows lacked."
        note += f". {unscored:,} more could not be scored: {reason}"
    predicted, scores, fold = (table[name].set_axis(observed.index).rename(None) for name in table)
    return Validation(title, observed, predicted, scores, fold, note, unscored, positions)
