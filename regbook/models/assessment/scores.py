"""How well held-out rows were predicted."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from regbook.formula.row_order import label_ranks
from regbook.models.base.summary import Summarised, Summary

_BLOCKS = 10


@dataclass(frozen=True, repr=False)
class Validation(Summarised):
    """The `observed` response of held-out rows, and what was `predicted` without them.

    For two classes, `scores` holds the probability of the second, or an estimator's stand-in for
    it. `fold` numbers each prediction's fold. `unscored` counts the held-out rows that could not be
    predicted, such as a level's only row.
    """

    title: str
    observed: pd.Series
    predicted: pd.Series
    scores: pd.Series
    fold: pd.Series
    note: str
    unscored: int
    _positions: np.ndarray

    @property
    def mae(self) -> float:
        """The mean absolute prediction error."""
        return float(np.mean(abs(self._errors())))

    @property
    def mse(self) -> float:
        """The mean squared prediction error."""
        return float(np.mean(self._errors() ** 2))

    @property
    def rmse(self) -> float:
        """The root of `mse`, which is in the response's units."""
        return self.mse**0.5

    @property
    def accuracy(self) -> float:
        """The share classified rightly. For a 0/1 response, a prediction above 0.5 guesses 1."""
        if self._has_classes:
            return float(np.mean(self.observed.to_numpy() == self.predicted.to_numpy()))
        if not self._is_binary:
            raise ValueError("Accuracy needs classes or a 0/1 response. Use mae or mse.")
        return float(np.mean(self.observed.to_numpy() == (self.predicted.to_numpy() > 0.5)))

    @property
    def auc(self) -> float:
        """The area under the ROC curve of all the folds together; NaN if a class is absent."""
        from sklearn.metrics import roc_auc_score

        if not self._is_binary:
            raise ValueError("AUC needs two classes or a 0/1 response. Use accuracy or rmse.")
        y = self.observed.cat.codes if self.observed.dtype == "category" else self.observed
        ranked = self.scores.notna().to_numpy()
        if y[ranked].nunique() < 2:
            return np.nan
        return float(roc_auc_score(y[ranked], self.scores[ranked]))

    @property
    def _has_classes(self) -> bool:
        return self.predicted.dtype == "category"

    @property
    def _is_binary(self) -> bool:
        if self.observed.dtype == "category":
            return len(self.observed.cat.categories) == 2
        return bool(self.observed.isin([0, 1]).all()) or (
            self._has_classes and self.observed.nunique() == 2 and self.scores.notna().any()
        )

    def _errors(self) -> np.ndarray:
        if self._has_classes:
            raise ValueError("The response holds classes, which have no distances. Use accuracy.")
        return self.observed.to_numpy() - self.predicted.to_numpy()

    def _only(self, kept: np.ndarray) -> Self:
        series = {n: getattr(self, n)[kept] for n in ("observed", "predicted", "scores", "fold")}
        return replace(self, **series, _positions=self._positions[kept])

    def _leaving_each_out(self, measure: str) -> np.ndarray:
        """A measure without each fold in turn. A row held out twice goes with its first fold."""
        units = self.fold.groupby(self._positions).transform("min").to_numpy()
        if not np.ptp(units):
            units = label_ranks(self.fold.index) % _BLOCKS
        return np.array([getattr(self._only(units != u), measure) for u in np.unique(units)])

    def summary(self) -> Summary:
        """Give the error measures that suit the response."""
        scores = []
        if not self._has_classes:
            scores += [
                f"Mean absolute error {self.mae:.4g}, mean squared error {self.mse:.4g} "
                f"(RMSE {self.rmse:.4g})"
            ]
        if self._is_binary:
            scores += [f"Accuracy {self.accuracy:.4f}, AUC {self.auc:.4f}"]
        elif self._has_classes:
            scores += [f"Accuracy {self.accuracy:.4f}"]
        return Summary(self.title, None, [*scores, self.note])
