"""Figures for penalised fits: the slopes along a path, and the errors that choose λ."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from regbook.common.arguments import require_result
from regbook.common.text import literal
from regbook.models.shrinkage.lasso import LassoPath
from regbook.models.shrinkage.penalty_choice import PenaltyChoice
from regbook.models.shrinkage.penalty_path import PenaltyPath
from regbook.plot._style import BLUE, GREY, PALETTE, RED, axes_or_new, label_axes

__all__ = ["coefficient_path", "mallows_cp", "penalty_errors"]

FAINT = "#BBBBBB"
PER_SD = "slope per standard deviation"


def coefficient_path(
    path: PenaltyPath,
    *,
    standardised: bool = False,
    log: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw each slope against λ: the ridge trace (Figure 8.1), or a LASSO or elastic-net path.

    Slopes are in the data's units, or per standard deviation if `standardised`. With `log`, λ has
    a logarithmic axis. The seven predictors that stand out most are named; the rest are grey.
    """
    require_result(path, PenaltyPath, "rb.ridge_trace(), rb.lasso_path() or rb.elastic_net()")
    if log and not path.lambdas.any():
        raise ValueError("This path has only λ = 0, which no logarithm can show. Use log=False.")
    ax = axes_or_new(ax)
    tried = np.unique(np.r_[path.lambdas, path.grid] if log else path.lambdas)
    slopes = slopes_at(path, tried[tried > 0] if log else tried)
    named = prominent(slopes * path.spreads, len(PALETTE))
    draw_slopes(ax, slopes * path.spreads if standardised else slopes, named, **style)
    ax.set_xscale("log" if log else "linear")
    label_axes(ax, "λ", PER_SD if standardised else "slope")
    if len(named):
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def penalty_errors(choice: PenaltyChoice, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw held-out error against λ, within a band of one standard error (Section 8.3.2)."""
    require_result(choice, PenaltyChoice, "a path's cross_validate()")
    ax, errors = axes_or_new(ax), choice.errors
    look = _look(style, color=RED, label=choice.method)
    ax.plot(errors, **look)
    band = errors - choice.se, errors + choice.se
    ax.fill_between(errors.index, *band, color=look["color"], alpha=0.15, linewidth=0)
    star: Any = {"markersize": 13, "markeredgecolor": "white", "clip_on": False, "zorder": 3}
    ax.plot(choice.best, errors.min(), "*", color=look["color"], label="least error", **star)
    ax.set_xscale("log" if errors.index.min() > 0 else "linear")
    label_axes(ax, "λ", errors.name)
    ax.legend(loc="upper left")
    return ax


def mallows_cp(path: LassoPath, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw Cp at each step of a LASSO path, and ring the least (Sections 8.4.3 and 9.7.7.2)."""
    require_result(path, LassoPath, "rb.lasso_path()")
    best, ax = path.best_step, axes_or_new(ax)
    ax.plot(path.cp, **_look(style, color=BLUE, marker="o"))
    ax.plot(best, path.cp[best], "o", color=RED, markersize=12, fillstyle="none", label="least Cp")
    ax.set_yscale("log" if path.cp.min() > 0 else "symlog")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    label_axes(ax, "step", "Cp")
    ax.legend()
    return ax


def slopes_at(path: PenaltyPath, penalties: np.ndarray) -> pd.DataFrame:
    """Return a row of slopes for each penalty."""
    return pd.DataFrame(path.coefficients(penalties)[:, 1:], penalties, path.params.columns)


def prominent(slopes: pd.DataFrame, count: int) -> pd.Index:
    """Name the `count` columns that are largest on average along a path, largest first."""
    sizes = slopes.abs().mean()
    return sizes[sizes > 0].nlargest(count).index


def draw_slopes(ax: Axes, slopes: pd.DataFrame, named: pd.Index, **style: Any) -> dict[str, str]:
    """Draw the `named` columns in colour and the others in grey, and return the colours."""
    # Going by the formula's order keeps each predictor's colour from one figure to the next.
    few = slopes.columns if slopes.shape[1] <= len(PALETTE) else slopes.columns.intersection(named)
    colours = dict(zip(few, PALETTE, strict=False))
    others = slopes.drop(columns=few).to_numpy().T
    lines = [np.column_stack([slopes.index, line]) for line in others if line.any()]
    ax.add_collection(LineCollection(lines, colors=FAINT, linewidths=0.8, zorder=1))
    ax.axhline(0, color=GREY, linewidth=0.8)
    for name, colour in colours.items():
        marker = "o" if len(slopes) == 1 else ""
        ax.plot(slopes[name], **_look(style, color=colour, label=literal(name), marker=marker))
    return colours


def _look(style: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    return defaults | normalize_kwargs(style, Line2D)
