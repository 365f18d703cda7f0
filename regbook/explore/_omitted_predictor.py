"""What leaving out a correlated predictor does to a slope."""

from numbers import Real

import numpy as np

from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import real
from regbook.explore.engine.explorer import Explorer, Values
from regbook.plot._style import BLUE, GREY, ORANGE, RED, draw_points, label_axes

__all__ = ["omitted_predictor"]

_ROWS = 400
_STRONGEST = 0.95


@styled
def omitted_predictor(rho: float = 0.5, *, beta1: float = 1.0, beta2: float = 2.0) -> Explorer:
    """Slide the correlation of X₁ with an omitted X₂, until the slope's sign flips (Section 7.1).

    The sample has Y = β₁X₁ + β₂X₂ + ε, where X₁, X₂ and ε have variance 1 and are cleared of any
    chance correlation. By (7.6), the slope of Y on X₁ alone is β₁ + β₂ρ, which can change sign
    only if |β₂| exceeds |β₁|.
    """
    for name, value in {"beta1": beta1, "beta2": beta2}.items():
        if not isinstance(value, Real) or not np.isfinite(value):
            raise ValueError(f"{name} must be a number; got {value!r}.")
    draws = np.random.default_rng(0).standard_normal((_ROWS, 3))
    x1, own, noise = np.sqrt(_ROWS) * np.linalg.qr(draws - draws.mean(axis=0))[0].T
    ends, rhos = np.array([-3.3, 3.3]), np.array([-1, 1])
    extent = 3.3 * np.hypot(abs(beta1) + abs(beta2), 1)

    figure, (left, right) = panels(2, height=3.9)
    left.set(xlim=ends, ylim=(-extent, extent))
    label_axes(left, "X₁", "Y", "One sample")
    halves = [
        draw_points(left, x1, x1, color=colour, marker=marker, label=label, animated=True)
        for colour, marker, label in [(ORANGE, "^", "X₂ above 0"), (GREY, "o", "X₂ below 0")]
    ]
    (held,) = left.plot([], [], "--", color=BLUE, label="X₂ held fixed", animated=True)
    (alone,) = left.plot([], [], color=RED, label="X₂ left out", animated=True)
    figure.legend(
        loc="outside upper center",
        ncols=4,
        markerscale=1.5,
        columnspacing=1,
        handlelength=1.4,
        handletextpad=0.4,
    )
    right.axhline(0, color="black", linewidth=0.8)
    right.plot(rhos, [beta1, beta1], "--", color=BLUE)
    right.plot(rhos, beta1 + beta2 * rhos, color=RED)
    right.margins(y=0.12)
    label_axes(right, "correlation of X₁ and X₂", "slope of X₁", "The two slopes")
    (dots,) = right.plot([], [], "o", color="black", animated=True)

    def update(rho: float) -> Values:
        x2 = rho * x1 + np.sqrt(1 - rho**2) * own
        y = beta1 * x1 + beta2 * x2 + noise
        columns = np.column_stack([np.ones(_ROWS), x1, x2])
        short, full = (np.linalg.lstsq(columns[:, :width], y)[0] for width in (2, 3))
        for points, rows in zip(halves, (x2 > 0, x2 <= 0), strict=True):
            points.set_data(x1[rows], y[rows])
        alone.set_data(ends, short[0] + short[1] * ends)
        held.set_data(ends, full[0] + full[1] * ends)
        dots.set_data([rho, rho], [short[1], full[1]])
        return {
            "slope, X₂ held fixed": round(full[1], 2),
            "slope, X₂ left out": round(short[1], 2),
        }

    slider = real("correlation ρ", -_STRONGEST, _STRONGEST, rho, step=0.05)
    return Explorer(figure, update, rho=slider)
