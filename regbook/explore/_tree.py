"""How far to prune a tree."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from regbook.common.arguments import require_share
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import logarithmic, require_reachable
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import dropped_note
from regbook.models.trees.cart import survives
from regbook.models.trees.choose_cp import ChoiceOfCp, choose_cp
from regbook.plot._partition import Partition, spans_plane
from regbook.plot._style import GREEN, GREY, RED, label_axes
from regbook.plot._tree import FlowChart, draw_arrowheads

__all__ = ["tree"]

_MOST_LEAVES, _CHART_INCHES, _LETTERING = 12, 4.6, 10.5


@styled
def tree(
    formula: str, data: pd.DataFrame, *, cp: float = 0.01, min_cp: float = 0.001, **options: Any
) -> Explorer:
    """Slide cp, and watch a tree grow or be pruned (Section 10.4).

    The chart shows as many of the strongest splits as fit, with pruned branches faded. Beside it
    are the whole tree's errors, under its partition if the predictors are two numeric columns.
    The errors are as in `choose_cp`, which also takes the other options.
    """
    slider: Any = logarithmic("cp", require_share("min_cp", min_cp), 1, 1)
    require_reachable("cp", slider, cp)
    slider.value = cp
    choice = choose_cp(formula, data, min_cp=min_cp, **options)
    fit = choice.largest
    inner, critical = np.array(list(fit.critical_cp), int), np.array([*fit.critical_cp.values()])

    figure, left, above, right = _panels(with_partition=spans_plane(fit.design))
    charts = (FlowChart(fit, leaves) for leaves in range(_MOST_LEAVES, 1, -1))
    chart = next(chart for chart in charts if chart.inches(_LETTERING) <= _CHART_INCHES)
    chart.draw(left, chart.shown, details=False, fontsize=_LETTERING)
    veil = PolyCollection([], facecolor="white", alpha=0.88, zorder=5, animated=True)
    left.add_collection(veil, autolim=False)
    arrowheads = draw_arrowheads(left)
    arrowheads.set_animated(True)
    mark_errors = _errors(right, choice)
    partition = None if above is None else Partition(above, fit)
    if partition:
        partition.tiles.set_animated(True)

    def update(cp: float) -> Values:
        split = set(inner[survives(critical, cp)].tolist())
        leaves = [k for k in fit.structure if k not in split and (k == 1 or k // 2 in split)]
        veil.set_verts([chart.area_below(k) for k in leaves if k in chart.opened])
        chart.mark_further(arrowheads, split)
        mark_errors(cp)
        if partition:
            partition.show(leaves)
        return {"leaves": len(leaves), **choice.errors_at(cp)}

    return Explorer(figure, update, note=dropped_note(fit.design), cp=slider)


def _panels(*, with_partition: bool) -> tuple[Figure, Axes, Axes | None, Axes]:
    """Return the figure, and the axes of the chart, of any partition and of the errors."""
    if not with_partition:
        figure, (chart, errors) = panels(2, height=4, width_ratios=[6, 5])
        return figure, chart, None, errors
    figure, axes = panels(2, rows=2, height=5.2, width_ratios=[6, 5], height_ratios=[3, 2])
    axes[0, 0].set_subplotspec(axes[0, 0].get_gridspec()[:, 0])
    axes[1, 0].remove()
    return figure, axes[0, 0], axes[0, 1], axes[1, 1]


def _errors(ax: Axes, choice: ChoiceOfCp) -> Callable[[float], None]:
    cps = np.geomspace(choice.largest.cp, 1, 300)
    training, held_out = choice.errors_at(cps).values()
    ax.semilogx(cps, training, "--", color=GREEN, label="training")
    ax.semilogx(cps, held_out, color=RED, label="cross-validated")
    ax.xaxis.set_major_formatter("{x:g}")
    label_axes(ax, "cp", choice.fit.design.error_name)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    rule = ax.axvline(1, color=GREY, linewidth=1, animated=True)
    return lambda cp: rule.set_xdata([cp, cp])
