"""An option that puts each row of a table in a group, such as `cluster=` or `groups=`."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.formula.columns import read_column
from regbook.formula.damage import refuse_two_spellings
from regbook.formula.designs import Design
from regbook.formula.table import Table
from regbook.formula.values import as_factor, joint_codes


def group_codes(rows: Design, given: Any, option: str) -> np.ndarray:
    """Number the groups of the complete rows, from a column's name or a label for each row."""
    labels = Table(rows.data)[given] if isinstance(given, str) else given
    if isinstance(labels, pd.Series) and not labels.index.equals(rows.given):
        if not (labels.index.is_unique and rows.index.isin(labels.index).all()):
            raise ValueError(f"The index of {option} must have the data's labels, each once.")
        labels = labels.reindex(rows.given)
    if np.shape(labels) != rows.given.shape:
        raise ValueError(
            f"{option} must be a column's name, or a label for each of the {len(rows.given):,} "
            "rows of the data."
        )
    column = pd.Series(labels, name=getattr(labels, "name", None) or option)[rows.complete]
    values = read_column(column.astype("category") if column.dtype.kind in "iu" else column)
    factor = as_factor(values)
    refuse_two_spellings(column, factor)
    if (missing := factor.codes < 0).any():
        raise ValueError(
            f"{option} is missing in {missing.sum():,} of the rows, first in row "
            f"{rows.index[missing.argmax()]}. Fill it in, or leave those rows out."
        )
    codes = joint_codes([factor.codes])  # Unused levels go.
    if not codes.any():
        raise ValueError(f"{option} is the same in every row. It needs two or more groups.")
    return codes
