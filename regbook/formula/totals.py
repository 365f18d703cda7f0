"""Recognising a row of totals, which is not an observation.

Such a row holds a column's largest value. It either calls itself a total, or adds up the other rows
in at least half of the columns in use.
"""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from regbook.formula.values import Value

_TOTAL = re.compile(r"\s*((grand |sub-?)?totals?|sum)\W*", re.IGNORECASE)
_ROUNDING = 1e-3


def refuse_total_row(frame: pd.DataFrame, used: Mapping[str, Value]) -> None:
    """Refuse a table with a row of totals, judging by the `used` columns."""
    if frame.attrs.get("totals") is False:
        return
    numbers = {name: x for name, x in used.items() if isinstance(x, np.ndarray)}
    text = frame.select_dtypes(exclude="number")
    topped: dict[int, list[str]] = {}
    for name, x in numbers.items():
        sizes = abs(x)
        if (largest := np.fmax.reduce(sizes)) > 0:
            topped.setdefault(int((sizes == largest).argmax()), []).append(name)
    for row, names in topped.items():
        columns = [numbers[name] for name in names]
        if _is_labelled(text, row, columns) or _adds_up(row, columns, numbers):
            label = frame.index[row : row + 1].tolist()[0]
            cure = f"data.drop(index=[{label!r}])"
            if not frame.index.is_unique:
                cure = f"data[data[{names[0]!r}] != {float(columns[0][row])!r}]"
            raise ValueError(
                f"Row {label!r} holds the total of {names[0]!r}, and is not an observation. Drop "
                f"it, and any subtotals, with data = {cure}. If it is one, set "
                'data.attrs["totals"] = False.'
            )


def _is_labelled(text: pd.DataFrame, row: int, topped: list[np.ndarray]) -> bool:
    """Tell whether the row is called a total.

    The word does not count if rows with small values have it too, as in a column of kinds of
    surgery, "total" or "partial".
    """
    for labels in (text.index, *(column.array for _, column in text.items())):
        if isinstance(label := labels[row], str) and _TOTAL.fullmatch(label):
            alike = pd.Series(labels).isin([label]).to_numpy()
            return any(np.nanmin(abs(x[alike])) > np.nanmedian(abs(x)) for x in topped)
    return False


def _adds_up(row: int, topped: list[np.ndarray], numbers: Mapping[str, np.ndarray]) -> bool:
    """A few numbers can add up by chance, so it takes ten, or two columns with different shares."""
    shares = [found for x in topped if (found := _shares_of(row, x)) is not None]
    if not shares or 2 * len(shares) < sum(np.isfinite(x[row]) for x in numbers.values()):
        return False
    largest = [abs(parts).max() for parts in shares]
    return bool(min(largest) <= 0.1 or np.ptp(largest) > 10 * _ROUNDING)


@np.errstate(all="ignore")
def _shares_of(row: int, x: np.ndarray) -> np.ndarray | None:
    """The other rows as shares of this one, if it is the sum of those above, below or around it.

    Beside subtotals, a grand total is half of the sum around it.
    """
    shares = x / x[row]
    shares[row] = 0
    shares[np.isnan(shares)] = 0
    for parts in (shares, shares[:row], shares[row:], shares / 2):
        if abs(parts.sum() - 1) <= _ROUNDING and np.count_nonzero(parts) >= 3:
            return parts
    return None
