"""The QR factor of a design matrix, found without building the matrix.

Call the rows that share a level of every factor a cell. Cross-products split into a part between
the cells' means and a part within the cells, where every dummy is constant. So one row for each
cell, and the small QR factor of the numbers' departures from their cell's mean, stand in exactly
for all the rows. Nothing is squared on the way, so this is as accurate as QR itself.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regbook.formula.coding import Coding
from regbook.formula.expressions import Expression
from regbook.formula.limits import require_memory
from regbook.formula.values import Value, an_example_of_each, joint_codes
from regbook.models.base.least_squares import qr_factor, split_by_cell

# A column of a design matrix: variables, each with one of its levels or the number of a column.
# The intercept has none.
Column = tuple[tuple[Expression, Any], ...]

_BLOCK_CELLS = 2**21


class QrFactor(NamedTuple):
    """A `qr_factor` of some columns, and then the response."""

    columns: list[Column]
    r: np.ndarray

    def of(self, columns: Sequence[Column]) -> np.ndarray:
        """Lay out the rows under other columns, with zeros for those that are not here."""
        places = {column: place for place, column in enumerate(self.columns, 1)}
        return np.pad(self.r, [(0, 0), (1, 0)])[:, [*(places.get(c, 0) for c in columns), -1]]


def joined(one: QrFactor, other: QrFactor) -> QrFactor:
    """Return the QR factor of two sets of rows, whose levels may differ."""
    columns = list(dict.fromkeys(one.columns + other.columns))
    _require_width(len(columns), "Use fewer terms, or merge the levels of a factor.")
    return QrFactor(columns, qr_factor(np.vstack([one.of(columns), other.of(columns)])))


def design_columns(coding: Coding, *, every_level: bool = False) -> list[Column]:
    """List the columns of a design matrix; with `every_level`, the baselines' dummies as well."""
    columns: list[Column] = [()] if coding.formula.intercept else []
    for term, ranges in coding.parts.items():
        options = []
        for variable, parts in zip(term, ranges, strict=True):
            levels = coding.levels.get(variable, pd.RangeIndex(parts.stop)).tolist()
            options.append([(variable, v) for v in levels[0 if every_level else parts.start :]])
        columns += [choice[::-1] for choice in product(*reversed(options))]
    return columns


def condense(
    coding: Coding, values: Mapping[Expression, Value], y: np.ndarray, weights: np.ndarray | None
) -> QrFactor:
    """Return the QR factor of some complete rows, with a dummy for every level that they have."""
    columns = design_columns(coding, every_level=True)
    _require_width(len(columns), coding.cure)
    # Each column is some dummies multiplied by some numbers.
    dummies = [[(v, part) for v, part in column if v in coding.levels] for column in columns]
    products = [tuple(p for p in column if p[0] not in coding.levels) for column in columns]
    distinct = [p for p in dict.fromkeys(products) if p]
    numbers = [_multiplied(p, values) for p in distinct] + [y]
    crossed = {v for some, p in zip(dummies, products, strict=True) if p for v, _ in some}

    cells = joint_codes([values[v].codes for v in coding.levels], len(y))
    between, departures = split_by_cell(numbers, cells, weights)
    groups = joint_codes([values[v].codes for v in coding.levels if v in crossed], len(y))
    within, examples = _qr_factors_by_group(departures, groups)
    short = np.vstack([between, np.pad(within, [(0, 0), (1, 0)])])
    examples = np.append(an_example_of_each(cells), examples)

    places = {p: place for place, p in enumerate([(), *distinct])}
    sources = [*map(places.__getitem__, products), -1]
    factors = {v: values[v][examples] for v in coding.levels}
    return QrFactor(columns, _with_dummies(short, sources, dummies, factors))


def _require_width(width: int, cure: str) -> None:
    require_memory(8 * 40 * width**2, f"A fit of {width:,} coefficients in parts", cure)


def _multiplied(variables: Column, values: Mapping[Expression, Value]) -> np.ndarray:
    first, *rest = (values[v][:, j] if values[v].ndim == 2 else values[v] for v, j in variables)
    return prod(rest, start=first)


def _qr_factors_by_group(x: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Stack each group's QR factor, and give for each of its rows a row of that group."""
    if not groups.any():
        return qr_factor(x), np.zeros(x.shape[1], np.intp)
    members = np.split(np.argsort(groups), np.cumsum(np.bincount(groups))[:-1])
    stack = [qr_factor(x[rows]) if len(rows) > x.shape[1] else x[rows] for rows in members]
    return np.vstack(stack), np.repeat([rows[0] for rows in members], list(map(len, stack)))


def _with_dummies(
    short: np.ndarray,
    sources: list[int],
    dummies: list[list[tuple[Expression, Any]]],
    factors: Mapping[Expression, pd.Categorical],
) -> np.ndarray:
    """Return the QR factor of the columns `sources` of `short`, each times its dummies."""
    codes = {v: {level: c for c, level in enumerate(f.categories)} for v, f in factors.items()}
    r, step = np.empty((0, len(sources))), max(_BLOCK_CELLS // len(sources), 4 * len(sources))
    for start in range(0, len(short), step):
        block = short[start : start + step].T[sources]
        for column, some in zip(block, dummies, strict=False):
            for v, level in some:
                column *= factors[v].codes[start : start + step] == codes[v][level]
        r = qr_factor(np.hstack([r.T, block]).T)
    return r
