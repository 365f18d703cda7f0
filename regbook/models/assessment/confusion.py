"""The table of actual against predicted classes."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.formula.limits import require_memory
from regbook.formula.values import as_factor

__all__ = ["confusion"]


def confusion(actual: Any, predicted: Any) -> pd.DataFrame:
    """Count each pair of actual and predicted class: R's `table(actual, predicted)` (5.9.3).

    The table is square, so its diagonal holds the right guesses. True and false count as 1 and 0
    beside numbers. Two Series must have the same index, and nothing may be missing.

    >>> pima = rb.load("pima")
    >>> confusion(pima.Diab, rb.glm("Diab ~ .", pima).fittedvalues > 0.5).to_numpy().tolist()
    [[445, 55], [112, 156]]
    """
    truth, guess = _paired(actual, predicted)
    factors = [as_factor(pd.Categorical(side)) for side in (truth, guess)]
    known, guessed = (factor.categories.tolist() for factor in factors)
    classes = list(dict.fromkeys(known + guessed))
    if any(isinstance(label, float) and label % 1 for label in classes[len(known) :]):
        raise ValueError("predicted must hold classes. From probabilities p, give p > 0.5.")
    if len(classes) == len(known) + len(guessed) > 2:
        raise ValueError(
            f"actual holds {known[:3]} and predicted {guessed[:3]}: they have no class in common. "
            "Give both in the same labels."
        )
    if any(isinstance(label, bool) for label in known + guessed) and not {*classes} <= {0, 1}:
        raise ValueError(
            f"actual holds {known[:3]} and predicted {guessed[:3]}. True and false stand only for "
            "1 and 0. Give both in the same labels, as in actual == 2."
        )
    require_memory(8 * len(classes) ** 2, "This table", "Give classes, not measurements.")
    if not any(isinstance(label, str) for label in classes):
        classes.sort()
    places = {label: place for place, label in enumerate(classes)}
    rows, columns = (np.array([places[c] for c in f.categories.tolist()])[f.codes] for f in factors)
    counts = np.bincount(rows * len(classes) + columns, minlength=len(classes) ** 2)
    return labelled_counts(counts.reshape(len(classes), -1), classes)


def labelled_counts(counts: np.ndarray, classes: Any) -> pd.DataFrame:
    """Name the axes of a confusion table."""
    return pd.DataFrame(
        counts, pd.Index(classes, name="actual"), pd.Index(classes, name="predicted")
    )


def _paired(actual: Any, predicted: Any) -> tuple[pd.Series, pd.Series]:
    if np.ndim(actual) != 1 or np.shape(actual) != np.shape(predicted) or not len(actual):
        raise ValueError(
            "Give one actual and one predicted class for each row; got the shapes "
            f"{np.shape(actual)} and {np.shape(predicted)}. If the fit left rows out, take the "
            "actual classes at fit.fittedvalues.index."
        )
    truth, guess = pd.Series(actual), pd.Series(predicted)
    labelled = isinstance(actual, pd.Series) and isinstance(predicted, pd.Series)
    if labelled and not truth.index.equals(guess.index):
        raise ValueError(
            "actual and predicted have different indexes. Give the same rows in order."
        )
    if missing := np.sum(truth.isna().to_numpy() | guess.isna().to_numpy()):
        raise ValueError(f"{missing:,} of the rows have a missing class. Leave those rows out.")
    return truth, guess
