"""Reading one column of any dtype as numbers, logicals or a factor."""

import numpy as np
import pandas as pd
from pandas.api import types

from regbook.formula.values import Value

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DAY = pd.Timedelta(days=1)


def is_date(column: pd.Series) -> bool:
    """Tell whether a column holds dates or times of day with their dates."""
    return column.dtype.kind == "M" or types.infer_dtype(column) in ("date", "datetime")


def read_column(column: pd.Series) -> Value:
    """Read a column. A date counts the days since 1970, as in R; blank text is missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    content = types.infer_dtype(column)
    if content == "boolean":
        return pd.array(column, dtype="boolean")
    if content in _NUMBERS or column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    if is_date(column):
        elapsed = pd.to_datetime(column.astype(object), utc=True) - pd.Timestamp(0, tz="UTC")
        return (elapsed / _DAY).to_numpy(float, na_value=np.nan)
    if column.dtype.kind == "m":
        return (column / _DAY).to_numpy(float, na_value=np.nan)
    if column.isna().all():
        return np.full(len(column), np.nan)
    return _text_factor(column if content == "string" else column.map(str, na_action="ignore"))


def _text_factor(column: pd.Series) -> pd.Categorical:
    codes, found = pd.factorize(column)
    levels = sorted(filter(str.strip, found), key=lambda text: (text.casefold(), text.swapcase()))
    return pd.Categorical.from_codes(codes, found).set_categories(levels)
