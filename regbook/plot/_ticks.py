"""Labels along the x axis that do not overprint one another."""

from math import ceil

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from regbook.common.text import literal

_LETTER, _LINE = 0.65, 1.15  # a letter's width and a line's height, in font sizes


def _room(ax: Axes) -> float:
    """The axis's length in font sizes, allowing for a legend that may yet be put beside it."""
    return 0.8 * ax.bbox.width / ax.figure.dpi * 72 / mpl.rcParams["font.size"]


def name_levels(ax: Axes, levels: pd.Index) -> None:
    """Name the levels at 0, 1, 2 ... If crowded, numbers are thinned, and words turned upright."""
    names = [literal(level) for level in levels]
    crowding = len(names) * (max(map(len, names)) + 1) * _LETTER / _room(ax)
    if crowding <= 1 or pd.api.types.is_numeric_dtype(levels):
        step = ceil(crowding)
        ax.set_xticks(range(0, len(names), step), names[::step])
    else:
        size = mpl.rcParams["font.size"] * min(1, _room(ax) / (len(names) * _LINE))
        ax.set_xticks(range(len(names)), names, rotation=90, size=size)


def space_ticks(ax: Axes, x: pd.Series) -> None:
    """Write dates briefly, and whole numbers such as years without fractions or an offset."""
    if pd.api.types.is_datetime64_any_dtype(x):
        dates = AutoDateLocator(minticks=2, maxticks=max(min(int(_room(ax) / 4), 9), 5))
        ax.xaxis.set(major_locator=dates, major_formatter=ConciseDateFormatter(dates))
    elif pd.api.types.is_numeric_dtype(x) and (x % 1 == 0).all():
        digits = min(len(f"{abs(x).max():.0f}"), 7)
        count = max(min(int(_room(ax) / ((digits + 2) * _LETTER)), 9), 2)
        ax.xaxis.set_major_locator(MaxNLocator(count, integer=True, steps=[1, 2, 5, 10]))
        ax.ticklabel_format(axis="x", useOffset=False)
