"""What unequal variances do to confidence intervals."""

import numpy as np

from regbook import simulate
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import stepped
from regbook.explore.engine.explorer import Explorer, Values
from regbook.plot._style import BLUE, GREY, RED, draw_points, label_axes
from regbook.simulate._linear import samples

__all__ = ["coverage"]


@styled
def coverage(*, n: int = 100, p: int = 5, reps: int = 10_000) -> Explorer:
    """Slide q, where the noise has SD |μ|^q, and see the true coverage (Section 3.3)."""
    table = simulate.coverage(np.arange(21) / 10, n=n, p=p, reps=reps)
    x, noise = (batch[0] for batch in next(samples(n, p, 1, seed=0)))
    mean = x[1:].sum(axis=0)

    figure, (left, right) = panels(2)
    points = draw_points(left, mean, noise, animated=True)
    left.axhline(0, color="black", linewidth=0.8)
    left.set_ylim(-4, 4)
    label_axes(left, "true mean, μ", "noise, in units of its overall SD", "One sample")
    right.axhline(0.95, color=GREY, linestyle=":", linewidth=1)
    right.plot(table["classical"], color=RED, label="classical")
    right.plot(table["sandwich"], color=BLUE, linestyle="--", label="sandwich")
    label_axes(right, "q", "true coverage of a 95% interval")
    right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
    (dots,) = right.plot([], [], "o", color="black", animated=True)

    def update(q: float) -> Values:
        noises = abs(mean) ** q * noise
        points.set_ydata(noises / noises.std())
        dots.set_data([q, q], table.loc[q].to_numpy())
        return {f"{kind} coverage": share for kind, share in table.loc[q].round(3).items()}

    return Explorer(figure, update, q=stepped("q", table.index.tolist(), 1.0))
