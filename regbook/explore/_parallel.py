"""The number of lines in parallel coordinates, and the k of their density."""

import numpy as np
import pandas as pd

from regbook.common.arguments import require_whole
from regbook.common.text import some_of
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import choice, whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import dropped_note
from regbook.formula.row_order import by_value
from regbook.formula.standardising import standardised
from regbook.models.neighbours.knn import default_count
from regbook.plot._parallel import (
    STANDARD_UNITS,
    Density,
    draw_axes,
    draw_lines,
    measurements,
    segments,
)
from regbook.plot._style import BLUE, label_axes

__all__ = ["parallel_coordinates"]

_KINDS = {"most typical": 1, "least typical": -1}
_MOST_LINES = 50
_MOST_SEGMENTS = 400  # More than this cannot be drawn as fast as a hand moves.
_BACKGROUND_LINES = 300
_MOST_LISTED = 10


@styled
def parallel_coordinates(
    data: pd.DataFrame, m: int | None = None, *, k: int | None = None, max_k: int | None = None
) -> Explorer:
    """Choose how many of the most or least typical rows to draw, and the k (Section 6.7.3.2).

    The rows are those of `rb.typical_rows`, the strongest the most extreme, over a grey sample of
    all the rows. It starts with `m` (10) lines, the least typical if negative. The slider for k
    starts at `k` (50) and ends at `max_k` (100), where there are rows enough.
    """
    columns, _, rows = measurements(data, None)
    count = len(columns)
    max_k = min(100, count - 1) if max_k is None else max_k
    density, heights = Density(columns, max_k), standardised(columns).to_numpy()
    m = min(10, count) if m is None else m
    k = min(default_count(50, count, others=True), max_k) if k is None else k
    require_whole("k", k, 1, max_k)
    lines_shown = len(density.extremes(m, k))
    most = min(_MOST_LINES, count, max(_MOST_SEGMENTS // columns.shape[1], 10))

    figure, ax = panels()
    sample = np.random.default_rng(0).permutation(by_value(columns))[:_BACKGROUND_LINES]
    draw_lines(ax, heights[sample], len(sample), color="0.7")
    lines = draw_lines(ax, heights[:1], 1, linewidth=1.4, color=BLUE, animated=True)
    draw_axes(ax, columns.columns)
    pad = 0.04 * np.ptp(heights)
    ax.set_ylim(heights.min() - pad, heights.max() + pad)
    label_axes(ax, "", STANDARD_UNITS)

    def update(kind: str, m: int, k: int) -> Values:
        chosen = density.extremes(_KINDS[kind] * m, k)
        lines.set_segments(list(segments(heights[chosen[::-1]])))
        lines.set_alpha(np.linspace(1, 0.35, m)[::-1].tolist())
        return {"rows (most extreme first)": some_of(map(str, columns.index[chosen]), _MOST_LISTED)}

    return Explorer(
        figure,
        update,
        note=dropped_note(rows),
        kind=choice("show", _KINDS, "most typical" if m > 0 else "least typical"),
        m=whole("lines", 1, max(most, lines_shown), lines_shown),
        k=whole("k", 1, max_k, k),
    )
