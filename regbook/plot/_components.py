"""Figures for principal components."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from regbook.common.arguments import require_result
from regbook.models.selection.pca import Components
from regbook.plot._style import RED, axes_or_new, label_axes

__all__ = ["scree"]


def scree(components: Components, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw each component's share of the variance, and the running total (Section 9.9.3)."""
    require_result(components, Components, "rb.pca()")
    ax, numbers = axes_or_new(ax), range(1, len(components.sdev) + 1)
    style.setdefault("label", "each component")
    ax.bar(numbers, components.variance_share, **style)
    marker = "o" if len(numbers) <= 40 else ""
    ax.plot(numbers, components.cumulative_share, marker=marker, color=RED, label="running total")
    ax.set(xlim=(0.4, len(numbers) + 0.6), ylim=(0, 1.04))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    label_axes(ax, "principal component", "share of the variance")
    ax.legend(loc="center right")
    return ax
