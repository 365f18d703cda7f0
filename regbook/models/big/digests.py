"""All that least squares needs to know of some rows, in a size that does not grow with them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from regbook.formula.coding import Coding
from regbook.formula.expressions import columns_of
from regbook.formula.gaps import Gaps
from regbook.formula.response import code_response
from regbook.formula.table import Table
from regbook.formula.values import as_factor, without_unused_levels
from regbook.models.big.column_sums import ColumnSums, column_sums, pooled
from regbook.models.big.part_reader import Kinds, Reader, kinds_of
from regbook.models.big.qr_by_cells import QrFactor, condense, joined

_MOST_SPELLINGS = 1000


@dataclass(frozen=True)
class Digest:
    """A summary of `given` rows, of which `used` are complete.

    `examples` has a row for each level of each factor. From these the formula layer settles the
    levels, their order and their spelling, just as it would from the whole table.
    """

    qr_factor: QrFactor
    given: int
    used: int
    log_weights: float
    kinds: Kinds
    examples: pd.DataFrame
    sums: ColumnSums
    gaps: Gaps


def digest(reader: Reader, part: pd.DataFrame) -> Digest:
    """Summarise one part of a table."""
    columns, values, complete, weights = reader.evaluated(part)
    rows, formula = np.flatnonzero(complete), reader.formula
    values = {v: values[v] if complete.all() else values[v][complete] for v in formula.in_use}
    used = {name: columns[name] for name in columns_of(formula.in_use)}

    qr_factor, firsts = QrFactor([], np.zeros((1, 1))), {}
    if len(rows):
        response = formula.in_use[0]
        y = code_response(response, values[response], "number")[0]
        y = y - sum(values[offset] for offset in formula.offsets) if formula.offsets else y
        levels = {}
        for v in formula.predictors:
            if not isinstance(values[v], np.ndarray):
                values[v] = without_unused_levels(as_factor(values[v]))
                levels[v] = values[v].categories
        widths = {v: value.shape[1] for v, value in values.items() if value.ndim == 2}
        coding = Coding(formula, levels, widths, frozenset(), reader.memory)
        qr_factor = condense(coding, values, y, weights)
        firsts["a complete row"] = rows[0]
        for v in levels:
            firsts |= {key: rows[at] for key, at in _first_rows(v, values[v]).items()}
    for name, column in used.items():
        if isinstance(column, pd.Categorical):
            firsts |= _first_rows(name, column, _MOST_SPELLINGS)
    examples = part.iloc[list(firsts.values())].set_axis(list(firsts))
    log_weights = 0 if weights is None else np.log(weights).sum()
    sums = column_sums(used, part.index)
    gaps = Gaps.of(columns | Table(part).read(filter(None, [reader.weights])), [formula], complete)
    kinds = kinds_of(columns)
    return Digest(qr_factor, len(part), len(rows), log_weights, kinds, examples, sums, gaps)


def merged(reader: Reader, one: Digest, other: Digest) -> Digest:
    """Summarise two sets of rows together."""
    reader.require_same(one.kinds | other.kinds)
    unseen = other.examples[~other.examples.index.isin(one.examples.index)]
    return Digest(
        joined(one.qr_factor, other.qr_factor),
        one.given + other.given,
        one.used + other.used,
        one.log_weights + other.log_weights,
        one.kinds | other.kinds,
        stacked(one.examples, unseen),
        pooled(one.sums, other.sums),
        one.gaps + other.gaps,
    )


def stacked(top: pd.DataFrame, bottom: pd.DataFrame) -> pd.DataFrame:
    """Set one table above another. Categories that differ are pooled, and sorted."""
    if top.empty or bottom.empty:
        return bottom if top.empty else top
    both = pd.concat([top, bottom])
    for name in top.select_dtypes("category"):
        if bottom[name].dtype == "category" and both[name].dtype != "category":
            pair = [top[name], bottom[name]]
            both[name] = union_categoricals(pair, sort_categories=True, ignore_order=True)
    return both


def _first_rows(owner: object, factor: pd.Categorical, most: int | None = None) -> dict[str, int]:
    """Find the first row of each level that occurs, or of the first `most` levels."""
    codes, levels = factor.codes, factor.categories[:most].tolist()
    firsts = {code: int((codes == code).argmax()) for code in range(len(levels))}
    return {f"{owner!r} {levels[c]!r}": row for c, row in firsts.items() if codes[row] == c}
