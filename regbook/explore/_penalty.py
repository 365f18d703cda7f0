"""Shrinkage, by the size of λ: the same three panels for ridge and for the LASSO."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from regbook.common.text import literal
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import logarithmic
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import dropped_note
from regbook.models.shrinkage.lasso import lasso_path
from regbook.models.shrinkage.penalty_choice import PenaltyChoice
from regbook.models.shrinkage.penalty_path import PenaltyPath, require_penalties
from regbook.models.shrinkage.ridge import ridge_trace
from regbook.plot._shrinkage import PER_SD, draw_slopes, penalty_errors, prominent, slopes_at
from regbook.plot._style import GREEN, GREY, PALETTE, label_axes

__all__ = ["lasso", "ridge"]

_STEPS = 120
_MOST_BARS = 12


@styled
def ridge(
    formula: str,
    data: pd.DataFrame,
    *,
    penalty: float = 0.1,
    folds: int | None = None,
    seed: Any = 0,
) -> Explorer:
    """Slide ridge's λ, and watch the slopes shrink and the error respond (Section 8.3).

    λ is on the scale of `rb.ridge_trace` and Figure 8.1. The slopes are drawn per standard
    deviation, and listed in the data's units. Cross-validation uses 10 `folds` if there are enough
    rows; between the slider's stops its error is interpolated.
    """
    trace = ridge_trace(formula, data, 1e-4)
    # No eigenvalue exceeds the number of predictors, so beyond this every slope is near zero.
    top = 10 ** np.ceil(np.log10(max(100, 5 * trace.params.shape[1])))

    def size(penalty: float, slopes: np.ndarray) -> Values:
        return {"effective predictors": round(trace.df_at(penalty) - 1, 2)}

    return _explorer(trace, (1e-4, top), penalty, folds, seed, size)


@styled
def lasso(
    formula: str,
    data: pd.DataFrame,
    *,
    penalty: float | None = None,
    folds: int | None = None,
    seed: Any = 0,
) -> Explorer:
    """Slide the LASSO's λ, and watch the slopes reach zero one by one (Section 8.4).

    λ is on the scale of `rb.lasso_path`. The rest is as in `rb.explore.ridge`.
    """
    path = lasso_path(formula, data)
    high, low = path.grid[[0, -1]]
    if not high:
        raise ValueError(
            f"No predictor is correlated with {path.design.y.name!r}, so every slope is zero at "
            "every λ. Check that the response and the predictors vary."
        )

    def size(penalty: float, slopes: np.ndarray) -> Values:
        return {"predictors kept": np.count_nonzero(slopes)}

    start = float(f"{high / 10:.2g}") if penalty is None else penalty
    return _explorer(path, (low, 1.5 * high), start, folds, seed, size)


def _explorer(
    path: PenaltyPath,
    span: tuple[float, float],
    start: float,
    folds: int | None,
    seed: Any,
    size: Callable[[float, np.ndarray], Values],
) -> Explorer:
    if not require_penalties("penalty", [start])[0]:
        raise ValueError("penalty must be above 0, since the slider is logarithmic.")
    stops = np.geomspace(min(span[0], start), max(span[1], start), _STEPS + 1)
    folds = min(10, path.nobs) if folds is None else folds
    choice = path.cross_validate(folds=folds, seed=seed, lambdas=stops)
    spreads = path.spreads.to_numpy()
    curves = slopes_at(path, stops) * spreads
    shown = np.sort(curves.columns.get_indexer(prominent(curves, _MOST_BARS)))
    shown = np.arange(len(spreads)) if len(spreads) <= _MOST_BARS or not shown.size else shown

    figure, axes = panels(2, rows=2, height=4.3, width_ratios=[3, 2], height_ratios=[3, 2])
    for unused in axes[:, 1]:
        unused.remove()
    trace, errors = axes[:, 0]
    trace.sharex(errors)
    colours = draw_slopes(trace, curves, prominent(curves, len(PALETTE)))
    shades = [colours.get(name, GREY) for name in curves.columns[shown]]
    _draw_errors(errors, choice)
    trace.label_outer()
    label_axes(trace, "", "slope per s.d.", f"{path.method}: every λ")
    rules = [ax.axvline(start, color="black", linewidth=1, animated=True) for ax in (trace, errors)]
    dots = trace.scatter(
        shown * 0 + start, shown * 0, 45, shades, zorder=4, clip_on=False, animated=True
    )
    (error_dot,) = errors.plot([], [], "o", color="black", zorder=4, clip_on=False, animated=True)
    bars = _Bars(figure.add_subplot(trace.get_gridspec()[:, 1]), curves, shown, shades)

    def update(penalty: float) -> Values:
        slopes = path.coefficients(penalty)[0, 1:]
        error = float(np.interp(np.log(penalty), np.log(stops), choice.errors.to_numpy()))
        heights = (slopes * spreads)[shown]
        for rule in rules:
            rule.set_xdata([penalty, penalty])
        dots.set_offsets(np.column_stack([np.full(len(shown), penalty), heights]))
        error_dot.set_data([penalty], [error])
        bars.show(heights)
        listed = pd.Series(slopes[shown], curves.columns[shown])
        numbers = {"cross-validated error": error, "best λ": choice.best}
        return numbers | dict(size(penalty, slopes)) | {"slopes": listed}

    slider = logarithmic("λ", stops[0], stops[-1], start, _STEPS)
    return Explorer(figure, update, note=dropped_note(path.design), penalty=slider)


def _draw_errors(ax: Axes, choice: PenaltyChoice) -> None:
    """Draw the held-out error, and below it the training error, which can only rise with λ."""
    path, stops = choice.path, choice.errors.index.to_numpy()
    penalty_errors(choice, ax=ax, label="cross-validated")
    misses = path.design.x.to_numpy() @ path.coefficients(stops).T
    misses -= path.design.y.to_numpy()[:, None]
    training = np.einsum("ij,ij->j", misses, misses) / path.nobs
    ax.plot(stops, training, "--", color=GREEN, linewidth=1.5, label="training")
    ax.set(xlim=stops[[0, -1]], ylim=(0, None), ylabel="mean sq. error")
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.xaxis.set_major_locator(LogLocator(numticks=8))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, fontsize=9.5)


class _Bars:
    """The slopes at one λ, as bars, against the outlines that they fill at the least λ."""

    def __init__(
        self, ax: Axes, curves: pd.DataFrame, shown: np.ndarray, shades: list[str]
    ) -> None:
        title = "This λ"
        if len(shown) < curves.shape[1]:
            title += f" ({len(shown)} of {curves.shape[1]:,})"
        curves, places = curves.iloc[:, shown], range(len(shown))
        outline: Any = {"fill": False, "edgecolor": "#444444", "linewidth": 0.7, "zorder": 2}
        ax.barh(places, curves.iloc[0], 0.62, animated=True, **outline)
        self._bars = ax.barh(places, curves.iloc[0], 0.62, color=shades, animated=True)
        ax.axvline(0, color=GREY, linewidth=0.8)
        low, high = min(curves.min(axis=None), 0), max(curves.max(axis=None), 0)
        pad = 0.06 * (high - low) or 1
        ax.set(xlim=(low - pad, high + pad), ylim=(len(shown) - 0.4, -0.6))
        ax.set_yticks(
            places, [literal(f"{name[:23]}…" if len(name) > 23 else name) for name in curves]
        )
        for label, shade in zip(ax.get_yticklabels(), shades, strict=True):
            label.set_color(shade)
        ax.tick_params(left=False)
        ax.spines["left"].set_visible(False)
        label_axes(ax, f"{PER_SD}\n(outline: at the least λ)", "", title)

    def show(self, heights: np.ndarray) -> None:
        for bar, height in zip(self._bars, heights, strict=True):
            bar.set_width(height)
