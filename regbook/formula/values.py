"""The three kinds of value in a formula, as in R: numbers, logicals and factors.

Numbers are float64 arrays with NaN for missing, logicals are pandas' BooleanArray, and factors
are Categoricals.
"""

from typing import Any

import numpy as np
import pandas as pd

from regbook.common.text import some_of

Value = Any


def as_number(value: Value) -> Value:
    """Return a value as numbers; true counts 1."""
    if isinstance(value, pd.Categorical | str):
        raise TypeError(
            "it does arithmetic on text or a category. Convert the column to numbers, or compare "
            "it with a level, as in g == 'a'"
        )
    if isinstance(value, pd.arrays.BooleanArray):
        return value.to_numpy(float, na_value=np.nan)
    return value


def as_logical(value: Value, missing: Value = False) -> pd.arrays.BooleanArray:
    """Return a value as logicals, unknown where it is missing or `missing` is true."""
    numbers = np.atleast_1d(as_number(value))
    return pd.arrays.BooleanArray(numbers != 0, np.isnan(numbers) | missing)


def as_factor(value: Value) -> pd.Categorical:
    """Return a value as a factor, with its levels in R's order."""
    if isinstance(value, pd.Categorical):
        return value
    if isinstance(value, pd.arrays.BooleanArray):
        return pd.Categorical.from_codes(value.to_numpy(np.int8, na_value=-1), [False, True])
    codes, levels = pd.factorize(value, sort=True)
    if (abs(levels) >= 2**53).any():
        raise ValueError(
            "Numbers of 16 digits or more cannot be told apart as levels. Convert the column with "
            '.astype("category").'
        )
    return pd.Categorical.from_codes(codes, [int(v) if v.is_integer() else v for v in levels])


def is_missing(value: Value) -> np.ndarray:
    """Mark the rows at which a value, which may have several columns, is missing."""
    missing = np.asarray(pd.isna(value))
    return np.asarray(missing.any(axis=1)) if missing.ndim == 2 else missing


def without_unused_levels(factor: pd.Categorical) -> pd.Categorical:
    """Drop the levels that no row has. The factor has no missing values."""
    used = np.bincount(factor.codes, minlength=len(factor.categories)) > 0
    return factor if used.all() else factor.set_categories(factor.categories[used])


def joint_codes(codes: list[np.ndarray], rows: int = 0) -> np.ndarray:
    """Number the combinations of some codes that occur, from 0 and in sorted order."""
    rows = rows or len(codes[0])
    joint, count = np.zeros(rows, np.intp), 1
    for part in codes:
        joint *= (levels := int(part.max()) + 1)
        joint += part
        if (count := count * levels) > rows:
            joint, found = pd.factorize(joint, sort=True)
            count = len(found)
    occurs = np.bincount(joint) > 0
    return joint if occurs.all() else (np.cumsum(occurs) - 1)[joint]


def an_example_of_each(groups: np.ndarray) -> np.ndarray:
    """Return the position of one row of each group, given codes from 0."""
    examples = np.empty(groups.max(initial=-1) + 1, np.intp)
    examples[groups] = np.arange(len(groups))
    return examples


def listed(levels: pd.Index) -> str:
    """Write the first few levels, for a message."""
    return some_of(map(repr, levels[:21].tolist()), 20)
