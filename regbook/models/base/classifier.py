"""What the classifiers have in common."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, Rows
from regbook.formula.limits import require_memory
from regbook.models.base.fit import Fit
from regbook.models.base.priors import Priors, checked_priors


class Classifier(Fit):
    """A fit that gives each class a probability, and predicts the likeliest (Section 5.4).

    `shares` are the classes' shares of the fitted rows, `priors` their true shares if given, and
    `codes` each row's class, numbered from 0. A subclass gives `title` and `_probabilities`,
    which must allow for the priors.
    """

    def __init__(self, design: Design, priors: Priors | None = None) -> None:
        super().__init__(design)
        self.classes: pd.Index = design.y.cat.categories
        self.codes = design.y.cat.codes.to_numpy(np.intp)
        self.counts = np.bincount(self.codes, minlength=len(self.classes))
        self.shares = pd.Series(self.counts / self.nobs, self.classes, name="share")
        self.priors = None if priors is None else checked_priors(priors, self.classes)

    def predict_proba(self, new: Any = None) -> pd.DataFrame:
        """Give each class's probability at each new row, or without `new` at each fitted row."""
        rows = self.design if new is None else self.design.encode(new)
        return self._by_class(self._probabilities(self._within_limits(rows)), rows)

    def _by_class(self, table: np.ndarray, rows: Rows) -> pd.DataFrame:
        """Label a table that has a line for each complete row and a column for each class."""
        labelled = pd.DataFrame(table, rows.index, self.classes)
        return labelled if rows is self.design else rows.spread(labelled)

    def _within_limits(self, rows: Rows) -> Rows:
        what = f"A table of {len(rows):,} rows by {len(self.classes):,} classes"
        require_memory(32 * len(rows) * len(self.classes), what, "Ask for fewer rows at a time.")
        return rows

    def _predict(self, rows: Rows) -> pd.Categorical:
        # Rounding sends a tie to the earliest class, whatever the last bits say.
        winners = self._support(self._within_limits(rows)).round(12).argmax(axis=1)
        return pd.Categorical.from_codes(winners, dtype=self.design.y.dtype)

    def _support(self, rows: Rows) -> np.ndarray:
        """What the predicted class has most of."""
        return self._probabilities(rows)

    def _probabilities(self, rows: Rows) -> np.ndarray:
        raise NotImplementedError

    def _notes(self) -> list[str]:
        return [] if self.priors is None else ["Corrected for the class shares given in priors."]
