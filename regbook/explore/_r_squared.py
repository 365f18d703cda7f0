"""The bias and spread of R²."""

import numpy as np
import pandas as pd

from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import stepped, whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.plot._style import BLUE, RED, label_axes
from regbook.simulate._linear import both_r_squared

__all__ = ["r_squared"]

_SIZES = (25, 30, 35, 40, 50, 60, 75, 100, 125, 150, 200, 250, 350, 500)


@styled
def r_squared() -> Explorer:
    """Slide n and p, and see how R² and adjusted R² vary about the true 0.5 (Section 2.9.3)."""
    edges = np.linspace(-0.5, 1, 101)
    figure, ax = panels()
    ax.set(xlim=edges[[0, -1]], ylim=(0, 1.08), yticks=[])
    label_axes(ax, "value in a sample", "frequency, relative to the peak")
    ax.axvline(0.5, color="black", linestyle="--", linewidth=1, label="true ρ²")
    histograms = [
        ax.stairs(
            np.zeros(100), edges, fill=True, alpha=0.55, color=colour, label=label, animated=True
        )
        for colour, label in ((RED, "R²"), (BLUE, "adjusted R²"))
    ]
    figure.legend(loc="outside upper left", ncols=3)

    def update(n: int, p: int) -> Values:
        draws = draw(n, p)
        counts = np.array([np.histogram(draws[name], 100, (-0.5, 1))[0] for name in draws])
        for histogram, heights in zip(histograms, counts / counts.max(), strict=True):
            histogram.set_data(heights)
        plain, adjusted = draws.to_numpy().T
        return {
            "median R²": np.median(plain).round(3),
            "median adjusted R²": np.median(adjusted).round(3),
            "SD of adjusted R²": adjusted.std().round(3),
        }

    return Explorer(
        figure, update, n=stepped("rows, n", _SIZES, 25), p=whole("predictors, p", 1, 20, 8)
    )


def draw(n: int, p: int, reps: int = 30_000) -> pd.DataFrame:
    """Draw from the distribution that `simulate.r_squared` samples, without any fitting.

    In units of the noise's variance, the residual sum of squares is χ², and the explained one is
    noncentral χ² about the true means' sum of squares, which at ρ² = 0.5 is χ² too.
    """
    generator = np.random.default_rng(0)
    residual = generator.chisquare(n - p - 1, reps)
    explained = generator.noncentral_chisquare(p, generator.chisquare(n - 1, reps))
    return both_r_squared(residual / (residual + explained), n, p)
