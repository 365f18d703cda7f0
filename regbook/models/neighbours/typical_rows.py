"""The most and least typical rows, by k-nearest-neighbour density."""

from numbers import Integral

import numpy as np
import pandas as pd

from regbook.formula import Design, design
from regbook.formula.limits import require_memory
from regbook.formula.row_order import by_value
from regbook.formula.table import Table
from regbook.models.neighbours.distances import as_points, require_count, units_of
from regbook.models.neighbours.neighbourhoods import Neighbourhoods
from regbook.models.neighbours.search import Search, distances_to

__all__ = ["typical_rows"]


def typical_rows(
    data: pd.DataFrame, m: int, k: int = 50, *, by: str | None = None, distinct: bool = False
) -> pd.Index:
    """The labels of the m rows of highest density, or if m is negative the lowest (Section 6.7.3).

    These are the rows that R's `freqparcoord` draws. The density at a row is (k/n) / hᵖ, where h
    is the distance to its kth nearest other row over the p standardised columns. The most extreme
    row comes first. Of rows with the same h, the one with more exact copies is the more typical,
    and after that they go by their values and labels. Incomplete rows are left out.

    `by` names a column of groups; each is standardised alone and gives m rows. With
    `distinct=True`, of rows that repeat one another only one is chosen.

    >>> typical_rows(rb.load("iris"), -1, k=10, by="Species").tolist()
    [43, 60, 118]
    """
    columns, groups, _ = measurements(data, by)
    chosen = []
    for name, places in groups.items():
        try:
            density = Density(columns.iloc[places], k, every_k=False)
            chosen.append(places[density.extremes(m, k, distinct=distinct)])
        except ValueError as error:
            raise ValueError(f"Where {by} is {name!r}: {error}" if by else str(error)) from None
    return columns.index[np.concatenate(chosen)]


def measurements(data: pd.DataFrame, by: str | None) -> tuple[pd.DataFrame, dict, Design]:
    """The complete rows without the column `by`, each group's positions, and the design."""
    table = Table(data)
    labels = None if by is None else table[str(by)]
    rest = table.frame.iloc[:, [name != str(by) or by is None for name in table.names]]
    if labels is not None:
        if labels.isna().all():
            raise ValueError(f"Column {by!r} is missing in every row, so it makes no groups.")
        rest, labels = rest[labels.notna().to_numpy()], labels.dropna()
    rows = design("~ .", rest, response=None)
    for name, column in rows.variables.items():
        if isinstance(column.dtype, pd.CategoricalDtype) and len(column.cat.categories) > 2:
            raise ValueError(
                f"Column {name!r} holds classes, not measurements. Drop it, or pass by={name!r}."
            )
    columns = rows.predictors.set_axis(rows.variables.columns, axis=1)
    if labels is None:
        return columns, {None: np.arange(len(columns))}, rows
    labels = labels[rows.complete].reset_index(drop=True)
    return columns, labels.groupby(labels, observed=True).indices, rows


class Density:
    """The density at each row of a table of numbers, for every k up to `max_k`, from one search.

    With `every_k=False` only `max_k` itself is kept. A constant column adds no distance.
    """

    def __init__(self, columns: pd.DataFrame, max_k: int, *, every_k: bool = True) -> None:
        require_count("k", max_k, len(columns), others=True)
        self._first_k = 1 if every_k else max_k
        size = 8 * len(columns) * (max_k - self._first_k + 1)
        require_memory(size, "The distances for every k", "Use fewer rows or a smaller k.")
        varying = columns.loc[:, (columns.max() > columns.min()).to_numpy()]
        if varying.empty:
            raise ValueError("All the rows are the same, so none is more typical than another.")
        points = as_points(varying, units_of(varying))
        search = Search(points)
        coordinates = search.patches.coordinates

        def radii(near: Neighbourhoods) -> np.ndarray:
            distances = distances_to(coordinates, near.queries, near.points)
            return near.by_place(distances, max_k)[:, self._first_k - 1 :]

        self._radii = search.at_rows(max_k, radii, width=max_k)
        self._order = by_value(varying)
        ordered = points[self._order]
        starts = np.flatnonzero(np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)])
        self._originals, self._copies = self._order[starts], np.empty(len(points), int)
        copies = np.diff(starts, append=len(points))
        self._copies[self._order] = copies.repeat(copies)

    def radii(self, k: int) -> np.ndarray:
        """The distance from each row to its kth nearest other row."""
        return self._radii[:, k - self._first_k]

    def extremes(self, m: int, k: int, *, distinct: bool = False) -> np.ndarray:
        """The positions of the m most typical rows, or the -m least, the most extreme first."""
        rows = self._originals if distinct else self._order
        if isinstance(m, bool) or not isinstance(m, Integral) or not 0 < abs(m) <= len(rows):
            raise ValueError(
                f"m must be a whole number from 1 to {len(rows):,}, or from -1 to "
                f"-{len(rows):,} for the least typical rows; got {m!r}."
            )
        # Single precision makes distances tie that differ only by rounding.
        radii = np.sign(m) * self.radii(k)[rows].astype(np.float32)
        within = radii <= np.partition(radii, abs(m) - 1)[abs(m) - 1]
        rows, radii = rows[within], radii[within]
        return rows[np.lexsort((-np.sign(m) * self._copies[rows], radii))[: abs(m)]]
