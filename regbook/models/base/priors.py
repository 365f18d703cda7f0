"""Class probabilities for a population whose class shares differ from the sample's (5.8)."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

Priors: TypeAlias = Mapping | pd.Series | Sequence[float] | np.ndarray


def checked_priors(priors: Priors, classes: Sequence | pd.Index) -> pd.Series:
    """The true share of each class, in the order of `classes`, rescaled to sum to 1.

    A dict or a Series is matched by label, a list by position. Percentages and counts will do.
    """
    classes = pd.Index(classes)
    if isinstance(priors, Mapping | pd.Series):
        given = pd.Series(priors)
        if len(given) != len(classes) or set(given.index) != set(classes):
            raise ValueError(
                f"priors must name each class once: the classes are {classes.tolist()}, "
                f"but priors names {given.index.tolist()}."
            )
        priors = [given.to_dict()[label] for label in classes]
    try:
        shares = np.asarray(priors, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"priors must hold a number for each class, not {priors!r}.") from None
    if shares.shape != (len(classes),):
        raise ValueError(
            f"priors must hold one share for each of the classes {classes.tolist()}, "
            f"not {priors!r}."
        )
    if not (np.isfinite(shares) & (shares > 0)).all():
        raise ValueError(
            f"Every share in priors must be a positive number, not {shares.tolist()}. "
            "To rule a class out, drop its rows from the data."
        )
    return pd.Series(shares / shares.sum(), index=classes, name="prior")


def reweight(
    probabilities: np.ndarray, sample_shares: np.ndarray, priors: np.ndarray
) -> np.ndarray:
    """Bayes' rule: multiply each class's column by true share over sample share, and rescale.

    With two classes this is the book's (5.5).
    """
    weighted = probabilities * (priors / sample_shares)
    return weighted / weighted.sum(axis=-1, keepdims=True)
