"""Parallel coordinates: an upright axis for each column, and a line across them for each row.

Thousands of lines hide one another, so we may draw only the most typical rows, or the least.

1. `Density` measures how crowded it is around each row, by the distance to its kth neighbour.
2. `typical_rows` picks the rows where that distance is least, or greatest.
3. `parallel_coordinates` draws them.
"""

from numbers import Integral
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from regbook.common.text import literal
from regbook.formula import Design, design
from regbook.formula.gaps import count_note
from regbook.formula.limits import require_memory
from regbook.formula.row_order import by_value
from regbook.formula.standardising import Standardiser, standardised
from regbook.formula.table import Table, as_frame
from regbook.models.neighbours.fast.search import kth_distances
from regbook.models.neighbours.knn import default_count, require_count
from regbook.plot._style import BLUE, PALETTE, axes_or_new, label_axes

__all__ = ["parallel_coordinates", "typical_rows"]

STANDARD_UNITS = "standard deviations from the mean"
_MOST_NAMED = 10
_MOST_LINES = 50_000
_MOST_UNSLANTED = 60  # Names are slanted if their count times the longest exceeds this.


class Density:
    """How crowded it is around each row of a table of numbers.

    A ball around a row that just holds its k nearest neighbours has some radius. The smaller that
    radius, the higher the density, so we need only compare radii. They are kept for every k up to
    `max_k`, which a slider needs, or with `every_k=False` for `max_k` alone.
    """

    def __init__(self, columns: pd.DataFrame, max_k: int, *, every_k: bool = True) -> None:
        require_count("k", max_k, len(columns), others=True)
        self._first_k = 1 if every_k else max_k
        size = 8 * len(columns) * (max_k - self._first_k + 1)  # bytes
        require_memory(size, "The distances for every k", "Use fewer rows or a smaller k.")
        units = Standardiser(columns.to_numpy())
        if not units.varies.any():
            raise ValueError("All the rows are the same, so none is more typical than another.")
        # Centring would change no distance, and nor would a constant column.
        points = np.ascontiguousarray((columns.to_numpy() / units.spreads)[:, units.varies])
        self._radii = kth_distances(points, self._first_k, max_k)

        # Rows with equal radii need an order that does not depend on where they stand in the table.
        self._by_value = by_value(columns.loc[:, units.varies])
        # Sorted by value, exact copies stand together. Keep the first of each run, and its length.
        in_order = points[self._by_value]
        differs_from_last = np.r_[True, (in_order[1:] != in_order[:-1]).any(axis=1)]
        self._first_copies = self._by_value[differs_from_last]
        group_of_copies = differs_from_last.cumsum()
        self._copy_counts = np.empty(len(points), int)
        self._copy_counts[self._by_value] = np.bincount(group_of_copies)[group_of_copies]

    def radii(self, k: int) -> np.ndarray:
        """The distance from each row to its kth nearest other row."""
        return self._radii[:, k - self._first_k]

    def extremes(self, m: int, k: int, *, distinct: bool = False) -> np.ndarray:
        """The positions of the m most typical rows, or the -m least, the most extreme first."""
        rows = self._first_copies if distinct else self._by_value
        if isinstance(m, bool) or not isinstance(m, Integral) or not 0 < abs(m) <= len(rows):
            raise ValueError(
                f"m must be a whole number from 1 to {len(rows):,}, or from -1 to "
                f"-{len(rows):,} for the least typical rows; got {m!r}."
            )
        count, direction = abs(m), np.sign(m)  # A direction of -1 puts the largest radii first.
        # Cut to seven digits, radii that differ only by rounding are equal.
        radii = direction * self.radii(k)[rows].astype(np.float32)
        contenders = radii <= np.partition(radii, count - 1)[count - 1]
        rows, radii = rows[contenders], radii[contenders]
        # lexsort sorts by its last key first: by radius, and then by the number of copies.
        return rows[np.lexsort((-direction * self._copy_counts[rows], radii))[:count]]


def typical_rows(
    data: pd.DataFrame,
    m: int,
    k: int | None = None,
    *,
    by: str | None = None,
    distinct: bool = False,
) -> pd.Index:
    """The labels of the m rows of highest density, or if m is negative the lowest (Section 6.7.3).

    Section 6.7.3 of Chapter 6's notebook builds the method by hand.

    These are the rows that R's `freqparcoord` draws. The density at a row is (k/n) / hᵖ, where h
    is the distance to its kth nearest other row over the p standardised columns. The most extreme
    row comes first. Of rows with the same h, the one with more exact copies is the more typical,
    and after that they go by their values and labels. Incomplete rows are left out.
    By default `k` is 50, or half the rows of a table or group that has too few for that.

    `by` names a column of groups; each is standardised alone and gives m rows. With
    `distinct=True`, of rows that repeat one another only one is chosen.

    >>> typical_rows(rb.load("iris"), -1, k=10, by="Species").tolist()
    [43, 60, 118]
    """
    columns, groups, _ = measurements(data, by)
    chosen = []
    for name, positions in groups.items():
        count = default_count(50, len(positions), others=True) if k is None else k
        try:
            density = Density(columns.iloc[positions], count, every_k=False)
            chosen.append(positions[density.extremes(m, count, distinct=distinct)])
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
    rows = design("~ .", rest, response=None)  # Every column, checked, and the complete rows.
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


def parallel_coordinates(
    data: pd.DataFrame,
    m: int | None = None,
    *,
    k: int | None = None,
    by: str | None = None,
    scale: bool = True,
    distinct: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw each row as a line across the columns: R's `freqparcoord` (Section 6.7.3).

    Section 6.7.3 of Chapter 6's notebook builds the method by hand.

    With `m`, draw only the m most typical rows, or if m is negative the least typical, as
    `rb.typical_rows(data, m, k, by=by, distinct=distinct)` chooses them; the darker the line, the
    more extreme. `by` names a column of groups, each with its own colour and its own m lines.
    Heights are standardised over all the rows, unless `scale=False`. Other keywords are styles.

    >>> ax = rb.plot.parallel_coordinates(rb.load("iris"), 5, k=10, by="Species")
    """
    if m is None and (k is not None or distinct):
        raise ValueError("k and distinct say how the m most typical rows are chosen. Give m too.")
    frame = as_frame(data)
    numbered = frame.reset_index(drop=True)  # Labels may repeat; positions do not.
    columns, groups, _ = measurements(numbered, by)
    heights = standardised(columns) if scale else columns
    chosen = heights.index
    if m is not None:
        chosen = typical_rows(numbered, m, k, by=by, distinct=distinct)
    _require_readable(len(chosen), len(groups), by)

    ax = axes_or_new(ax)
    if by is not None:
        colours = dict(zip(groups, _group_colours(len(groups)), strict=True))
        for name, positions in groups.items():
            lines = heights.loc[chosen.intersection(heights.index[positions])]
            draw_lines(ax, lines, len(chosen), **({"color": colours[name]} | style))
        _name_lines(ax, list(colours), [style.get("color", c) for c in colours.values()], by)
    else:
        ranked = m is not None or len(chosen) <= _MOST_NAMED
        shades = by_rank(len(chosen)) if ranked else BLUE
        draw_lines(ax, heights.loc[chosen[::-1]], len(chosen), **({"color": shades} | style))
        if len(chosen) <= _MOST_NAMED and "color" not in style:
            _name_lines(ax, frame.index[chosen], shades[::-1], frame.index.name or "row")
    draw_axes(ax, heights.columns)
    title = describe_lines(m, by, count_note(len(columns), len(frame) - len(columns)))
    label_axes(ax, "", STANDARD_UNITS if scale else "value", title)
    return ax


def segments(heights: Any) -> np.ndarray:
    """The corners of each row's line."""
    return np.stack(np.broadcast_arrays(np.arange(heights.shape[1]), np.asarray(heights)), axis=2)


def by_rank(count: int) -> np.ndarray:
    """Colours from light to dark, so that the last line drawn stands out."""
    return mpl.colormaps["viridis"](np.linspace(0, 0.85, count)[::-1])


def draw_lines(ax: Axes, heights: Any, total: int, **style: Any) -> LineCollection:
    """Draw a line for each row, thinner and fainter the greater the `total` in the picture."""
    crowding = max(total / 15, 1)
    defaults = {
        "linewidth": max(1.8 / crowding**0.3, 0.4),
        "alpha": max(0.95 / crowding**0.45, 0.02),
        "rasterized": total > 1000,
    }
    style = defaults | mpl.cbook.normalize_kwargs(style, LineCollection)
    lines = LineCollection(list(segments(heights)), **style)
    ax.add_collection(lines)
    ax.autoscale_view()
    return lines


def draw_axes(ax: Axes, names: pd.Index) -> None:
    """Stand a named axis at each column."""
    if len(names) < 2:
        raise ValueError(f"Parallel coordinates need two columns or more; got only {names[0]!r}.")
    text: dict[str, Any] = {}
    if len(names) * max(len(str(name)) for name in names) > _MOST_UNSLANTED:
        text = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    if len(names) > 15:
        text = {"rotation": 90, "size": min(mpl.rcParams["font.size"], max(300 / len(names), 5))}
    ax.set_xticks(range(len(names)), [literal(name) for name in names], **text)
    ax.set_xlim(-0.02 * len(names), 1.02 * len(names) - 1)
    ax.grid(axis="x", color="0.85", linewidth=0.8)
    ax.set_axisbelow(True)


def _group_colours(count: int) -> Any:
    if count <= len(PALETTE):
        return PALETTE[:count]
    return [tuple(colour) for colour in mpl.colormaps["turbo"](np.linspace(0, 1, count))]


def _name_lines(ax: Axes, names: Any, colours: Any, title: object) -> None:
    ax.legend(
        [Line2D([], [], color=colour) for colour in colours],
        [literal(name) for name in names],
        title=literal(title),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        fontsize="small",
        ncols=1 + len(names) // 15,
    )


def _require_readable(lines: int, groups: int, by: str | None) -> None:
    if lines > _MOST_LINES:
        raise ValueError(
            f"{lines:,} lines would hide one another; the limit is {_MOST_LINES:,}. "
            "Ask for the most typical, as in m=50, or draw a sample of the rows."
        )
    if groups > 30:
        raise ValueError(f"{by!r} makes {groups:,} groups, and colours can tell only 30 apart.")


def describe_lines(m: int | None, by: str | None, rows: str) -> str:
    """Say which of the `rows` are drawn."""
    if m is None:
        return f"All {rows}"
    kind = f"The {abs(m):,} {'most' if m > 0 else 'least'} typical"
    return f"{kind} of {rows}" if by is None else f"{kind} in each group, of {rows}"
