"""A stepwise search, one step at a time."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from regbook.common.arguments import require_result
from regbook.common.text import literal
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import dropped_note
from regbook.models.selection.stepwise import NO_MOVE, Stepwise
from regbook.plot._style import BLUE, GREY, ORANGE, RED, label_axes

__all__ = ["stepwise"]

_MOST_TERMS = 20


@styled
def stepwise(search: Stepwise, *, step: int = 0) -> Explorer:
    """Slide through the result of `rb.step_aic`, and see the moves open at each step (Section 9.7).

    A bar is the change in AIC if that term were dropped or added; the scale is linear within ±2
    and logarithmic beyond. A term that cannot move has no bar. Of a long formula, 20 terms are
    drawn, chiefly those that move first.
    """
    require_result(search, Stepwise, "rb.step_aic(fit)")
    if not search.moves:
        raise ValueError("This search made no move, so it has no steps to show. See its steps[0].")
    every_change = _changes(search)
    changes = every_change[_worth_drawing(search, every_change)]
    heights, inside = changes.to_numpy(), search.included[changes.columns].to_numpy()
    moves, path = search.moves, search.path.to_dict("records")

    figure, (left, right) = panels(2, width_ratios=[3, 2])
    drops, adds = _empty_bars(left, changes)
    (star,) = left.plot([], [], "*", color=RED, markersize=13, label="next move", animated=True)
    shown = {"backward": [drops], "forward": [adds], "both": [drops, adds]}[search.direction]
    left.legend(handles=[*shown, star], loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    right.plot(search.path.aic, color=GREY, marker="o" if len(moves) <= 30 else "")
    right.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    label_axes(right, "step", "AIC")
    (dot,) = right.plot([], [], "o", color="black", markersize=9, animated=True)

    def update(step: int) -> Values:
        _set_bars(drops, np.where(inside[step], heights[step], np.nan))
        _set_bars(adds, np.where(inside[step], np.nan, heights[step]))
        move = moves[step] if step < len(moves) else "stop"
        place = np.flatnonzero((changes.columns == move[2:]) & (step < len(moves)))
        star.set_data(heights[step, place], place)
        here = path[step]
        dot.set_data([step], [here["aic"]])
        return {"AIC": f"{here['aic']:.2f}", "coefficients": here["coefficients"], "next": move}

    unseen = every_change.shape[1] - changes.shape[1]
    notes = [dropped_note(search.design), f"{unseen:,} more terms are not drawn" if unseen else ""]
    slider = whole("step", 0, len(moves), step)
    return Explorer(figure, update, note="; ".join(filter(None, notes)), step=slider)


def _changes(search: Stepwise) -> pd.DataFrame:
    """Return the change in AIC from moving each term, with a row for each step."""
    rows = [
        (table.aic.drop(NO_MOVE) - table.aic[NO_MOVE]).rename(lambda move: move[2:])
        for table in search.steps
    ]
    return pd.DataFrame(rows, search.path.index).reindex(columns=search.included.columns)


def _worth_drawing(search: Stepwise, changes: pd.DataFrame) -> pd.Index:
    """Choose the first terms to move, then the strongest of those that never do."""
    moved = [move[2:] for move in search.moves]
    strongest = changes.iloc[-1].drop(moved).abs().dropna().sort_values(ascending=False).index
    ranked = [*moved[: _MOST_TERMS * 3 // 4], *strongest, *moved, *changes.columns]
    return changes.columns.intersection(list(dict.fromkeys(ranked))[:_MOST_TERMS], sort=False)


def _empty_bars(ax: Axes, changes: pd.DataFrame) -> list[Line2D]:
    """Lay out axes that hold every step, and return one line for drops and one for additions."""
    count, low, high = changes.shape[1], changes.min().min(), changes.max().max()
    ax.set_xscale("symlog", linthresh=2)
    powers = 10 ** np.arange(1, 10, 1 + (max(high, -low) > 1e4))
    ticks = [*-powers[::-1], -2, 0, 2, *powers]
    ax.set_xticks(ticks, [f"{tick:,}".replace("-", "\N{MINUS SIGN}") for tick in ticks], size=9.5)
    ax.set_xticks([], minor=True)
    names = [name if len(name) <= 24 else f"{name[:22]}…" for name in changes.columns]
    ax.set_yticks(range(count), map(literal, names), size=9.5)
    ax.set(xlim=(1.6 * min(low, -2), 1.6 * max(high, 2)), ylim=(count - 0.4, -0.6))
    ax.axvline(0, color="black", linewidth=0.8)
    ax.axvspan(-2, 2, color=GREY, alpha=0.12, linewidth=0, zorder=0)
    scale = "even scale in the band, logarithmic outside"
    label_axes(ax, f"change in AIC (left is better)\n{scale}", "")
    look = {"linewidth": min(120 / count, 9), "solid_capstyle": "butt"}
    return [
        ax.plot([], [], color=colour, label=label, animated=True, **look)[0]
        for colour, label in [(BLUE, "if dropped"), (ORANGE, "if added")]
    ]


def _set_bars(line: Line2D, lengths: np.ndarray) -> None:
    """Draw all the bars as one line with gaps, which is quicker than a rectangle each."""
    line.set_data(np.outer(lengths, [0, 1, np.nan]).ravel(), np.arange(len(lengths)).repeat(3))
