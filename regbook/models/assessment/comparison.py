"""Several models, scored on the same rows and the same folds."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design
from regbook.models.assessment.any_formula import leaving_out, model_and_options, whole_design
from regbook.models.assessment.folds import among_complete, deal, method_name
from regbook.models.assessment.scores import Validation
from regbook.models.assessment.validation import validate
from regbook.models.base.fit import rows_note
from regbook.models.base.summary import Summarised, Summary

__all__ = ["compare"]

_ERRORS = ("RMSE", "MAE")


def compare(
    models: Mapping[str, Any],
    formula: str,
    data: pd.DataFrame,
    *,
    folds: Any = 10,
    seed: Any = 0,
    groups: Any = None,
) -> "Comparison":
    """Cross-validate several models on the same rows and folds, with standard errors.

    `models` has, by name, a function such as `rb.lm`, a scikit-learn estimator, or a pair of one
    and its own formula. To set an option, use `partial(rb.knn, k=5)`. To tune within each fold,
    give a function such as `lambda formula, data: rb.choose_k(formula, data).fit`.
    The other options are as in `cross_validate`.

    >>> models = {"line": rb.lm, "curve": (rb.lm, "mpg ~ ns(hp, df = 3)")}
    >>> compare(models, "mpg ~ hp", rb.load("mtcars")).best
    'curve'
    """
    if not isinstance(models, Mapping) or not models:
        raise TypeError('Give the models by name, as in {"linear": rb.lm, "k-NN": rb.knn}.')
    calls, designs = {}, {}
    for name, entry in models.items():
        model, own = entry if isinstance(entry, tuple) and len(entry) == 2 else (entry, formula)
        calls[name] = model_and_options(model, {})
        designs[name] = whole_design(leaving_out(own, groups), data, calls[name][1])
    shared = np.all([rows.complete for rows in designs.values()], axis=0)
    if not shared.any():
        raise ValueError("No row is complete for all the models. Drop the emptiest predictor.")
    first = next(iter(designs.values()))
    cut = {n: d.take(among_complete(d, np.flatnonzero(shared))) for n, d in designs.items()}
    _require_one_response(cut)
    places = np.flatnonzero(first.complete)
    renumbered = shared.cumsum() - 1
    dealt = [
        (renumbered[train[shared[train]]], renumbered[held[shared[held]]])
        for train, held in ((places[a], places[b]) for a, b in deal(first, folds, seed, groups))
    ]
    dealt = [(train, held) for train, held in dealt if len(train) and len(held)]
    validations = {}
    for name, (model, options) in calls.items():
        try:
            validations[name] = validate(str(name), model, cut[name], dealt, options)
        except (TypeError, ValueError) as error:
            error.add_note(f"This is in the model {name!r}.")
            raise
    rows = rows_note(int(shared.sum()), int(np.sum(~shared)))
    return Comparison(f"{method_name(folds, groups)}: {first.y.name}", validations, rows)


def _require_one_response(designs: dict[str, Design]) -> None:
    (name, first), *others = designs.items()
    for other, rows in others:
        if not (first.y.to_numpy() == rows.y.to_numpy()).all():
            raise ValueError(
                f"{name!r} predicts {first.y.name!r} and {other!r} predicts {rows.y.name!r}, so "
                "their errors are not in the same units. Give all the formulas one response."
            )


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
        return "AUC", "accuracy"
    classifies = {each._has_classes: name for name, each in validations.items()}
    if len(classifies) == 2:
        raise ValueError(
            f"{classifies[True]!r} predicts classes and {classifies[False]!r} predicts numbers. If "
            'the response holds classes, write "factor(y) ~ ..." and compare only classifiers.'
        )
    return ("accuracy",) if True in classifies else _ERRORS


def _jackknife(without_each: pd.DataFrame) -> pd.Series:
    return without_each.std(ddof=0) * np.sqrt(without_each.count() - 1)
