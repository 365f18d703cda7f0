"""Finding columns in a user's table, and recognising a table that was read wrongly."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from regbook.common.text import some_of
from regbook.formula.columns import is_date, read_column
from regbook.formula.damage import is_id_name
from regbook.formula.tokens import quote
from regbook.formula.values import Value

_SHORT = 20_000  # With fewer rows, fetching a column from pandas costs more than copying it.
_UNNAMED = re.compile(r"Unnamed: \d+")
_NUMBERING = re.compile(
    r"#|n[or]?\.?|num(ber)?|row|obs|case|index|record|subject|patient|participant|respondent"
    r"|sample|day|week|year",
    re.IGNORECASE,
)


def as_frame(data: Any) -> pd.DataFrame:
    """Accept a pandas, polars or Arrow table, a Series, or a dict of values or of lists."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        is_column = isinstance(data.name, str) and data.index.inferred_type != "string"
        return data.to_frame() if is_column else data.to_frame().T.infer_objects()
    if isinstance(data, Mapping):
        return pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    if hasattr(data, "__arrow_c_stream__"):
        return pd.DataFrame.from_arrow(data)
    cure = (
        "Collect it first." if hasattr(data, "collect") else "Read a file with pd.read_csv(path)."
    )
    raise TypeError(
        "The data must be a pandas DataFrame, a polars or Arrow table, or a dict of columns; got "
        f"{type(data).__name__}. {cure}"
    )


class Table:
    """A DataFrame whose columns are looked up by name, with a diagnosis where that fails."""

    def __init__(self, data: Any) -> None:
        self.frame = as_frame(data)
        self.names = [str(name) for name in self.frame.columns.tolist()]
        self.dtypes = dict(zip(self.names, self.frame.dtypes.tolist(), strict=True))
        self._counts = Counter(self.names)
        self._places = {name: place for place, name in enumerate(self.names)}

    def __getitem__(self, name: str) -> pd.Series:
        return self.frame.iloc[:, self._place(name)].rename(name)

    def read(self, names: Iterable[str]) -> dict[str, Value]:
        """Read the named columns, as `read_column` does."""
        places = {name: self._place(name) for name in names}
        together = {}
        if len(self.frame) < _SHORT:
            plain = {n: p for n, p in places.items() if self.dtypes[n] in (np.float64, np.int64)}
            numbers = self.frame.take(list(plain.values()), axis=1).to_numpy(float)
            together = dict(zip(plain, np.ascontiguousarray(numbers.T), strict=True))
        return {n: together[n] if n in together else read_column(self[n]) for n in places}

    def _place(self, name: str) -> int:
        if name not in self._places:
            raise ValueError(f"The data has no column {name!r}. {self._why_absent(name)}")
        if self._counts[name] > 1:
            raise ValueError(f"The data has several columns named {name!r}. Rename or drop some.")
        return self._places[name]

    def is_date(self, name: str) -> bool:
        """Tell whether a column holds dates."""
        return self.dtypes[name].kind in "MO" and is_date(self[name])

    def unit_of_time(self, name: str) -> str | None:
        """Say whether a column holds "dates" or "durations", which are read as days."""
        if self.is_date(name):
            return "dates"
        return "durations" if self.dtypes[name].kind == "m" else None

    def filled_names(self) -> list[str]:
        """Return the names, less the empty columns that trailing separators leave."""
        return [n for n in self.names if not (_UNNAMED.fullmatch(n) and self[n].isna().all())]

    def refuse_misreading(self, used: list[str]) -> None:
        """Refuse a table whose shape shows that `pd.read_csv` did not read what was meant."""
        if self.frame.empty:
            raise ValueError("The data has no rows. Check the file, and any filter applied to it.")
        for name in used:
            if f"{name}.1" in self._places:
                raise ValueError(
                    f"The data has both {name!r} and '{name}.1', which is how pandas reads a "
                    "name that a file repeats. Rename or drop one of them."
                )
        self._refuse_shifted_columns()

    def _why_absent(self, name: str) -> str:
        for other in self.names:
            if other.strip(" \t\ufeff\xa0\"'").casefold() == name.strip().casefold():
                return f"It has {other!r}: write {quote(other)} in the formula, or rename it."
        for separator in ";\t|, ":
            if len(self.names) == 1 and name in re.split(rf"['\" ]*[{separator}]['\" ]*", other):
                return (
                    f"Its only column is {other!r}, so the file has another separator: "
                    f"read it with pd.read_csv(path, sep={separator!r})."
                )
        top = self.frame.head(10).reset_index().astype(str).to_numpy().ravel()
        if name in map(str.strip, map(str, top)):
            return (
                "That name stands among the rows. If it is a level, put it in quotation marks. If "
                "there are lines above the header, skip them with pd.read_csv(path, skiprows=...)."
            )
        close = difflib.get_close_matches(name, self.names, n=1)
        if close:
            return f"Did you mean {quote(close[0])}?"
        shown = some_of(map(quote, self.names), 20)
        return f"Its columns are {shown}. If that is wrong, check read_csv's sep= and header=."

    def _refuse_shifted_columns(self) -> None:
        """Given rows one field longer than the header, pandas makes the first field the index."""
        if self.frame.index.name or _UNNAMED.fullmatch(self.names[-1]):
            return
        if self.frame.iloc[:, -1].isna().all() and not self._has_row_numbers():
            raise ValueError(
                f"The last column, {self.names[-1]!r}, is empty. If each row of the file ends with "
                "a separator, every column has moved one place: read it with "
                "pd.read_csv(path, index_col=False). Otherwise drop the empty column."
            )

    def _has_row_numbers(self) -> bool:
        """Tell whether the labels could be pandas' own, after any choice or stacking of rows.

        A file's own numbering stands under a name such as "id", which then gets a measurement.
        """
        index, first = self.frame.index, self.frame.iloc[:, 0].dropna()
        if index.equals(pd.RangeIndex(len(index))):
            return True
        if index.dtype.kind not in "iu" or index.min() < 0:
            return False
        if is_id_name(self.names[0]) or _NUMBERING.fullmatch(self.names[0]):
            has_fractions = first.dtype.kind == "f" and (first % 1).any()
            counts_from_one = index.equals(pd.RangeIndex(1, len(index) + 1))
            return not has_fractions and (first.is_monotonic_increasing or not counts_from_one)
        is_stacked = index.min() < len(index) and np.mean(np.diff(index) > 0) > 0.75
        is_resampled = first.groupby(level=0).nunique().max() == 1
        return index.is_unique or is_stacked or is_resampled
