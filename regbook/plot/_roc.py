"""The ROC curve."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from regbook.common.text import literal
from regbook.models.assessment.roc import Roc
from regbook.models.base.fit import Fit
from regbook.plot._style import GREY, axes_or_new

__all__ = ["roc"]


def roc(fit: Fit, new: pd.DataFrame | None = None, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a two-class fit's true against its false positive rate (Figure 5.2).

    The rows are the fitted ones, unless `new` gives others. The dotted diagonal is blind guessing.
    `style` goes to the curve; pass the same `ax` and a `label` to compare fits.
    """
    return draw_roc(axes_or_new(ax), Roc(fit, new), **style)


def draw_roc(ax: Axes, errors: Roc, **style: Any) -> Axes:
    """Draw a curve that is already worked out."""
    if "label" in style:
        style["label"] = literal(style["label"])
    ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    ax.plot(errors.curve["fpr"], errors.curve["tpr"], **style)
    ax.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    return ax
