"""The fitted response against one predictor, with the others held fixed."""

from collections.abc import Mapping
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from regbook.common.arguments import require_choice
from regbook.common.text import literal, some_of
from regbook.formula.expressions import columns_of
from regbook.formula.table import Table
from regbook.formula.values import as_factor
from regbook.models.assessment.plain_view import mean_label
from regbook.models.base.coefficients import require_alpha
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import as_fit
from regbook.plot._style import GREY, PALETTE, axes_or_new, label_axes
from regbook.plot._ticks import name_levels, space_ticks

__all__ = ["effect"]

_MOST_LINES, _MOST_LEVELS = 12, 60
_MOST_BANDS, _BARS = 3, 3  # More bands hide one another, so each line gets a few bars instead.


def effect(
    fit: Any,
    predictor: str,
    by: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    alpha: float = 0.05,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Plot the fitted mean against one column, with its confidence band: R's `visreg`.

    `by` draws a line for each level of a factor, or at each quartile of a number. Each line spans
    only its own rows; for a quartile, those nearest to it. More than three lines get bars in place
    of bands. The other columns stay at their median or commonest level, unless `at` gives a value;
    the title lists them. A fit with no intervals, such as a forest, has no band. With three or more
    classes, each has a line.

    >>> ax = effect(rb.lm("mpg ~ log(hp) * factor(am) + wt", rb.load("mtcars")), "hp", by="am")
    """
    fit, at, alpha = as_fit(fit, Fit), dict(at or {}), require_alpha(alpha)
    columns = _columns(fit)
    require_choice("predictor", predictor, columns)
    require_choice("by", by, [None, *(name for name in columns if name != predictor)])
    others = [name for name in columns if name not in (predictor, by)]
    for name in at:
        require_choice("A name in at", name, others)
    held = {name: at[name] if name in at else _typical(columns[name]) for name in others}
    x = columns[predictor]
    groups = {None: x} if by is None else _groups(x, columns[by])
    curves: dict[str, pd.DataFrame] = {}
    for level, own in groups.items():
        grid = _grid(own)
        new = pd.DataFrame({predictor: grid, **held, **({} if by is None else {by: level})})
        found = _curves(fit, new, alpha, "" if by is None else _written(level))
        curves |= {name: curve.set_axis(grid) for name, curve in found.items()}

    ax = axes_or_new(ax)
    _draw(ax, curves, x, normalize_kwargs(style, Line2D))
    _finish(ax, x)
    is_mean = fit.classes is None or len(fit.classes) == 2
    name = f"fitted {mean_label(fit)}" if is_mean else "fitted probability"
    label_axes(ax, predictor, name)
    settings = some_of((f"{name} = {_written(value)}" for name, value in held.items()), 12)
    ax.set_title(literal(fill(f"at {settings}", 70) if held else ""), size="small")
    if len(curves) > 1:
        ax.legend(title=literal(by or fit.design.y.name), loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _columns(fit: Fit) -> dict[str, pd.Series]:
    """The fitted rows of each column in use, as a category if the formula makes levels of it."""
    rows = fit.design
    factors = rows.formula.factor_columns
    table, columns = Table(rows.data[rows.complete]), {}
    for name, values in table.read(columns_of(rows.formula.inputs)).items():
        if name in factors or not isinstance(values, np.ndarray):
            columns[name] = pd.Series(as_factor(values)).cat.remove_unused_categories()
        else:
            columns[name] = table[name] if table.unit_of_time(name) else pd.Series(values)
    return columns


def _typical(column: pd.Series) -> Any:
    if column.dtype == "category":
        return column.mode().iloc[0]
    return column.quantile(0.5, "lower")  # A value that occurs, so a dummy stays 0 or 1.


def _levels(column: pd.Series, most: int) -> pd.Index:
    levels = column.cat.categories
    if len(levels) > most:
        raise ValueError(
            f"That column has {len(levels):,} levels; up to {most} can be drawn. Merge some."
        )
    return levels


def _groups(x: pd.Series, by: pd.Series) -> dict[Any, pd.Series]:
    """For each setting of `by`, the values of `x` in the rows at it, or nearest to it."""
    if by.dtype == "category":
        return {level: x[(by == level).to_numpy()] for level in _levels(by, _MOST_LINES)}
    typical = by if by.nunique() <= 5 else by.quantile([0.25, 0.5, 0.75], "lower")
    settings = typical.drop_duplicates().sort_values().tolist()
    nearest = np.argmin([abs(by - setting) for setting in settings], axis=0)
    return {setting: x[nearest == place] for place, setting in enumerate(settings)}


def _grid(x: pd.Series) -> pd.Index:
    """The levels that occur, or evenly spaced values from the least to the greatest."""
    if x.dtype == "category":
        levels = _levels(x, _MOST_LEVELS)
        return levels[levels.isin(x)]
    steps = pd.Series(np.linspace(0, 1, 200 if x.nunique() > 1 else 1))
    return pd.Index(x.min() + steps * (x.max() - x.min()))


def _curves(fit: Any, new: pd.DataFrame, alpha: float, name: str) -> dict[str, pd.DataFrame]:
    if fit.classes is not None and len(fit.classes) > 2:
        if name:
            raise ValueError("Each class has a line already. Leave by= out, and set it with at=.")
        chances = fit.predict_proba(new)
        return {str(label): chances[label].to_frame("estimate") for label in chances}
    return {name: fit.mean_and_band(new, alpha)}


def _draw(ax: Axes, curves: dict[str, pd.DataFrame], x: pd.Series, style: dict[str, Any]) -> None:
    """Draw each curve with its intervals: a band, or bars that avoid the other curves' bars."""
    looks = zip(cycle(PALETTE), cycle(["-", "--", "-.", ":"]), cycle("osD^v"))
    for place, (name, curve) in enumerate(curves.items()):
        colour, dashes, marker = next(looks)
        across, turn = curve.index.to_numpy(), (place + 0.5) / len(curves)
        if x.dtype == "category":
            across = x.cat.categories.get_indexer(curve.index) + (turn - 0.5) / 2
        is_line = x.dtype != "category" and len(curve) > 1
        look: Any = {"linestyle": dashes} if is_line else {"linestyle": "none", "marker": marker}
        look |= {"color": colour, "label": literal(name)} | style
        ax.plot(across, curve["estimate"], **look)
        if "lower" not in curve:
            continue
        limits = across, curve["lower"].to_numpy(), curve["upper"].to_numpy()
        if not is_line:
            ax.vlines(*limits, color=look["color"])
        elif len(curves) <= _MOST_BANDS:
            ax.fill_between(*limits, color=look["color"], alpha=0.18, linewidth=0)
        else:
            some = ((np.arange(_BARS) + turn) / _BARS * len(curve)).astype(int)
            ax.vlines(*(part[some] for part in limits), color=look["color"], linewidth=1)


def _finish(ax: Axes, x: pd.Series) -> None:
    """Name a factor's levels; for a number, mark where the data lie."""
    if x.dtype == "category":
        name_levels(ax, x.cat.categories)
        ax.set_xlim(-0.5, len(x.cat.categories) - 0.5)
    else:
        space_ticks(ax, x)
        rug = x.quantile(np.linspace(0, 1, min(len(x), 300)), "nearest")
        look: Any = {"color": GREY, "alpha": 0.5, "transform": ax.get_xaxis_transform()}
        ax.plot(rug, np.full(len(rug), 0.015), "|", **look)


def _written(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 10_000 else f"{value:,.6g}"  # A year has no comma.
    return str(value).removesuffix(" 00:00:00")
