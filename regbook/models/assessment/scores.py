"""How well held-out rows were predicted, by one model or by several."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np
import pandas as pd

from regbook.formula.row_order import label_ranks
from regbook.models.base.summary import Summarised, Summary

NO_AUC = "There is no AUC, since no fold holds rows of both classes."
_BLOCKS = 10
_ERRORS = ("RMSE", "MAE")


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
        """The mean of the folds' areas under the ROC curve, over those that hold both classes.

        Different folds have different models, whose scores cannot be ranked together.
        """
        if not self._is_binary:
            raise ValueError("AUC needs two classes or a 0/1 response. Use accuracy or rmse.")
        if np.isnan(self._mean_auc):
            raise ValueError(f"{NO_AUC} Use fewer folds, or accuracy.")
        return self._mean_auc

    @cached_property
    def _mean_auc(self) -> float:
        """By Mann and Whitney's formula, from the ranks within each fold."""
        y = self.observed.cat.codes if self.observed.dtype == "category" else self.observed
        columns = {"is_positive": y == y.max(), "score": self.scores, "fold": self.fold}
        rows = pd.DataFrame({name: column.to_numpy() for name, column in columns.items()}).dropna()
        rows["positive_rank"] = rows.groupby("fold")["score"].rank() * rows["is_positive"]
        folds = rows.groupby("fold")
        positives, negatives = folds["is_positive"].sum(), folds.size() - folds["is_positive"].sum()
        pairs_won = folds["positive_rank"].sum() - positives * (positives + 1) / 2
        return float((pairs_won / (positives * negatives).replace(0, np.nan)).mean())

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
        name = "_mean_auc" if measure == "auc" else measure
        return np.array([getattr(self._only(units != u), name) for u in np.unique(units)])

    def summary(self) -> Summary:
        """Give the error measures that suit the response."""
        scores = []
        if not self._has_classes:
            scores += [
                f"Mean absolute error {self.mae:.4g}, mean squared error {self.mse:.4g} "
                f"(RMSE {self.rmse:.4g})"
            ]
        if self._is_binary and np.isnan(self._mean_auc):
            scores += [f"Accuracy {self.accuracy:.4f}. {NO_AUC}"]
        elif self._is_binary:
            scores += [f"Accuracy {self.accuracy:.4f}, AUC {self.auc:.4f}"]
        elif self._has_classes:
            scores += [f"Accuracy {self.accuracy:.4f}"]
        return Summary(self.title, None, [*scores, self.note])


class Comparison(Summarised):
    """A `table` of scores, from the `best` model down, and each model's `validations`.

    Numbers are scored by RMSE and MAE, two classes by AUC and accuracy, and more by accuracy. The
    first is the `measure` that ranks them. "behind" is the gap to the best in it, and has its own
    standard error, since the models share their folds. Standard errors are by the jackknife over
    folds. They are rough, because the folds share training rows.
    """

    def __init__(self, title: str, validations: dict[str, Validation], rows: str) -> None:
        self.title, self.validations = title, _on_the_same_rows(validations)
        first = next(iter(self.validations.values()))
        self._notes = [f"Every model has the same {rows}"]
        held_out = max(v.unscored + len(v.observed) for v in validations.values())
        if unscored := held_out - len(first.observed):
            self._notes.append(f"Not scored, as some model cannot predict them: {unscored:,}")
        measures = _measures(self.validations)
        if first._is_binary and measures == ("accuracy",):
            self._notes.append(NO_AUC)
        self.measure, self.table = measures[0], pd.DataFrame(index=list(validations))
        without = {}
        for measure in measures:
            each = self.validations.items()
            without[measure] = pd.DataFrame(
                {n: v._leaving_each_out(measure.lower()) for n, v in each}
            )
            self.table[measure] = [getattr(v, measure.lower()) for _, v in each]
            self.table[f"{measure} s.e."] = _jackknife(without[measure])
        scores, ranked = self.table[self.measure], without[self.measure]
        self.table = self.table.sort_values(
            self.measure, ascending=self.measure in _ERRORS, kind="stable"
        )
        self.best = self.table.index[0]
        self.table["behind"] = abs(scores - scores[self.best])
        self.table["behind s.e."] = _jackknife(ranked.sub(ranked[self.best], axis=0))

    def summary(self) -> Summary:
        """Show the table."""
        key = f"behind is the gap to the best {self.measure}; within two s.e., it may be chance"
        digits = 3 - int(np.floor(np.log10(np.nanmax([self.table[self.measure].max(), 1e-300]))))
        return Summary(self.title, self.table.round(digits), [*self._notes, key])


def _on_the_same_rows(validations: dict[str, Validation]) -> dict[str, Validation]:
    keys = {n: pd.MultiIndex.from_arrays([v._positions, v.fold]) for n, v in validations.items()}
    shared = reduce(pd.MultiIndex.intersection, keys.values())
    if len(shared) < 2:
        raise ValueError("Too few rows were predicted by every model. Validate each one alone.")
    return {name: each._only(keys[name].isin(shared)) for name, each in validations.items()}


def _measures(validations: dict[str, Validation]) -> tuple[str, ...]:
    if all(each._is_binary for each in validations.values()):
        has_auc = not any(np.isnan(each._mean_auc) for each in validations.values())
        return ("AUC", "accuracy") if has_auc else ("accuracy",)
    classifies = {each._has_classes: name for name, each in validations.items()}
    if len(classifies) == 2:
        raise ValueError(
            f"{classifies[True]!r} predicts classes and {classifies[False]!r} predicts numbers. If "
            'the response holds classes, write "factor(y) ~ ..." and compare only classifiers.'
        )
    return ("accuracy",) if True in classifies else _ERRORS


def _jackknife(without_each: pd.DataFrame) -> pd.Series:
    return without_each.std(ddof=0) * np.sqrt(without_each.count() - 1)
