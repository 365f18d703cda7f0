"""A neural network, drawn with its weights."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regbook.common.arguments import require_result
from regbook.common.text import literal
from regbook.models.classification.network import NetworkFit
from regbook.plot._style import BLUE, GREY, RED, axes_or_new

__all__ = ["network"]

_MOST_UNITS, _MOST_LABELS = 40, 24


def network(fit: NetworkFit, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a network from left to right: neuralnet's `plot` (Figure 11.7).

    A positive weight is a solid blue line and a negative one dashed red, thicker as it grows. The
    unit marked 1 supplies the biases. In a layer with up to 24 weights, each unit lists its bias
    and the weight of each input. `style` goes to that text.

    >>> network(rb.network("mpg ~ wt + hp", rb.load("mtcars"), 2)).axison
    False
    """
    require_result(fit, NetworkFit, "rb.network()")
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
        _draw_weights(ax, table.to_numpy(), starts, ends)
        _draw_unit(ax, starts[0, 0], starts[0, 1], "1")
        for (name, weights), (x, y) in zip(table.items(), ends, strict=True):
            if table.size <= _MOST_LABELS:
                label = f"{name}\n{_weighted_sum(weights)}"
                _draw_unit(ax, x, y, label, **{"fontsize": 9} | style)
            else:
                _draw_unit(ax, x, y, name)
    for name, height in zip(layers[0], heights[0], strict=True):
        _draw_unit(ax, 0, height, name)
    ax.set(xlim=(-0.15, len(layers) - 0.85), ylim=(0, 1.12))
    ax.set_axis_off()
    return ax


def _weighted_sum(weights: pd.Series) -> str:
    """Write out what a unit adds up: its bias, and then a line for each input."""
    sources = ["", *(f" {name}" for name in weights.index[1:])]
    forms = ["+.2g" if 0 < abs(weight) < 0.01 else "+.3f" for weight in weights]
    numbers = [text.replace("-", "−") for text in map(format, weights, forms)]
    return "\n".join(number + source for number, source in zip(numbers, sources, strict=True))


def _draw_unit(ax: Axes, x: float, y: float, label: object, /, **style: Any) -> None:
    box = {"boxstyle": "round,pad=0.5,rounding_size=0.9", "facecolor": "white", "edgecolor": GREY}
    text: Any = {"ha": "center", "va": "center", "multialignment": "left", "bbox": box}
    ax.text(x, y, literal(label), **text | style)


def _draw_weights(ax: Axes, weights: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> None:
    largest = np.abs(weights).max()
    for (source, unit), weight in np.ndenumerate(weights):
        colour, dashes = (BLUE, "-") if weight >= 0 else (RED, "--")
        width = 0.5 + 2.5 * np.sqrt(abs(weight) / largest)
        ax.plot(*np.c_[starts[source], ends[unit]], dashes, color=colour, lw=width, alpha=0.55)
