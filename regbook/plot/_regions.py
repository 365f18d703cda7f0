"""Where a classifier predicts each class, over the plane of two predictors."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage

from regbook.common.text import literal
from regbook.formula import Design, design
from regbook.formula.columns import read_column
from regbook.formula.expressions import columns_of
from regbook.formula.rows import already_read
from regbook.formula.table import Table
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import as_fit
from regbook.plot._style import PALETTE, axes_or_new, draw_points

__all__ = ["class_regions"]

_MARKERS = "o^sDvPX"
_MOST_IN_LEGEND = 30
_MARGIN = 0.04


def class_regions(
    model: Any,
    formula: str | None = None,
    data: pd.DataFrame | None = None,
    *,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Tint the plane of two predictors by the class predicted there, under the rows themselves.

    `model` is a classifier or logit, ours or statsmodels', whose formula uses two numeric columns,
    perhaps through terms such as `I(a^2)`. A scikit-learn classifier fitted to a DataFrame of two
    columns also needs `formula` ("y ~ a + b") and `data`. `style` goes to the points.

    >>> fit = rb.lda("Species ~ Petal.Length + Petal.Width", rb.load("iris"))
    >>> class_regions(fit).get_xlabel()
    'Petal.Length'
    """
    if formula is None and data is None and not hasattr(model, "fit"):
        model = as_fit(model, Fit)
        rows = model.design
    elif formula is not None and data is not None and hasattr(model, "predict"):
        rows = design(formula, data, response="classes")
    else:
        raise TypeError(
            "Give a regbook classifier alone, or any fitted classifier with a formula and data."
        )
    plane = Plane(rows, cells=300)
    ax = axes_or_new(ax)
    plane.draw_rows(ax, **style)
    plane.draw_regions(ax, plane.codes(model.predict(plane.grid)))
    return ax


def class_colours(count: int) -> np.ndarray:
    """Return an RGBA row for each class: the house palette, or a spectrum if that is too short."""
    if count <= len(PALETTE):
        return to_rgba_array(PALETTE[:count])
    return mpl.colormaps["turbo"](np.linspace(0.05, 0.95, count))


class Plane:
    """The rectangle that holds a design's rows, cut into `cells` by `cells` with centres `grid`.

    An explorer draws the rows once, calls `draw_regions(..., animated=True)`, and on each move
    hands the image `set_data(plane.picture(codes))`.
    """

    def __init__(self, rows: Design, cells: int = 150) -> None:
        if rows.classes is None:
            raise ValueError(
                f"Regions are for classes, and the response {rows.y.name!r} holds numbers. "
                f'If they stand for classes, write "factor({rows.response.text}) ~ ...".'
            )
        self.rows, self.classes, self.cells = rows, rows.classes, cells
        self.points = _two_columns(rows)
        low, high = self.points.min().to_numpy(), self.points.max().to_numpy()
        edges = np.linspace(low - _MARGIN * (high - low), high + _MARGIN * (high - low), cells + 1)
        self.extent = (edges[0, 0], edges[-1, 0], edges[0, 1], edges[-1, 1])
        centres = (edges[1:] + edges[:-1]) / 2
        if any(term.label not in self.points for term in rows.formula.predictors):
            # A term such as log(a) may be undefined beyond the data: repeat the edge there.
            centres = np.clip(centres, low, high)
        across, up = np.meshgrid(*centres.T)
        self.grid = already_read(dict(zip(self.points, [across.ravel(), up.ravel()], strict=True)))
        self.colours = class_colours(len(self.classes))
        self._tints = np.round(255 * self.colours * [1, 1, 1, 0.27]).astype(np.uint8)

    def codes(self, predicted: Any) -> np.ndarray:
        """Number the predicted classes from 0. A logit's probability above 0.5 counts as 1."""
        predicted = pd.Series(predicted)
        if predicted.dtype.kind == "f" and not predicted.isin(self.classes).all():
            if len(self.classes) == 2 and predicted.between(0, 1).all():
                return (predicted > 0.5).to_numpy(np.intp)
        elif predicted.isin(self.classes).all():
            return self.classes.get_indexer(pd.Index(predicted.to_numpy()))
        raise ValueError(f"The model must predict the classes of {self.rows.y.name!r}.")

    def picture(self, codes: np.ndarray) -> np.ndarray:
        """Turn a class number for each point of the grid into translucent pixels."""
        return self._tints[np.reshape(codes, (self.cells, self.cells))]

    def draw_regions(self, ax: Axes, codes: np.ndarray, **options: Any) -> AxesImage:
        """Tint the axes by a class number for each point of the grid."""
        placing: Any = {"extent": self.extent, "origin": "lower", "aspect": "auto"}
        return ax.imshow(self.picture(codes), interpolation="nearest", **placing | options)

    def draw_rows(self, ax: Axes, **style: Any) -> None:
        """Draw the rows with a colour and a marker for each class, and a legend above."""
        codes = self.rows.numbers
        for code, label in enumerate(self.classes):
            own = {"color": self.colours[code], "marker": _MARKERS[code % len(_MARKERS)]}
            line = draw_points(ax, *self.points.to_numpy()[codes == code].T, **own)
            line.set(label=literal(label), markersize=min(line.get_markersize(), 4.2))
            line.set(**style)
        across, up = map(literal, self.points.columns)
        ax.set(xlabel=across, ylabel=up)
        if len(self.classes) <= _MOST_IN_LEGEND:
            legend = ax.legend(
                loc="lower right",
                bbox_to_anchor=(1, 0.99),
                ncols=max(4, -(-len(self.classes) // 3)),
                borderaxespad=0,
                columnspacing=0.6,
                handletextpad=0,
            )
            for handle in legend.get_lines():
                handle.set(alpha=1, markersize=6)


def _two_columns(rows: Design) -> pd.DataFrame:
    """Return the two numeric columns from which the formula's predictors are made."""
    names = columns_of(rows.formula.predictors)
    factors = rows.coding.levels or any(v.factor_columns for v in rows.formula.predictors)
    if len(names) != 2 or factors:
        raise ValueError(
            'Regions are drawn over two numeric predictors, as in "y ~ a + b"; '
            f"got {rows.formula.text!r}."
        )
    table = Table(rows.data)
    columns = {name: np.asarray(read_column(table[name]), float)[rows.complete] for name in names}
    for name, column in columns.items():
        if not np.ptp(column):
            raise ValueError(f"{name!r} is the same in every row. Choose a predictor that varies.")
    return pd.DataFrame(columns)
