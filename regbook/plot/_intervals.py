"""Estimates with their confidence intervals."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from regbook.common.text import literal
from regbook.plot._style import GREY, axes_or_new

__all__ = ["intervals"]


def intervals(
    tables: pd.DataFrame | Mapping[str, pd.DataFrame],
    *,
    reference: float | None = 0,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw a bar for each row of a table with columns `lower` and `upper` (Section 7.6).

    Such tables come from `fit.conf_int()` and `rb.simultaneous_intervals`. A mark shows the column
    `estimate`, or else the midpoint. To compare several tables, give a dict of them by name.
    """
    named = tables if isinstance(tables, Mapping) else {"": tables}
    if not named or not all(
        {"lower", "upper"} <= set(getattr(t, "columns", ())) for t in named.values()
    ):
        raise ValueError('Give tables with columns "lower" and "upper", such as fit.conf_int().')
    labels = list(dict.fromkeys(label for table in named.values() for label in table.index))
    places = {label: place for place, label in enumerate(labels)}
    shifts = (np.arange(len(named)) - (len(named) - 1) / 2) * 0.8 / (len(named) + 1)

    ax = axes_or_new(ax)
    if reference is not None:
        ax.axvline(reference, color=GREY, linewidth=1, linestyle=":")
    for (name, table), shift, marker in zip(named.items(), shifts, cycle("osD^v")):
        heights = [places[label] + shift for label in table.index]
        centres = table.get("estimate", (table["lower"] + table["upper"]) / 2)
        look: Any = {"marker": marker, "linestyle": "none", "label": literal(name)}
        (marks,) = ax.plot(centres, heights, **(look | normalize_kwargs(style, Line2D)))
        bars: Any = {"color": marks.get_color(), "linewidth": marks.get_linewidth()}
        ax.hlines(heights, table["lower"], table["upper"], **bars)
    ax.set_yticks(range(len(labels)), map(literal, labels))
    ax.set(ylim=(len(labels) - 0.5, -0.5), xlabel="estimate")
    if isinstance(tables, Mapping):
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    return ax
