"""Why the LASSO gives zeros and ridge does not: a diamond and a disc, each met by an ellipse."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.optimize import brentq

from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import real
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import design
from regbook.formula.gaps import dropped_note
from regbook.models.regression.linear import LinearFit
from regbook.models.shrinkage.lasso import LassoPath
from regbook.models.shrinkage.ridge import RidgeTrace
from regbook.plot._style import BLUE, GREY, RED, label_axes

__all__ = ["constraint"]

_ANGLES = np.linspace(0, 2 * np.pi, 181)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


@styled
def constraint(formula: str, data: pd.DataFrame, *, budget: float = 0.3) -> Explorer:
    """Slide the limit on the size of two slopes, for the LASSO and for ridge (Figure 9.1).

    `budget` is the size allowed, as a share of the least-squares slopes' size: ‖b‖₁ for the LASSO
    and ‖b‖₂ for ridge. Slopes are per standard deviation. All the points of an ellipse have the
    same residual sum of squares, and the fit is where the smallest ellipse touches what is allowed.
    """
    rows = design(formula, data)
    if rows.predictors.shape[1] != 2:
        raise ValueError(f'This picture takes two predictors, as in "y ~ a + b"; got {formula!r}.')
    path = LassoPath(rows)
    if not LinearFit(rows).kept.all() or len(path.params) == 1:
        raise ValueError(
            "This picture needs a response that varies with the predictors, and predictors that "
            "are neither constant nor exactly collinear. Choose other columns."
        )
    trace, spreads = RidgeTrace(rows, np.zeros(1)), path.spreads.to_numpy()
    bends = path.standardised.to_numpy()
    best, sizes = bends[-1], abs(bends).sum(axis=1)

    def lasso(share: float) -> np.ndarray:
        return np.array([np.interp(share * sizes[-1], sizes, slopes) for slopes in bends.T])

    def ridge(share: float) -> np.ndarray:
        def fit(penalty: float) -> np.ndarray:
            return trace.coefficients(penalty)[0, 1:] * spreads

        # No eigenvalue exceeds 2, so by λ = 2/share the fit is within the budget.
        allowed = min(share, 1) * np.hypot(*fit(0))
        return fit(
            brentq(lambda penalty: np.hypot(*fit(penalty)) - allowed, 0, 2 / share, xtol=1e-18)
        )

    figure, (left, right) = panels(2, height=3.8, sharex=True, sharey=True)
    root = np.linalg.cholesky(rows.predictors.corr().to_numpy())
    diamond = _Panel(left, best, root, _CIRCLE[::45] * sizes[-1])
    disc = _Panel(right, best, root, _CIRCLE * np.hypot(*best))
    across, up = (f"slope of {name}, per s.d." for name in path.params.columns)
    label_axes(left, across, up, "LASSO: |b₁| + |b₂| is limited")
    label_axes(right, across, "", "Ridge: b₁² + b₂² is limited")
    right.legend(handles=diamond.keys, loc="upper left", bbox_to_anchor=(1, 1), fontsize=9.5)

    def update(budget: float) -> Values:
        fits = {
            "LASSO": diamond.show(budget, lasso(budget)),
            "ridge": disc.show(budget, ridge(budget)),
        }
        return {f"{name} slopes": pd.Series(fit, path.params.columns) for name, fit in fits.items()}

    slider = real("budget", 0.01, 1, budget)
    return Explorer(figure, update, note=dropped_note(rows), budget=slider)


class _Panel:
    """The region allowed, which is `outline` at a budget of 1, and the ellipse that touches it."""

    def __init__(self, ax: Axes, best: np.ndarray, root: np.ndarray, outline: np.ndarray) -> None:
        self._best, self._root, self._outline = best, root, outline
        self._shape = _CIRCLE @ np.linalg.inv(root)
        extent = abs(best).sum()
        across, up = best[:, None] / 4 + [-1.28 * extent, 1.28 * extent]
        ax.set(xlim=across, ylim=up)
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set_aspect("equal")
        (self._region,) = ax.fill(
            *outline.T, facecolor=(BLUE, 0.25), edgecolor=BLUE, label="allowed", animated=True
        )
        (self._ellipse,) = ax.plot([], [], color=RED, label="equal RSS", animated=True)
        (self._inner,) = ax.plot([], [], color=RED, linewidth=0.8, alpha=0.5, animated=True)
        (target,) = ax.plot(
            *best, "+", color=RED, markersize=11, markeredgewidth=2, label="least squares"
        )
        (self._dot,) = ax.plot(
            [], [], "o", color="black", markersize=7, label="the fit", animated=True
        )
        self.keys = [self._region, self._ellipse, target, self._dot]

    def show(self, budget: float, fit: np.ndarray) -> np.ndarray:
        """Move the region and the ellipses to `fit`, and return it."""
        ring = self._shape * np.linalg.norm((fit - self._best) @ self._root)
        self._region.set_xy(budget * self._outline)
        self._ellipse.set_data((self._best + ring).T)
        self._inner.set_data((self._best + ring / 2).T)
        self._dot.set_data(fit[:, None])
        return fit
