"""The Gauss-Newton method, one step at a time."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regbook.common.arguments import require_choice
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import choice, real, whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import Design
from regbook.formula.gaps import dropped_note
from regbook.formula.row_order import by_label
from regbook.formula.rows import already_read
from regbook.models.base.least_squares import qr_factor, solve
from regbook.models.regression.curves import Curve
from regbook.models.regression.nonlinear import NonlinearFit
from regbook.plot._style import BLUE, GREY, RED, draw_points, label_axes

__all__ = ["gauss_newton"]

_STEPS, _HALVINGS, _MOST_ROWS = 10, 10, 500
_RULES = ("full", "halved if worse")


@styled
def gauss_newton(
    formula: str,
    data: pd.DataFrame,
    *,
    start: Mapping[str, float],
    ranges: Mapping[str, tuple[float, float]] | None = None,
) -> Explorer:
    """Follow Gauss-Newton from a start that you choose (Sections 4.5.1 and 4.5.4).

    The formula and `start` are as for `nls`, with two parameters or more. The first two have
    sliders, `first` and `second`, and span the map, over `ranges` if given, as {"b": (0, 10)}. The
    map holds any others at their estimates. More than 500 rows are cut to a random 500.
    """
    curve = Curve(formula, data, start, None)
    if len(curve.names) < 2 or not curve.columns:
        raise ValueError(
            "This explorer needs a formula with a predictor and two parameters or more."
        )
    rows, note = _few_rows(curve.design)
    best = NonlinearFit(curve, rows)
    limits = _limits(best, ranges or {})

    figure, (left, right) = panels(2)
    show_fit = _draw_data(left, curve, rows)
    _draw_map(right, best, limits)
    (trail,) = right.plot([], [], "o-", color=BLUE, linewidth=1.2, markersize=4, animated=True)
    (dot,) = right.plot([], [], "o", color=BLUE, markersize=9, animated=True)
    step_from = lru_cache(1000)(lambda params, rule: _step(curve, rows, np.array(params), rule))

    def update(step: int, rule: str, first: float, second: float) -> Values:
        path = [(first, second, *curve.start[2:])]
        while len(path) <= step and (following := step_from(path[-1], rule)):
            path.append(following)
        params, spans = np.array(path[-1]), np.ptp(limits, axis=1)
        seen = np.clip(
            np.array(path)[:, :2], limits[:, 0] - 1e3 * spans, limits[:, 1] + 1e3 * spans
        )
        trail.set_data(*seen.T)
        dot.set_data(*seen[-1:].T)
        show_fit(params)
        numbers = {"estimates": pd.Series(params, curve.names)}
        sums = {"sum of squares": _squares(curve, rows, params), "minimum found by nls": best.ssr}
        stuck = {"stuck": f"no way on from step {len(path) - 1}"} if len(path) <= step else {}
        return numbers | sums | stuck

    first, second = (
        real(f"start of {name}", low, high, guess, 10 ** np.floor(np.log10((high - low) / 50)))
        for name, (low, high), guess in zip(curve.names, limits, curve.start, strict=False)
    )
    step, rule = whole("step", 0, _STEPS, 2), choice("step size", _RULES, _RULES[0])
    return Explorer(figure, update, note=note, step=step, rule=rule, first=first, second=second)


def _step(curve: Curve, rows: Design, params: np.ndarray, rule: str) -> tuple | None:
    """Regress the residuals on the derivatives, and move by the coefficients, if there are any."""
    with np.errstate(all="ignore"):
        r = qr_factor(curve.jacobian(params, rows), rows.y.to_numpy() - curve.at(params, rows))
        move = solve(r).params if np.isfinite(r).all() else np.nan
        if not np.isfinite(move).all():
            return None
        before = np.sum(r[:, -1] ** 2) * (1 + 1e-9)
    for trial in (params + move / 2**halvings for halvings in range(_HALVINGS + 1)):
        if rule == "full" or _squares(curve, rows, trial) <= before:
            return tuple(trial)
    return None


def _squares(curve: Curve, rows: Design, params: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        return float(np.sum((rows.y.to_numpy() - curve.at(params, rows)) ** 2))


def _few_rows(rows: Design) -> tuple[Design, str]:
    if len(rows) <= _MOST_ROWS:
        return rows, dropped_note(rows)
    chosen = np.random.default_rng(0).choice(len(rows), _MOST_ROWS, replace=False)
    note = f"Uses a random {_MOST_ROWS} of {dropped_note(rows) or f'{len(rows):,} rows'}"
    return rows.take(by_label(rows.index)[np.sort(chosen)]), note


def _limits(best: NonlinearFit, ranges: Mapping[str, tuple[float, float]]) -> np.ndarray:
    """Return the ends of the map's two axes, which by default reach past the start and the fit."""
    names, limits = best.curve.names[:2], []
    for name in ranges:
        require_choice("A name in ranges", name, names)
    for name, guess in zip(names, best.curve.start, strict=False):
        low, high = sorted([guess, best.params[name]])
        margin = max((high - low) / 2, 4 * best.bse[name], abs(high) / 100) or 1
        unit = 10 ** np.floor(np.log10(margin))
        around = unit * np.floor((low - margin) / unit), unit * np.ceil((high + margin) / unit)
        ends = ranges.get(name, around)
        if np.shape(ends) != (2,) or not ends[0] <= guess <= ends[1] or ends[0] == ends[1]:
            raise ValueError(f"The range of {name!r} must be (low, high) around its start: {ends}.")
        limits.append(ends)
    return np.array(limits, float)


def _draw_data(ax: Axes, curve: Curve, rows: Design) -> Callable[[np.ndarray], Any]:
    """Draw the data, and return a function that shows the fit at some parameters."""
    x, y = rows.variables.iloc[:, 0], rows.y
    if len(curve.columns) == 1 and x.dtype == float:
        across = np.linspace(x.min(), x.max(), 150)
        places, style = rows.encode(already_read({x.name: across})), "-"
    else:
        across, places, style = x, rows, "+"
    draw_points(ax, x, y)
    label_axes(ax, x.name, y.name, "The fit at this step")
    margin = np.ptp(y) / 4 or 1
    low, high = y.min() - margin, y.max() + margin
    (line,) = ax.plot(across, np.full(len(across), y.mean()), style, color=BLUE, animated=True)
    ax.set_ylim(low, high)
    far = 1e3 * (high - low)
    return lambda params: line.set_ydata(np.clip(curve.at(params, places), low - far, high + far))


def _draw_map(ax: Axes, best: NonlinearFit, limits: np.ndarray) -> None:
    across, up = (np.linspace(low, high, 60) for low, high in limits)
    others = best.params.to_numpy()[2:]
    rows = best.design  # Each call takes a line of the map, with a copy of the rows at each point.
    copies = rows.take(np.tile(np.arange(len(rows)), len(across)))
    with np.errstate(all="ignore"):
        fits = (best.curve.at([across.repeat(len(rows)), b, *others], copies) for b in up)
        misses = ((fit - copies.y.to_numpy()).reshape(len(across), -1) for fit in fits)
        squares = np.ma.masked_invalid([np.vecdot(line, line) for line in misses])
    levels = np.unique(np.quantile(squares.compressed(), np.linspace(0.07, 0.95, 10) ** 2))
    ax.contour(across, up, squares, levels, colors=GREY, linewidths=0.6)
    ax.plot(*best.params.iloc[:2], "x", color=RED, markersize=11, markeredgewidth=2)
    ax.set(xlim=limits[0], ylim=limits[1])
    label_axes(ax, best.curve.names[0], best.curve.names[1], "Sum of squares, lowest at the cross")
