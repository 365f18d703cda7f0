"""The response, as the kind of value that a model needs."""

from typing import Literal

import numpy as np
import pandas as pd

from regbook.common.text import some_of
from regbook.formula.expressions import Expression
from regbook.formula.values import Value, as_factor, as_number, without_unused_levels

ResponseKind = Literal["number", "binary", "classes", "either", "trials"]

MAX_CLASSES = 1000


def code_response(
    response: Expression, value: Value, kind: ResponseKind
) -> tuple[Value, pd.Index | None]:
    """Return the response's values, and its classes if it has any.

    A "binary" response is coded 1 for its second class, as in R. "either" leaves numbers as
    numbers and takes text and logicals as classes. "trials" is "either", or else a `cbind`.
    """
    label = response.label
    if value.ndim != 1:
        raise ValueError(
            f"The response {label!r} must be a single column. Only rb.glm()'s binomial families "
            "take cbind(successes, failures)."
        )
    is_number = isinstance(value, np.ndarray)
    if kind == "number" or (kind in ("either", "trials") and is_number):
        if isinstance(value, pd.Categorical):
            raise ValueError(
                f"The response {label!r} holds classes, such as {value.tolist()[0]!r}, and this "
                'model needs numbers. Use a classifier, such as rb.glm(..., family="binomial").'
            )
        return as_number(value), None
    factor = without_unused_levels(as_factor(value))
    classes = factor.categories
    if len(classes) == 1:
        raise ValueError(
            f"The response {label!r} is {classes.tolist()[0]!r} in every complete row; "
            "a classifier needs rows from at least two classes."
        )
    if kind == "binary":
        if len(classes) > 2 or (is_number and classes.tolist() != [0, 1]):
            shown = some_of(map(repr, classes[:6].tolist()), 5)
            raise ValueError(
                f"The response {label!r} must be 0 and 1, or two classes; it has {shown}. "
                f'Say what counts as 1, as in "{response.text} == {classes.tolist()[-1]!r} ~ ...".'
            )
        return factor.codes.astype(float), classes
    if len(classes) > MAX_CLASSES or (is_number and classes.dtype.kind == "f"):
        raise ValueError(
            f"The response {label!r} has {len(classes):,} distinct values, and looks like a "
            f"measurement or an id. A classifier takes up to {MAX_CLASSES:,} classes, given as "
            "text or whole numbers."
        )
    return factor, classes


def shares_and_trials(label: str, counts: np.ndarray, index: pd.Index) -> tuple[Value, np.ndarray]:
    """Read `cbind(successes, failures)`. A row with no trials counts as missing."""
    if (wrong := (counts < 0).any(axis=1)).any():
        raise ValueError(
            f"{label!r} has a negative count in row {index[wrong.argmax()]}. Give the successes "
            "and the failures, as in cbind(yes, total - yes)."
        )
    trials = counts.sum(axis=1)
    trials[trials == 0] = np.nan
    return counts[:, 0] / trials, trials
