"""Residuals against the quantiles that they should have."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from regbook.formula.gaps import dropped_count
from regbook.models.assessment.influence import Influence
from regbook.plot._diagnostics import GUIDE
from regbook.plot._style import BLUE, axes_or_new, draw_points, label_axes

__all__ = ["qq"]


def qq(fit: Any, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Plot the studentised residuals of an `lm` against t quantiles: car's `qqPlot`.

    With normal errors, each point has a 95% chance of lying in the band. A `glm` is drawn against
    the normal, which its residuals follow only for large counts, and never for a 0/1 response.

    >>> ax = qq(rb.lm("mpg ~ wt", rb.load("mtcars")))
    """
    measures = Influence(fit)
    fit, residuals = measures.fit, np.sort(measures.studentised.dropna())
    if fit.classes is not None or not len(residuals):
        raise ValueError(
            "A Q-Q plot needs residuals that could be normal, and those of two classes, or of an "
            "exact fit, never are. Use rb.plot.residuals()."
        )
    law = stats.norm() if np.isinf(fit.model_df) else stats.t(fit.df_resid - 1)
    count = len(residuals)
    across = law.ppf((np.arange(count) + 0.5) / count)
    shown = np.unique(np.searchsorted(across, np.linspace(across[0], across[-1], 200)))
    band = law.ppf(stats.beta.ppf([[0.025], [0.975]], shown + 1, count - shown))
    ax = axes_or_new(ax)
    ax.fill_between(across[shown], *band, color=BLUE, alpha=0.15, linewidth=0)
    draw_points(ax, across, residuals, **({"alpha": 0.8} | style))
    ax.axline((0, 0), slope=1, **GUIDE)
    label_axes(
        ax, "expected, if the errors are normal", "studentised residual", dropped_count(fit.design)
    )
    return ax
