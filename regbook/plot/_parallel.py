"""Parallel coordinates: an axis for each column, and a line for each row."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from regbook.formula.gaps import count_note
from regbook.formula.table import as_frame
from regbook.models.neighbours.typical_rows import measurements, typical_rows
from regbook.plot._style import BLUE, PALETTE, axes_or_new, label_axes
from regbook.text import literal

__all__ = ["parallel_coordinates"]

STANDARD_UNITS = "standard deviations from the mean"
_MOST_NAMED = 10
_MOST_LINES = 50_000
_LEVEL_LETTERS = 60  # More letters than this in the columns' names, and they are slanted.


def parallel_coordinates(
    data: pd.DataFrame,
    m: int | None = None,
    *,
    k: int = 50,
    by: str | None = None,
    scale: bool = True,
    distinct: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw each row as a line across the columns: R's `freqparcoord` (Section 6.7.3).

    With `m`, draw only the m most typical rows, or if m is negative the least typical, as
    `rb.typical_rows(data, m, k, by=by, distinct=distinct)` chooses them; the darker the line, the
    more extreme. `by` names a column of groups, each with its own colour and its own m lines.
    Heights are standardised over all the rows, unless `scale=False`. Other keywords are styles.

    >>> ax = rb.plot.parallel_coordinates(rb.load("iris"), 5, k=10, by="Species")
    """
    if m is None and (k != 50 or distinct):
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
        for name, places in groups.items():
            lines = heights.loc[chosen.intersection(heights.index[places])]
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


def standardised(columns: pd.DataFrame) -> pd.DataFrame:
    """Centre each column and divide by its standard deviation. A constant one becomes 0."""
    varies = columns.max() > columns.min()
    return (columns - columns.mean()) / columns.std().where(varies, np.inf)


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
    if len(names) * max(len(str(name)) for name in names) > _LEVEL_LETTERS:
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
