"""A tree on two predictors, as the rectangles into which it cuts their plane."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize

from regbook.common.arguments import require_result
from regbook.common.text import literal
from regbook.formula import Design
from regbook.models.trees.tree_fit import TreeFit
from regbook.plot._regions import Plane, class_colours
from regbook.plot._style import axes_or_new, draw_points, label_axes

__all__ = ["partition"]


def partition(fit: TreeFit, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw the leaves of a tree on two numeric columns as rectangles (Figure 10.3).

    Each is tinted by its prediction, over the rows themselves. `style` goes to the points.

    >>> partition(rb.tree("Species ~ Petal.Length + Petal.Width", rb.load("iris"))).get_ylabel()
    'Petal.Width'
    """
    require_result(fit, TreeFit, "rb.tree() or rb.ctree()")
    if not spans_plane(fit.design):
        raise ValueError(
            'A partition is drawn over two numeric columns that vary, as in "y ~ a + b"; '
            f"got {fit.formula!r}."
        )
    ax = axes_or_new(ax)
    Partition(ax, fit, **style).show(fit.nodes.index[fit.nodes["leaf"]].tolist())
    return ax


class Partition:
    """Draws a tree's rows. `show` lays the rectangles of any of its nodes over them, as `tiles`."""

    def __init__(self, ax: Axes, fit: TreeFit, **style: Any) -> None:
        points = fit.design.variables
        low, high = points.min().to_numpy(), points.max().to_numpy()
        whole = np.array([low - 0.04 * (high - low), high + 0.04 * (high - low)]).T
        if fit.classes is None:
            draw_points(ax, *points.to_numpy().T, **style)
            label_axes(ax, *points.columns)
            label = literal(f"mean {fit.design.y.name}")
            ax.figure.colorbar(_scale_of_means(fit), ax=ax, label=label, alpha=0.55)
        else:
            Plane(fit.design, cells=1).draw_rows(ax, **style)
        ax.set(xlim=whole[0], ylim=whole[1])
        self._bounds, self._colours = _bounds(fit, whole), leaf_colours(fit)
        self._opacity = 0.55 if fit.classes is None else 0.2
        self.tiles = PolyCollection([], edgecolors="#333333", linewidths=0.8)
        ax.add_collection(self.tiles, autolim=False)

    def show(self, numbers: list[int]) -> None:
        """Show these nodes' rectangles, and no others."""
        bounds: Any = np.array([self._bounds[number] for number in numbers])
        self.tiles.set_verts(bounds[:, [[0, 1]], [[0, 0], [1, 0], [1, 1], [0, 1]]])
        self.tiles.set_facecolor([(self._colours[k], self._opacity) for k in numbers])


def spans_plane(rows: Design) -> bool:
    """Say whether the predictors are just two numeric columns of the data, both varying."""
    points = rows.variables
    if points.shape[1] != 2 or rows.coding.levels:
        return False
    are_columns = all(list(v.columns) == [v.label] for v in rows.formula.predictors)
    return are_columns and bool((points.min() < points.max()).all())


def leaf_colours(fit: TreeFit) -> dict[int, Any]:
    """The colour of each node's prediction."""
    values = np.array([node.value for node in fit.structure.values()])
    if fit.classes is None:
        colours = _scale_of_means(fit).to_rgba(values)
    else:
        colours = class_colours(len(fit.classes))[values.argmax(axis=1)]
    return dict(zip(fit.structure, colours, strict=True))


def _scale_of_means(fit: TreeFit) -> ScalarMappable:
    means = fit.nodes["prediction"]
    return ScalarMappable(Normalize(means.min(), means.max()), mpl.colormaps["viridis"])


def _bounds(fit: TreeFit, whole: np.ndarray) -> dict[int, np.ndarray]:
    """Each node's rectangle: the low and high ends of each predictor."""
    bounds = {1: whole}
    for number, node in fit.structure.items():
        if split := node.split:
            below, above = bounds[number].copy(), bounds[number].copy()
            below[split.column, 1] = above[split.column, 0] = split.cut
            bounds[2 * number + split.flipped] = below
            bounds[2 * number + 1 - split.flipped] = above
    return bounds
