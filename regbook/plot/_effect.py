"""The fitted response against one predictor, with the others held fixed."""

from collections.abc import Mapping
from functools import partial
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

__all__ = ["effect"]

_MOST_LINES, _MOST_LEVELS = 12, 60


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

    `by` draws a line for each level of a factor, or at each quartile of a number. The other columns
    stay at their median or commonest level, unless `at` gives a value; the title lists them. A fit
    with no intervals, such as a forest, has no band. With three or more classes, each has a line.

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
    is_factor = x.dtype == "category"
    grid = _levels(x, _MOST_LEVELS) if is_factor else _spaced(x)
    curves: dict[str, pd.DataFrame] = {}
    for level in [None] if by is None else _settings(columns[by]):
        new = pd.DataFrame({predictor: grid, **held, **({} if by is None else {by: level})})
        curves |= _curves(fit, new, alpha, "" if by is None else _written(level))

    ax = axes_or_new(ax)
    looks = zip(cycle(PALETTE), cycle(["-", "--", "-.", ":"]), cycle("osD^v"))
    for place, (name, curve) in enumerate(curves.items()):
        colour, dashes, marker = next(looks)
        look: Any = {"linestyle": "none", "marker": marker} if is_factor else {"linestyle": dashes}
        shift = (place - (len(curves) - 1) / 2) * 0.5 / len(curves)
        across = np.arange(len(grid)) + shift if is_factor else grid
        look |= {"color": colour, "label": literal(name)} | normalize_kwargs(style, Line2D)
        ax.plot(across, curve["estimate"], **look)
        if "lower" in curve:
            band = partial(ax.fill_between, alpha=0.18, linewidth=0)
            (ax.vlines if is_factor else band)(
                across, curve["lower"], curve["upper"], color=look["color"]
            )
    _finish(ax, x, grid)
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


def _settings(column: pd.Series) -> Any:
    if column.dtype == "category":
        return _levels(column, _MOST_LINES)
    if column.nunique() <= 5:
        return column.dropna().drop_duplicates().sort_values()
    return column.quantile([0.25, 0.5, 0.75], "lower").unique()


def _spaced(column: pd.Series) -> pd.Series:
    return column.min() + pd.Series(np.linspace(0, 1, 200)) * (column.max() - column.min())


def _curves(fit: Any, new: pd.DataFrame, alpha: float, name: str) -> dict[str, pd.DataFrame]:
    if fit.classes is not None and len(fit.classes) > 2:
        if name:
            raise ValueError("Each class has a line already. Leave by= out, and set it with at=.")
        chances = fit.predict_proba(new)
        return {str(label): chances[label].to_frame("estimate") for label in chances}
    return {name: fit.mean_and_band(new, alpha)}


def _finish(ax: Axes, x: pd.Series, grid: Any) -> None:
    """Name a factor's levels; for a number, mark where the data lie."""
    if x.dtype == "category":
        turn = 90 if sum(len(str(level)) for level in grid) > 50 else 0
        ax.set_xticks(range(len(grid)), map(literal, grid), rotation=turn)
        ax.set_xlim(-0.5, len(grid) - 0.5)
    else:
        rug = x.quantile(np.linspace(0, 1, min(len(x), 300)), "nearest")
        look: Any = {"color": GREY, "alpha": 0.5, "transform": ax.get_xaxis_transform()}
        ax.plot(rug, np.full(len(rug), 0.015), "|", **look)


def _written(value: Any) -> str:
    return f"{value:,.6g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
