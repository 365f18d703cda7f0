"""The threshold of a two-class fit."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regbook.common.arguments import require_share
from regbook.common.text import probability_of
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import real
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import rows_note
from regbook.models.assessment.roc import Roc
from regbook.models.base.fit import Fit
from regbook.models.base.priors import reweight
from regbook.models.inference.any_fit import as_fit
from regbook.plot._roc import draw_roc
from regbook.plot._style import ORANGE, RED, SKY, label_axes

__all__ = ["threshold"]


@styled
def threshold(
    fit: Fit,
    new: pd.DataFrame | None = None,
    *,
    threshold: float = 0.5,
    share: float | None = None,
) -> Explorer:
    """Slide the probability above which a two-class fit says "positive" (Sections 4.3.5, 5.9).

    A threshold t is the best one if a false positive costs t / (1 - t) times a false negative.
    The rows are the fitted ones, unless `new` gives others.

    `share` adds a slider for the positive class's true share of the population (Section 5.8). The
    threshold then applies to probabilities corrected for that share, and the table holds the
    counts to expect among as many cases from that population.
    """
    fit = as_fit(fit, Fit)
    errors = Roc(fit, new)
    if share is not None and not errors.has_probabilities:
        fit.mean_response()  # A correction needs probabilities, and this says how to get them.
    figure, (left, right) = panels(2, width_ratios=[3, 2])
    _draw_probabilities(left, errors)
    draw_roc(right, errors, color="black", linewidth=1.5).set_title("The ROC curve")
    line = left.axvline(0.5, color="black", animated=True)
    (dot,) = right.plot([], [], "o", color=RED, markersize=10, animated=True)
    size = errors.totals.sum()
    assumed = _assumed_shares(fit, errors if new is None else Roc(fit))

    def update(threshold: float, share: float | None = None) -> Values:
        cut, true = threshold, errors.totals / size
        if share is not None:  # Correcting every probability is correcting the threshold backwards.
            true = np.array([1 - share, share])
            cut = reweight(np.array([1 - threshold, threshold]), true, assumed)[1]
        rates = errors.positives(cut) / errors.totals
        line.set_xdata([cut, cut])
        dot.set_data(rates[:1], rates[1:])
        numbers = {"false positive rate": rates[0], "true positive rate": rates[1]}
        numbers["accuracy"] = true @ [1 - rates[0], rates[1]]
        if share is None:
            table = _table(errors.totals, errors.positives(cut))
        else:
            table = _table(size * true, size * true * rates)
            plain = errors.positives(threshold) / errors.totals
            numbers["accuracy if uncorrected"] = true @ [1 - plain[0], plain[1]]
        if errors.has_probabilities:
            numbers["cost of false positive ÷ false negative"] = threshold / (1 - threshold)
        return {"confusion matrix": table} | numbers

    controls = {"threshold": _slider("threshold", "threshold", threshold)}
    if share is not None:
        controls["share"] = _slider("share", "true share of positives", share)
    notes = [rows_note(errors)] if errors.dropped else []
    if share is not None:
        notes.append(f"The table has the counts to expect among {size:,.0f} cases at that share")
    return Explorer(figure, update, note=". ".join(notes), **controls)


def _slider(name: str, label: str, start: float) -> Any:
    start = require_share(name, start)
    return real(label, min(0.01, start), max(0.99, start), start)


def _assumed_shares(fit: Fit, fitted: Roc) -> np.ndarray:
    """The class shares that the fit's probabilities are right for."""
    return fitted.totals / fitted.totals.sum() if fit.priors is None else fit.priors.to_numpy()


def _table(totals: np.ndarray, called: np.ndarray) -> pd.DataFrame:
    rows, columns = ([f"{word} negative", f"{word} positive"] for word in ("actual", "called"))
    return pd.DataFrame(np.column_stack([totals - called, called]).round(1), rows, columns)


def _draw_probabilities(ax: Axes, errors: Roc) -> None:
    """Hang the negative rows below the axis, so that the threshold cuts out the table's cells."""
    edges = np.linspace(0, 1, 26)
    negative, positive = -np.diff(errors.positives([-np.inf, *edges[1:-1], np.inf]))
    ax.stairs(positive, edges, fill=True, color=ORANGE, label="actual positive")
    ax.stairs(-negative, edges, fill=True, color=SKY, label="actual negative")
    ax.yaxis.set_major_formatter(lambda count, _: f"{abs(count):,g}")
    probability = f"fitted {probability_of(errors.response, errors.classes[1])}"
    probability = probability if errors.has_probabilities else "score"
    label_axes(ax, f"{probability}; right of the line is called positive", "cases")
    ax.set_xlim(0, 1)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
