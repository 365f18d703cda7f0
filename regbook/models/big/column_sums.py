"""Enough of a table's numbers to tell, once all its parts are read, if some row is their total."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from regbook.formula.table import Table
from regbook.formula.totals import refuse_total_row
from regbook.formula.values import Value

_FILLERS = 1000


class ColumnSums(NamedTuple):
    """Each numeric column's sum, and the `tops`: the rows that hold its two largest values."""

    sums: pd.Series
    tops: pd.DataFrame


def column_sums(columns: Mapping[str, Value], index: pd.Index) -> ColumnSums:
    """Summarise one part."""
    numbers = {name: x for name, x in columns.items() if isinstance(x, np.ndarray)}
    sums, rows = pd.Series(0.0, list(numbers)), set()
    for name, values in numbers.items():
        known = np.nan_to_num(values) if np.isnan(values.sum()) else values
        sums[name], sizes = known.sum(), abs(known)
        for _ in range(2):
            rows.add(row := sizes.argmax())
            sizes[row] = -1
    chosen = sorted(rows)
    return ColumnSums(sums, pd.DataFrame({n: x[chosen] for n, x in columns.items()}, index[chosen]))


def pooled(one: ColumnSums, other: ColumnSums) -> ColumnSums:
    """Summarise two parts together."""
    both = pd.concat([one.tops, other.tops])
    tops = column_sums(Table(both).read(both.columns), both.index).tops
    return ColumnSums(one.sums.add(other.sums, fill_value=0), tops)


def refuse_total_among(whole: ColumnSums) -> None:
    """Run the usual check, with many equal rows standing for all but the `tops`."""
    rest = (whole.sums - whole.tops.select_dtypes("number").sum()).dropna()
    fillers = (rest / _FILLERS).to_frame().T.iloc[[0] * _FILLERS]
    table = Table(pd.concat([whole.tops, fillers.set_axis(range(-_FILLERS, 0))]))
    refuse_total_row(table.frame, table.read(table.names))
