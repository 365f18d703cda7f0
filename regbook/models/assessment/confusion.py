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
    beside numbers. Two Series must have their labels in the same order.
    Rows that lack either class are left out, and counted in the corner of the table and in its
    `attrs["dropped"]`.

    >>> pima = rb.load("pima")
    >>> confusion(pima.Diab, rb.glm("Diab ~ .", pima).fittedvalues > 0.5).to_numpy().tolist()
    [[445, 55], [112, 156]]
    """
    truth, guess = _paired(actual, predicted)
    known = truth.notna().to_numpy() & guess.notna().to_numpy()
    if not known.any():
        raise ValueError("Every row has a missing class. Check the predictors for missing values.")
    table = _counted(truth[known].infer_objects(), guess[known].infer_objects())
    table.attrs["dropped"] = dropped = int(np.sum(~known))
    return table.rename_axis(index=f"actual ({dropped:,} missing)") if dropped else table


def _counted(truth: pd.Series, guess: pd.Series) -> pd.DataFrame:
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
    if _lacks_some_rows(predicted, actual):
        predicted = predicted.reindex(actual.index)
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
    return truth, guess


def _lacks_some_rows(predicted: Any, actual: Any) -> bool:
    """A fit has no class for the rows that it left out. Labels 0, 1, 2 ... may be mere places."""
    if not (isinstance(actual, pd.Series) and isinstance(predicted, pd.Series)):
        return False
    some, every = predicted.index, actual.index
    is_labelled = every.is_unique and not some.equals(pd.RangeIndex(len(some)))
    return is_labelled and every[every.isin(some)].equals(some)
