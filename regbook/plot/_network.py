"""A neural network, drawn with its weights."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regbook.models.classification.network import NetworkFit
from regbook.plot._style import BLUE, GREY, RED, axes_or_new
from regbook.text import literal

__all__ = ["network"]

_MOST_UNITS, _MOST_LABELS = 40, 24


def network(fit: NetworkFit, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a network from left to right: neuralnet's `plot` (Figure 11.7).

    A positive weight is a solid blue line and a negative one dashed red, thicker as it grows. The
    unit marked 1 supplies the biases. Layers with up to 24 weights have them written on. `style`
    goes to that text.

    >>> network(rb.network("mpg ~ wt + hp", rb.load("mtcars"), 2)).axison
    False
    """
    if not isinstance(fit, NetworkFit):
        raise TypeError(f"Give the result of rb.network(); got {type(fit).__name__}.")
    layers = [fit.weights[0].index[1:], *(table.columns for table in fit.weights)]
    widest = max(map(len, layers))
    if widest > _MOST_UNITS:
        raise ValueError(
            f"A layer has {widest:,} units, and up to {_MOST_UNITS} can be drawn. "
            "Read the tables in `weights` instead."
        )
    if ax is None:
        ax = axes_or_new(None)
        ax.figure.figure.set_size_inches(9, np.clip(0.95 * widest, 4, 9))
    heights = [1 - (np.arange(len(names)) + 0.5) / len(names) for names in layers]
    for place, table in enumerate(fit.weights):
        starts = np.array([(place + 0.45, 1.06), *((place, y) for y in heights[place])])
        ends = np.array([(place + 1, y) for y in heights[place + 1]])
        _draw_weights(ax, table.to_numpy(), starts, ends, style)
        _draw_unit(ax, starts[0, 0], starts[0, 1], "1")
    for place, names in enumerate(layers):
        for name, height in zip(names, heights[place], strict=True):
            _draw_unit(ax, place, height, name)
    ax.set(xlim=(-0.15, len(layers) - 0.85), ylim=(0, 1.12))
    ax.set_axis_off()
    return ax


def _draw_unit(ax: Axes, x: float, y: float, name: object) -> None:
    box = {"boxstyle": "round,pad=0.5,rounding_size=0.9", "facecolor": "white", "edgecolor": GREY}
    ax.text(x, y, literal(name), ha="center", va="center", bbox=box)


def _draw_weights(
    ax: Axes, weights: np.ndarray, starts: np.ndarray, ends: np.ndarray, style: dict[str, Any]
) -> None:
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.4}
    text: Any = {"ha": "center", "va": "center", "fontsize": 8, "bbox": backing} | style
    largest = np.abs(weights).max()
    for (source, unit), weight in np.ndenumerate(weights):
        start, end = starts[source], ends[unit]
        colour, dashes = (BLUE, "-") if weight >= 0 else (RED, "--")
        width = 0.5 + 2.5 * np.sqrt(abs(weight) / largest)
        ax.plot(*np.c_[start, end], dashes, color=colour, linewidth=width, alpha=0.55)
        if weights.size <= _MOST_LABELS:
            # Labels stand near the source, where the lines have yet to cross.
            along = min(1 / len(starts), 0.3) if source else 0.25
            label = f"{weight:.3f}".replace("-", "−")
            x, y = start + along * (end - start)
            ax.text(x, y, label, **{"color": colour} | text)
