"""The linear model, for a table too large to hold as a design matrix, or to hold at all."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial, reduce
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from regbook.formula import Design, Rows, design
from regbook.formula.coding import Coding
from regbook.formula.expressions import columns_of
from regbook.formula.gaps import Gaps
from regbook.formula.rows import encode
from regbook.formula.table import Table
from regbook.formula.values import as_number
from regbook.models.base.fit import copied_property
from regbook.models.base.least_squares import qr_factor, require_enough_rows, solve
from regbook.models.big.column_statistics import learn
from regbook.models.big.column_sums import refuse_total_among
from regbook.models.big.digests import Digest, digest, merged, stacked
from regbook.models.big.part_reader import Reader
from regbook.models.big.qr_by_cells import design_columns
from regbook.models.big.sources import Source, open_source
from regbook.models.regression.linear import LeastSquaresFit, LinearFit

__all__ = ["big_lm"]


def big_lm(
    formula: str,
    data: Any,
    *,
    weights: str | None = None,
    client: Any = None,
    read_csv: Mapping[str, Any] | None = None,
) -> LeastSquaresFit:
    """Fit `lm`'s model exactly, a part of the table at a time: R's `biglm` (Section 12.1.3).

    `data` is a DataFrame, a Dask DataFrame, or the path, pattern or list of paths of CSV or
    Parquet files. `read_csv` holds options for `pd.read_csv`, and `weights` names a column. The
    work runs on this machine's cores, or on the cluster of a `distributed.Client`.

    One pass is enough, factors included. `scale`, `poly`, `mean` and their like first learn what
    they need from the whole column, in further passes.

    >>> big_lm("mpg ~ wt", rb.load("mtcars")).params.round(2).tolist()
    [37.29, -5.34]
    """
    source = open_source(data, client, read_csv)
    reader = Reader.of(formula, source.head, weights)
    source.names = reader.names
    learn(reader, source)
    whole = reduce(partial(merged, reader), source.each(partial(digest, reader), "big_lm"))
    if source.head.attrs.get("totals") is not False:
        refuse_total_among(whole.sums)
    again = partial(big_lm, formula, weights=weights, client=client, read_csv=read_csv)
    return BigLinearFit(reader, source, whole, again)


class BigLinearFit(LeastSquaresFit):
    """A least-squares fit that keeps no rows. `fittedvalues` and `resid` take another pass."""

    def __init__(self, reader: Reader, source: Source, whole: Digest, again: Callable) -> None:
        self._reader, self._source, self._again = reader, source, again
        self._coding = _coding(reader, source.head, whole.examples)
        self._used, self._given, self._gaps = whole.used, whole.given, whole.gaps
        require_enough_rows(self.coding, self.nobs)
        self._qr_factor = qr_factor(whole.qr_factor.of(design_columns(self.coding)))
        self._set_solution(solve(self._qr_factor), self._qr_factor[:, -1], whole.log_weights)

    @property
    def coding(self) -> Coding:
        """How the formula turns a table into columns."""
        return self._coding

    @property
    def nobs(self) -> int:
        """The number of rows fitted."""
        return self._used

    @property
    def dropped(self) -> int:
        """The number of rows left out for a missing value."""
        return self._given - self._used

    @property
    def gaps(self) -> Gaps:
        """Where those values were missing."""
        return self._gaps

    @copied_property
    def fittedvalues(self) -> pd.Series:
        """The prediction for each fitted row."""
        return self._by_row["fitted"].rename(None)

    @property
    def resid(self) -> pd.Series:
        """The response minus the fitted values."""
        return self._by_row["resid"].rename(None)

    @property
    def classes(self) -> None:
        """None, since the response holds numbers."""
        return None

    def refit(self, design: Any) -> Any:
        """Fit the same model, with the same options, to another table or other files."""
        return LinearFit(design) if isinstance(design, Design) else self._again(design)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle keeps only the columns that the model uses."""
        in_use = [*columns_of(self._reader.formula.in_use), self._reader.weights]
        return vars(self) | {"_source": self._source.keeping(in_use)}

    @property
    def _weighting(self) -> str | bool:
        return self._reader.weights or False

    def _encode(self, new: Any, *, drop_unseen: bool = False) -> Rows:
        return encode(self.coding, new, drop_unseen=drop_unseen)

    @cached_property
    def _by_row(self) -> pd.DataFrame:
        work = partial(_fitted_and_resid, self._reader, self.coding, self.params.fillna(0))
        table = pd.concat(self._source.each(work, "fitted values"))
        squares = table["weight"] @ table[["resid", "y"]] ** 2
        fitted = [self.ssr, np.sum(self._qr_factor[:, -1] ** 2)]
        rounding = 1e-12 * np.sqrt(fitted[0] * fitted[1]) + 1e-22 * fitted[1]
        if len(table) != self.nobs or not np.allclose(squares, fitted, 1e-9, rounding):
            raise ValueError("The data has changed since it was fitted. Call rb.big_lm() again.")
        return table[["fitted", "resid"]]

    @property
    def _fitted_columns(self) -> np.ndarray:
        return self._qr_factor[:, :-1]

    def __getattr__(self, name: str) -> NoReturn:
        message = f"A fit from rb.big_lm() has no {name!r}."
        if name in ("design", "library"):
            message += " It keeps no design matrix: for this, fit rb.lm() to a sample."
        raise AttributeError(message)


def _coding(reader: Reader, head: pd.DataFrame, examples: pd.DataFrame) -> Coding:
    """Put the first rows, and an example of every level, through the checks that `lm` makes."""
    table = Table(head)
    first = pd.DataFrame({name: table[name].array for name in table.names if name in reader.names})
    sample = stacked(first, examples.rename(columns=str)).reset_index(drop=True)
    sample.attrs["totals"] = False  # That is judged on the whole table.
    # With its state forgotten, relevel() checks that its baseline is one of the levels.
    memory = {call: state for call, state in reader.memory.items() if "ref" not in state}
    text = reader.formula.text
    return design(text, sample, weights=reader.weights, allow_offset=True, memory=memory).coding


def _fitted_and_resid(
    reader: Reader, coding: Coding, params: pd.Series, part: pd.DataFrame
) -> pd.DataFrame:
    _, values, complete, weights = reader.evaluated(part)
    y = as_number(values[reader.formula.response])[complete]
    offset = sum(values[variable][complete] for variable in reader.formula.offsets)
    part, fitted, step = part[complete], np.empty(len(y)), max(2**22 // len(params), 1)
    for start in range(0, len(part), step):
        x = encode(coding, part.iloc[start : start + step]).x.to_numpy()
        # Column by column, so that identical rows round alike in whatever part they stand.
        fitted[start : start + step] = sum(map(np.multiply, x.T, params.to_numpy()))
    found = {"fitted": fitted + offset, "resid": y - offset - fitted, "y": y - offset}
    return pd.DataFrame(found, part.index).assign(weight=1.0 if weights is None else weights)
