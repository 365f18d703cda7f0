"""Software Alchemy, by the number of chunks."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from regbook.common.arguments import require_whole
from regbook.common.progress import progress
from regbook.common.text import literal
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import stepped
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import dropped_note
from regbook.models.base.fit import Fit
from regbook.models.big.chunk_average import CoefficientAverage, chunk_average
from regbook.models.regression.linear import lm
from regbook.plot._style import BLUE, GREY, RED, label_axes

__all__ = ["chunks"]

_ROWS_PER_COEFFICIENT = 5
_MOST_NAMES = 10


@styled
def chunks(
    formula: str,
    data: pd.DataFrame,
    *,
    model: Callable[..., Fit] = lm,
    max_chunks: int = 128,
    **options: Any,
) -> Explorer:
    """Slide the number of chunks, and see how far their average strays (Section 12.1.1).

    A coefficient's gap is its distance from the full fit, in the full fit's standard errors. The
    slider doubles up to `max_chunks`, and stops earlier where chunks grow too small to be fitted.
    `model` and `options` are those of `rb.chunk_average`.
    """
    full = chunk_average(formula, data, model=model, chunks=1, **options)
    if not isinstance(full, CoefficientAverage):
        raise ValueError(
            "This explorer compares coefficients. Use a model such as rb.lm or rb.glm."
        )
    room = full.nobs // (_ROWS_PER_COEFFICIENT * int(full.kept.sum()))
    most = min(require_whole("max_chunks", max_chunks, 2), max(room, 2))
    by_count = {1: 0 * full.params}
    for count in progress([2**power for power in range(1, most.bit_length())], label="chunks"):
        try:
            fit: Any = chunk_average(formula, data, model=model, chunks=count, **options)
        except ValueError:
            if count == 2:
                raise
            break
        by_count[count] = (fit.params - full.params) / full.bse
    gaps = pd.DataFrame(by_count)[full.kept]
    if not np.isfinite(gaps.to_numpy()).all():
        raise ValueError("The model fits exactly, so there are no standard errors to measure by.")
    typical, largest = np.sqrt((gaps**2).mean()), gaps.abs().max()

    figure, (left, right) = panels(2)
    extent, places = max(1.1 * largest.max(), 1.2), np.arange(1, len(gaps) + 1)
    left.axhspan(-1, 1, color=GREY, alpha=0.15, linewidth=0)
    left.axhline(0, color=GREY, linewidth=1)
    left.set(xlim=(0.5, len(gaps) + 0.5), ylim=(-extent, extent))
    if len(gaps) <= _MOST_NAMES:
        names = [literal(name[:16]) for name in gaps.index]
        left.set_xticks(places, names, rotation=30, ha="right", rotation_mode="anchor")
    else:
        left.xaxis.set_major_locator(MaxNLocator(integer=True))
    label_axes(left, "coefficient", "gap (standard errors)", "Average minus full fit")
    (dots,) = left.plot(places, gaps[1], "o", color=BLUE, animated=True)
    right.plot(largest, color=RED, label="largest")
    right.plot(typical, color=BLUE, linestyle="--", label="root mean square")
    right.set_xscale("log", base=2)
    right.set_xticks(gaps.columns, gaps.columns)
    label_axes(right, "chunks", "gap (standard errors)")
    right.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    (marks,) = right.plot([], [], "o", color="black", clip_on=False, animated=True)

    def update(chunks: int) -> Values:
        dots.set_ydata(gaps[chunks])
        marks.set_data([chunks, chunks], [typical[chunks], largest[chunks]])
        return {
            "rows in a chunk": full.nobs // chunks,
            "root mean square gap": float(typical[chunks]),
            "largest gap": float(largest[chunks]),
            "largest in": gaps[chunks].abs().idxmax() if chunks > 1 else "none",
        }

    slider = stepped("chunks", list(by_count), min(16, max(by_count)))
    return Explorer(figure, update, note=dropped_note(full.design), chunks=slider)
