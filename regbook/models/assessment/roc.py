"""A two-class fit's errors at every threshold."""

from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, design
from regbook.formula.designs import gaps_in
from regbook.formula.gaps import rows_note
from regbook.formula.table import Table
from regbook.models.assessment.confusion import labelled_counts
from regbook.models.assessment.plain_view import observed
from regbook.models.base.fit import Fit
from regbook.models.base.summary import Summarised, Summary
from regbook.models.inference.any_fit import as_fit

__all__ = ["roc"]


def roc(fit: Fit, new: pd.DataFrame | None = None) -> "Roc":
    """Find a two-class fit's error rates at every threshold: the ROC curve (Section 5.9.3).

    A row is called positive, that is of the second class, if its probability exceeds the
    threshold. The rows are the fitted ones, which flatter the fit, unless `new` gives others.
    New rows are weighted if they have the column that the fit's `weights` named. An estimator that
    has no probabilities is ranked by its margin, on a scale where 0.5 is its own boundary.

    >>> round(roc(rb.glm("Diab ~ .", rb.load("pima"))).auc, 3)
    0.839
    """
    return Roc(fit, new)


class Roc(Summarised):
    """The errors of a two-class fit at every threshold. A `glm`'s weights count as repeated rows.

    `scores` holds the sorted probabilities of the negative rows, then of the positive rows.
    """

    def __init__(self, fit: Fit, new: pd.DataFrame | None = None) -> None:
        fit = as_fit(fit, Fit)
        self.classes, self.formula = _two_classes(fit), fit.formula
        self.response = fit.design.y.name
        rows = fit.design if new is None else _outcomes(fit, new, self.classes)
        self.has_probabilities = fit.has_probabilities
        scores = fit.ranking_scores() if new is None else fit.ranking_scores(new)[rows.complete]
        positive = observed(fit) if new is None else rows.y.to_numpy() == self.classes[1]
        counted = fit.design.classes is not None and rows.weights is not None
        weights: Any = rows.weights if counted else np.ones(len(scores), int)
        order = np.argsort(scores)[: np.sum(~np.isnan(scores))]
        groups = [order[positive[order] == code] for code in (0, 1)]
        if not all(map(len, groups)):
            raise ValueError(f"An ROC curve needs complete rows of both {self.classes.tolist()}.")
        self.scores = [scores[group] for group in groups]
        self._up_to = [np.append(0, weights[group].cumsum()) for group in groups]
        self.totals = np.array([running[-1] for running in self._up_to])
        self.nobs = sum(map(len, groups))
        self.dropped, self.gaps = len(rows.given) - self.nobs, rows.gaps
        if new is not None and self.dropped:
            scored = rows.spread(scores).notna().to_numpy()
            self.gaps = gaps_in(new, [fit.design], scored)

    def positives(self, thresholds: Any) -> np.ndarray:
        """Count the rows of each class whose probability exceeds each threshold."""
        pairs = zip(self.scores, self._up_to, strict=True)
        return np.array([n[-1] - n[np.searchsorted(p, thresholds, "right")] for p, n in pairs])

    def rates(self, thresholds: Any) -> pd.DataFrame:
        """Return the false and true positive rates, `fpr` and `tpr`, at the thresholds given."""
        index = pd.Index(np.atleast_1d(thresholds), float, name="threshold")
        return pd.DataFrame(self.positives(index).T / self.totals, index, ["fpr", "tpr"])

    def confusion(self, threshold: float = 0.5) -> pd.DataFrame:
        """Return the confusion table at one threshold."""
        if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be one number from 0 to 1; got {threshold!r}.")
        called = self.positives(threshold)
        return labelled_counts(np.column_stack([self.totals - called, called]), self.classes)

    @cached_property
    def curve(self) -> pd.DataFrame:
        """The rates at every threshold that changes them, from (0, 0) to (1, 1)."""
        return self.rates(np.append(np.unique(np.concatenate(self.scores))[::-1], -np.inf))

    @property
    def auc(self) -> float:
        """The area under the curve: the chance that a positive row outranks a negative one."""
        return float(np.trapezoid(self.curve["tpr"], self.curve["fpr"]))

    def summary(self) -> Summary:
        """Describe the curve."""
        notes = [
            rows_note(self),
            f"Positive means {self.response} = {self.classes[1]}",
            f"Area under the curve: {self.auc:.4f}",
        ]
        if not self.has_probabilities:
            notes.append("The thresholds are of a score, which is not a probability.")
        return Summary(
            f"ROC: {self.formula}", self.rates([0.1, 0.3, 0.5, 0.7, 0.9]).round(4), notes
        )


def _two_classes(fit: Fit) -> pd.Index:
    classes, y = fit.design.classes, fit.design.y
    if classes is None and y.isin([0, 1]).all():
        return pd.Index([0, 1])
    if classes is None and fit.design.response.function == "cbind":
        raise ValueError("This needs a row for each trial. Repeat the rows, with a 0/1 response.")
    if classes is None or len(classes) != 2:
        raise ValueError(
            f"This needs a response of two classes, and {y.name!r} has {y.nunique():,} values. "
            "Say what counts as positive, as in "
            f'"{fit.design.response.text} == {y.tolist()[0]!r} ~ ...".'
        )
    return classes


def _outcomes(fit: Any, new: pd.DataFrame, classes: pd.Index) -> Design:
    """Read the class of each new row as the fitted ones were read, and any weight."""
    fitted = fit.design
    weights = fitted.weight_name if fitted.weight_name in Table(new).names else None
    formula, memory = f"{fitted.formula.response.text} ~ 1", fitted.coding.memory
    rows = design(formula, new, response="classes", weights=weights, memory=memory)
    found, known = rows.y.cat.categories.tolist(), classes.tolist()
    if set(found) != set(known):
        raise ValueError(f"The new rows have the classes {found}, and the fitted ones {known}.")
    return rows
