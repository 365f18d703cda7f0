"""A tree as a flow chart."""

import textwrap
from collections.abc import Container
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D

from regbook.common.arguments import require_result, require_whole
from regbook.common.text import literal
from regbook.models.trees.tree_fit import TreeFit
from regbook.plot._partition import leaf_colours
from regbook.plot._style import GREY, axes_or_new

__all__ = ["tree"]

_ROOMY = 8  # Up to this many leaves, every node has room for its details.
_QUESTION_DROP = 0.52
_LETTER_INCHES = 0.00875  # for each point of its size


def tree(fit: TreeFit, *, max_leaves: int = 24, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a tree as a flow chart: rpart.plot's `rpart.plot` and `prp` (Figures 10.1 and 10.2).

    A case goes left where the condition holds. In a small tree every node shows its prediction,
    its number of rows and, for up to four classes, their shares. Of a tree with more than
    `max_leaves` leaves the top is drawn, and an arrowhead marks a node that is split further.
    `style` goes to the text.

    >>> tree(rb.tree("Species ~ .", rb.load("iris"))).texts[0].get_text()
    'Petal.Length < 2.45'
    """
    require_result(fit, TreeFit, "rb.tree() or rb.ctree()")
    chart = FlowChart(fit, require_whole("max_leaves", max_leaves, 2, 100))
    roomy = len(chart.ends) <= _ROOMY
    if ax is None:
        ax = axes_or_new(None)
        width = max(len(chart.ends) * 1.3 if roomy else chart.inches(8), 4.5)
        ax.figure.figure.set_size_inches(width, (chart.depth + 1) * (1.05 if roomy else 0.62))
    chart.draw(ax, chart.shown if roomy else chart.ends, details=roomy, **style)
    chart.mark_further(draw_arrowheads(ax), fit.splits.index)
    return ax


class FlowChart:
    """The layout of a tree's top. Each end has a slot of width 1, and each level a height of 1."""

    def __init__(self, fit: TreeFit, max_leaves: int) -> None:
        self.fit = fit
        weight = fit.split_strengths()
        self.opened = sorted(weight, key=lambda k: (-weight[k], k))[: max_leaves - 1]
        self.shown = [k for k in fit.structure if k == 1 or k // 2 in self.opened]
        self.ends = [k for k in self.shown if k not in self.opened]
        self.depth = max(self.shown).bit_length() - 1
        self.x = {k: float(slot) for slot, k in enumerate(self.ends)}
        self._spans = {k: (slot - 0.5, slot + 0.5) for k, slot in self.x.items()}
        for k in sorted(self.opened, reverse=True):
            self.x[k] = (self.x[2 * k] + self.x[2 * k + 1]) / 2
            self._spans[k] = (self._spans[2 * k][0], self._spans[2 * k + 1][1])

    def inches(self, fontsize: float) -> float:
        """The width needed without details. A box has one slot to itself, and a question two."""
        lines = [line for k in self.opened for line in self._question(k).splitlines()]
        boxes = [len(self._label(k, details=False)) + 2 for k in self.ends]
        letters = max([*boxes, *(len(line) / 2 + 0.5 for line in lines)])
        return len(self.ends) * letters * fontsize * _LETTER_INCHES

    def area_below(self, number: int) -> list[tuple[float, float]]:
        """The corners of the area that holds a node's question and everything under it."""
        (left, right), top = self._spans[number], _height(number) - 0.27
        return [(left, top), (right, top), (right, -self.depth - 1), (left, -self.depth - 1)]

    def draw(self, ax: Axes, boxed: list[int], *, details: bool, **style: Any) -> None:
        """Draw the branches and questions, and a box for each node in `boxed`."""
        style = {"ha": "center", "va": "center", "fontsize": 9 if details else 8} | style
        for number in self.opened:
            self._draw_fork(ax, number, starts_at_box=number in boxed, style=style)
        colours = leaf_colours(self.fit)
        for number in boxed:
            edge = colours[number]
            face = 1 - (0.3 if number in self.ends else 0.12) * (1 - np.array(to_rgb(edge)))
            box = {"boxstyle": "round,pad=0.3", "facecolor": face, "edgecolor": edge}
            text = literal(self._label(number, details))
            ax.text(self.x[number], _height(number), text, **{"bbox": box} | style)
        ax.set_xlim(-0.6, len(self.ends) - 0.4)
        ax.set_ylim(-self.depth - 0.5, 0.4 if 1 in boxed else -0.1)
        ax.set_axis_off()

    def mark_further(self, arrowheads: Line2D, split: Container[int]) -> None:
        """Put an arrowhead under each end of the chart that is among the nodes `split`."""
        marked = [number for number in self.ends if number in split]
        arrowheads.set_data([self.x[k] for k in marked], [_height(k) - 0.36 for k in marked])

    def _draw_fork(self, ax: Axes, number: int, starts_at_box: bool, style: dict[str, Any]) -> None:
        x, y = self.x[number], _height(number)
        left, right, bar = self.x[2 * number], self.x[2 * number + 1], y - _QUESTION_DROP
        line: Any = {"color": GREY, "linewidth": 0.9}
        ax.plot([left, left, right, right], [y - 1, bar, bar, y - 1], **line)
        if starts_at_box or number > 1:
            ax.plot([x, x], [y, bar], **line)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        ax.text(x, bar, literal(self._question(number)), **{"bbox": backing} | style)
        if number == 1:
            for answer, end, side in (("yes ", left, "right"), (" no", right, "left")):
                beside: dict[str, Any] = {"ha": side, "color": GREY}
                ax.text(end, bar - 0.12, answer, **style | beside)

    def _question(self, number: int) -> str:
        rule = self.fit.rule(2 * number, digits=5)
        return textwrap.fill(rule, 22, max_lines=2, placeholder=" …")

    def _label(self, number: int, details: bool) -> str:
        node, classes = self.fit.structure[number], self.fit.classes
        name = f"{node.value:.4g}" if classes is None else str(classes[node.value.argmax()])
        lines = [name if len(name) <= 12 else name[:11] + "…"]
        if details and classes is not None and len(classes) <= 4:
            lines.append(" ".join(f"{share:.2f}".removeprefix("0") for share in node.value))
        if details:
            lines.append(f"n = {node.size:,}")
        return "\n".join(lines)


def draw_arrowheads(ax: Axes) -> Line2D:
    """Return an empty line of arrowheads, for `FlowChart.mark_further`."""
    return ax.plot([], [], "v", color=GREY, markersize=4)[0]


def _height(number: int) -> int:
    return 1 - number.bit_length()
