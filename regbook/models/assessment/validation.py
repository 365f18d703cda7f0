"""Judging a model on rows that it was not fitted to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from regbook.arguments import require_share, require_whole
from regbook.formula import Design
from regbook.formula.table import as_frame
from regbook.models.assessment.any_formula import whole_design
from regbook.models.assessment.folds import Folds, among_complete, deal, shuffled
from regbook.models.assessment.held_out import held_out_predictions
from regbook.models.base.fit import Fit, rows_note
from regbook.models.base.summary import Summarised, Summary

__all__ = ["cross_validate", "holdout", "split"]


def _training_size(count: int, train: float) -> int:
    size = (
        train
        if isinstance(train, int | np.integer)
        else round(require_share("train", train) * count)
    )
    return require_whole("The number of training rows", size, 1, count - 1)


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


@dataclass(frozen=True, repr=False)
class Validation(Summarised):
    """The `observed` response of held-out rows, and what was `predicted` without them.

    `unscored` counts the held-out rows that could not be predicted, such as a level's only row.
    """

    title: str
    observed: pd.Series
    predicted: pd.Series
    note: str
    unscored: int = 0

    @property
    def mae(self) -> float:
        """The mean absolute prediction error."""
        return float(np.mean(abs(self._errors())))

    @property
    def mse(self) -> float:
        """The mean squared prediction error."""
        return float(np.mean(self._errors() ** 2))

    @property
    def accuracy(self) -> float:
        """The share classified rightly. For a 0/1 response, a prediction above 0.5 guesses 1."""
        if self._has_classes:
            return float(np.mean(self.observed.to_numpy() == self.predicted.to_numpy()))
        if not self._is_binary:
            raise ValueError("Accuracy needs classes or a 0/1 response. Use mae or mse.")
        return float(np.mean(self.observed.to_numpy() == (self.predicted.to_numpy() > 0.5)))

    @property
    def _has_classes(self) -> bool:
        return self.predicted.dtype == "category"

    @property
    def _is_binary(self) -> bool:
        return bool(self.observed.isin([0, 1]).all())

    def _errors(self) -> np.ndarray:
        if self._has_classes:
            raise ValueError("The response holds classes, which have no distances. Use accuracy.")
        return self.observed.to_numpy() - self.predicted.to_numpy()

    def summary(self) -> Summary:
        """Give the error measures that suit the response."""
        scores = []
        if not self._has_classes:
            scores += [f"Mean absolute error {self.mae:.4g}, mean squared error {self.mse:.4g}"]
        if self._has_classes or self._is_binary:
            scores += [f"Accuracy {self.accuracy:.4f}"]
        return Summary(self.title, None, [*scores, self.note])


def holdout(
    model: Callable[..., Fit],
    formula: str,
    data: pd.DataFrame,
    *,
    train: float = 2 / 3,
    seed: Any = 0,
    **options: Any,
) -> Validation:
    """Fit `model` to a random part of the rows and predict the rest (Section 1.12).

    `train` and `seed` are as in `split`; other options, such as `k=25`, go to the model.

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
    model: Callable[..., Fit],
    formula: str,
    data: pd.DataFrame,
    *,
    folds: int = 10,
    seed: Any = 0,
    **options: Any,
) -> Validation:
    """Deal the rows into `folds` parts, and predict each from the others (Section 2.9.6).

    `seed` is as in `split`; other options go to the model.
    """
    parts = partial(deal, folds=folds, seed=seed)
    return _validate(f"{folds}-fold cross-validation", model, formula, data, parts, options)


def _validate(
    method: str,
    model: Callable[..., Fit],
    formula: str,
    data: pd.DataFrame,
    parts: Callable[[Design], Folds],
    options: dict[str, Any],
) -> Validation:
    if not callable(model):
        raise TypeError("The model comes first, as in (rb.lm, formula, data).")
    whole = whole_design(formula, data, options)
    folds = parts(whole)
    predicted, failure = held_out_predictions(model, whole, folds, options)
    observed = whole.y.iloc[predicted.index]
    if predicted.dtype != "category" and whole.classes is not None:
        observed = (observed == whole.classes[1]).astype(float)
    note = f"{len(observed):,} predicted of {rows_note(len(whole), whole.dropped)}"
    if whole.weights is not None:
        note += "; each counts once, whatever its weight"
    if unscored := sum(len(held) for _, held in folds) - len(observed):
        reason = failure or "they have a level or a pattern that their training rows lacked."
        note += f". {unscored:,} more could not be scored: {reason}"
    predicted = predicted.set_axis(observed.index)
    return Validation(f"{method}: {formula}", observed, predicted, note, unscored)
