"""The cut-off for an influential row, with the fit that is left."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.common.progress import progress
from regbook.common.text import literal
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import stepped
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import dropped_note
from regbook.models.assessment.influence import Influence
from regbook.plot._influence import draw_influence
from regbook.plot._style import GREY, RED

__all__ = ["influence"]

_MOST_DELETED = 1000
_MOST_COEFFICIENTS = 12


@styled
def influence(fit: Any, *, cutoff: float | None = None) -> Explorer:
    """Delete the rows whose influence passes a cut-off, and refit an `lm` or `glm` (6.8.1.1).

    A row's influence is `rb.influence(fit).largest`. The slider reaches as far as a fifth of the
    rows, and 1,000 at most. The 12 coefficients that move furthest are shown.
    """
    measures = Influence(fit)
    fit, largest = measures.fit, measures.largest.fillna(0).to_numpy()
    cutoffs = _cutoffs(largest, cutoff)
    refits = _refits(fit, largest, cutoffs)
    cutoffs = refits.index.tolist()
    shifts = (refits - fit.params) / fit.bse
    shifts = shifts.loc[:, shifts.abs().max().rank(ascending=False) <= _MOST_COEFFICIENTS]

    figure, (left, right) = panels(2, width_ratios=[3, 2])
    places = draw_influence(left, measures)
    left.set(title="The influence of each row alone", ylim=(0, 1.06 * cutoffs[-1]))
    rule = left.axhline(cutoffs[-1], color=RED, linewidth=1, animated=True)
    (marks,) = left.plot([], [], "o", color=RED, markersize=4, markeredgewidth=0, animated=True)
    bars = right.barh(range(shifts.shape[1]), 0, height=0.6, color=RED, animated=True)
    right.set_yticks(range(shifts.shape[1]), map(literal, shifts.columns))
    right.axvline(0, color=GREY, linewidth=1)
    extent = 1.08 * shifts.abs().max().max() or 1
    right.set(xlim=(-extent, extent), ylim=(shifts.shape[1] - 0.4, -0.6))
    right.set(xlabel="change (standard errors)", title="Deleting the red rows together")

    def update(cutoff: float) -> Values:
        deleted = largest > cutoff
        rule.set_ydata([cutoff, cutoff])
        marks.set_data(places[deleted], largest[deleted])
        for bar, shift in zip(bars, shifts.loc[cutoff].fillna(0), strict=True):
            bar.set_width(shift)
        table = pd.DataFrame({"all rows": fit.params, "refitted": refits.loc[cutoff]})
        return {"rows deleted": int(deleted.sum()), "coefficients": table.T[shifts.columns]}

    slider = stepped("cut-off", cutoffs, cutoffs[len(cutoffs) // 2] if cutoff is None else cutoff)
    unseen = fit.kept.sum() - shifts.shape[1]
    notes = [dropped_note(fit.design), f"Coefficients not drawn: {unseen:,}" if unseen > 0 else ""]
    return Explorer(figure, update, note="; ".join(filter(None, notes)), cutoff=slider)


def _cutoffs(largest: np.ndarray, start: float | None) -> list[float]:
    """Round numbers, from one that deletes many rows to one that deletes none."""
    low = np.sort(largest)[-1 - min(len(largest) // 5, _MOST_DELETED)]
    if not 0 < low < largest.max() < np.inf:
        raise ValueError("No row stands out: the fit is perfect, or there are too few rows.")
    spaced = np.geomspace(low, 1.06 * largest.max(), 40)
    cutoffs = {float(f"{value:.2g}") for value in spaced}
    if start is not None:
        if not isinstance(start, int | float) or not low <= start < np.inf:
            raise ValueError(f"cutoff must be a number, at least {low:.3g} here; got {start!r}.")
        cutoffs.add(start)
    return sorted(value for value in cutoffs if value >= low)


def _refits(fit: Any, largest: np.ndarray, cutoffs: list[float]) -> pd.DataFrame:
    """The coefficients at each cut-off, down to the last that leaves rows that can be fitted."""
    by_count, refits = {len(largest): fit.params}, {}
    for cutoff in progress(cutoffs[::-1], label="Refits"):
        kept = np.flatnonzero(largest <= cutoff)
        if len(kept) not in by_count:
            try:
                by_count[len(kept)] = fit.refit(fit.design.take(kept)).params
            except ValueError:
                if len(by_count) == 1:
                    raise
                break
        refits[cutoff] = by_count[len(kept)]
    return pd.DataFrame(refits).T[::-1]
