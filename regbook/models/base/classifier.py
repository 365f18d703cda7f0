"""What the classifiers have in common."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, Rows
from regbook.formula.limits import require_memory
from regbook.formula.values import without_unused_levels
from regbook.models.base.fit import Fit
from regbook.models.base.priors import Priors, checked_priors


class Classifier(Fit):
    """A fit that gives each class a probability, and picks the likeliest (Section 5.4).

    k-NN, a tree or a network of a numeric response has no `classes`, and these members say so.
    """

    def __init__(self, design: Design, priors: Priors | None = None) -> None:
        self.design = _without_absent_classes(design)
        if priors is not None:
            self.priors = checked_priors(priors, self._require_classes("priors="))

    @cached_property
    def codes(self) -> np.ndarray:
        """Each fitted row's class, numbered from 0."""
        self._require_classes("codes")
        return self.design.numbers.astype(np.intp)

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of fitted rows in each class."""
        return np.bincount(self.codes, minlength=len(self._require_classes("counts")))

    @property
    def shares(self) -> pd.Series:
        """Each class's share of the fitted rows."""
        return pd.Series(self.counts / self.nobs, self.classes, name="share")

    def predict_proba(self, new: Any = None) -> pd.DataFrame:
        """Give each class's probability at each new row, or without `new` at each fitted row."""
        self._require_classes("predict_proba")
        rows = self._within_limits(self._rows(new))
        return self._by_class(self._probabilities(rows), rows)

    def classify(self, new: Any = None) -> pd.Series:
        """Give the likeliest class of each new row, or without `new` of each fitted row."""
        self._require_classes("classify")
        rows = self._rows(new)
        return self._labelled(pd.Series(self._likeliest(rows)), rows)

    def _probabilities(self, rows: Rows) -> np.ndarray:
        """A probability for each row and class. By default `_predict` is a chance."""
        chance = self._predict(rows)
        return np.column_stack([1 - chance, chance])

    def _support(self, rows: Rows) -> np.ndarray:
        """What the predicted class has most of."""
        return self._probabilities(rows)

    def _likeliest(self, rows: Rows) -> pd.Categorical:
        return self._as_classes(winners(self._support(self._within_limits(rows))))

    def _as_classes(self, codes: np.ndarray) -> pd.Categorical:
        y = self.design.y
        ordered = y.dtype == "category" and y.cat.ordered
        return pd.Categorical.from_codes(codes, self._require_classes("This"), ordered)

    def _predict(self, rows: Rows) -> Any:
        return self._likeliest(rows)

    def mean_response(self, new: Any = None) -> np.ndarray:
        """Of two classes, the second counts as 1."""
        if self.classes is None:
            return super().mean_response(new)
        return self.predict_proba(new).iloc[:, 1].to_numpy()

    def _by_class(self, table: np.ndarray, rows: Rows) -> pd.DataFrame:
        classes = self._require_classes("This")
        return self._labelled(pd.DataFrame(table, columns=classes, copy=True), rows)

    def _require_classes(self, purpose: str) -> pd.Index:
        if self.classes is None:
            name = self.design.y.name
            raise ValueError(
                f"{purpose} is for classes, and the response {name!r} holds numbers. "
                "If they stand for classes, give a classifier "
                f'"factor({self.design.response.text}) ~ ...".'
            )
        return self.classes

    def _within_limits(self, rows: Rows) -> Rows:
        count = len(self._require_classes("This"))
        what = f"A table of {len(rows):,} rows by {count:,} classes"
        require_memory(32 * len(rows) * count, what, "Ask for fewer rows at a time.")
        return rows

    def _notes(self) -> list[str]:
        return [] if self.priors is None else ["Corrected for the class shares given in priors."]


def winners(support: np.ndarray) -> np.ndarray:
    """The number of each row's best class. Rounding sends a tie to the earliest."""
    return support.round(12).argmax(axis=-1)


def _without_absent_classes(design: Design) -> Design:
    """Some rows of a design may lack one of its classes."""
    if design.y.dtype != "category":
        return design
    present = without_unused_levels(design.y.array)
    if len(present.categories) == len(design.y.cat.categories):
        return design
    y = pd.Series(present, design.index, name=design.y.name)
    return replace(design, y=y, classes=present.categories)
