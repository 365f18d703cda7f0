"""Orders of a table's rows that do not depend on the order in which they stand."""

import numpy as np
import pandas as pd

from regbook.formula.designs import Design


def by_label(index: pd.Index) -> np.ndarray:
    """The positions of the rows in order of their labels. Equal labels stay as they stand."""
    if index.is_monotonic_increasing:
        return np.arange(len(index))
    return pd.factorize(index.to_flat_index(), sort=True)[0].argsort(kind="stable")


def label_ranks(index: pd.Index) -> np.ndarray:
    """Each row's place in `by_label`."""
    return by_label(index).argsort()


def by_value(columns: pd.DataFrame) -> np.ndarray:
    """The positions of the rows sorted by the columns, in order of name, and then by label."""
    ordered = columns.iloc[:, columns.columns.astype(str).argsort(kind="stable")]
    return np.lexsort([label_ranks(columns.index), *ordered.to_numpy(float).T[::-1]])


def design_by_value(rows: Design) -> np.ndarray:
    """Apply `by_value` to a design's columns and its response."""
    return by_value(rows.predictors.assign(**{"~": rows.numbers}))
