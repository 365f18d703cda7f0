"""The influence of each row, in the data's order."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regbook.formula.gaps import dropped_count
from regbook.models.assessment.influence import Influence
from regbook.plot._style import axes_or_new, draw_points, label_axes

__all__ = ["influence"]


def influence(fit: Any, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Plot the most that deleting each row would move any coefficient (Section 6.8.1).

    The heights are `rb.influence(fit).largest`. A run of high rows matters more than it looks,
    since their effects can add up.

    >>> ax = rb.plot.influence(rb.lm("mpg ~ wt", rb.load("mtcars")))
    """
    measures = Influence(fit)
    ax = axes_or_new(ax)
    draw_influence(ax, measures, **style)
    ax.set_title(dropped_count(measures.fit.design))
    return ax


def draw_influence(ax: Axes, measures: Influence, **style: Any) -> np.ndarray:
    """Draw the rows at their labels if those are whole numbers; return where each stands."""
    index = measures.largest.index
    numbered = index.dtype.kind in "iu"
    places = index.to_numpy() if numbered else np.flatnonzero(measures.fit.design.complete)
    draw_points(ax, places, measures.largest.to_numpy(), **style)
    ax.set_ylim(bottom=0)
    label_axes(ax, (index.name or "row") if numbered else "position", measures.largest.name)
    return places
