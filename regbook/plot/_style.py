"""The look that all figures share."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regbook.common.text import literal

__all__ = ["use_style"]

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, RED, GREEN, PURPLE, ORANGE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)
PALETTE = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, "#000000")
GREY = "#777777"

STYLE: Any = {
    "axes.prop_cycle": mpl.rcsetup.cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "figure.figsize": (6.4, 3.8),
    "font.size": 10.5,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "scatter.edgecolors": "none",
}


def use_style() -> None:
    """Give matplotlib the notebooks' size, fonts and colour-blind-safe palette.

    In a notebook, figures are also drawn for a high-density screen.
    """
    if "inline" in mpl.get_backend():
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        set_matplotlib_formats("retina")
    mpl.rcParams.update(STYLE)


def axes_or_new(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new pyplot figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots()[1]


def label_axes(ax: Axes, x: object, y: object, title: object = "") -> None:
    """Label the axes with text that may be a user's."""
    ax.set(xlabel=literal(x), ylabel=literal(y), title=literal(title))


def draw_points(ax: Axes, x: Any, y: Any, **style: Any) -> Line2D:
    """Draw a scatter whose points shrink and fade as they grow many. The caller's style wins."""
    crowding = max(len(x), 100) / 100
    defaults = {
        "color": GREY,
        "marker": "o",
        "linestyle": "none",
        "markeredgewidth": 0,
        "markersize": max(5.5 / crowding**0.17, 1.5),
        "alpha": float(np.clip(0.8 / crowding**0.3, 0.05, 1)),
        "rasterized": len(x) > 5000,
    }
    return ax.plot(x, y, **(defaults | mpl.cbook.normalize_kwargs(style, Line2D)))[0]
