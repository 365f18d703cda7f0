"""Fitting any model to the training rows of each fold, and predicting the others."""

import ast
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design
from regbook.formula.chunk import chunk_of
from regbook.formula.expressions import learning_calls
from regbook.formula.parse import sides
from regbook.formula.tokens import quote
from regbook.models.assessment.any_formula import shared_coding
from regbook.models.assessment.folds import Folds, each_fold
from regbook.models.base.fit import Fit


class FoldFitter:
    """Calls a model on some of a design's rows, as a reader would on a table of them.

    The rows are not checked again, and keep the whole table's levels. A predictor such as
    `scale(x)` is learnt from them alone. A response such as `scale(y)` must mean the same in all.
    """

    def __init__(self, model: Callable[..., Any], whole: Design, options: dict[str, Any]) -> None:
        self._model, self._options = model, options
        is_curve = "start" in options
        self._formula = (whole if is_curve else whole.with_terms(whole.term_columns)).formula.text
        self._learnt = any(learning_calls(whole.response.tree))
        if self._learnt:
            self._formula = f"{quote(whole.y.name)} ~{sides(self._formula)[1]}"
        coding = shared_coding(whole)
        calls = {ast.dump(call) for factor in coding.levels for call in learning_calls(factor.tree)}
        self._coding = replace(coding, memory={call: coding.memory[call] for call in calls})

    def fit(self, rows: Design) -> Any:
        """Fit the model, which may be separated, since only its predictions count."""
        table = rows.data.assign(**{str(rows.y.name): rows.y.array}) if self._learnt else rows.data
        weights = {} if rows.weights is None else {"weights": rows.weight_name or rows.weights}
        chunk = chunk_of(table, self._coding, only_predicts=True)
        fit = self._model(self._formula, chunk, **self._options | weights)
        if hasattr(fit, "lambdas") or not hasattr(fit, "predict"):
            raise TypeError(
                f"The model must return one fit; got {type(fit).__name__}. A path has its own "
                "cross_validate(). Or pick the fit in a function, such as "
                "lambda formula, data: rb.choose_cp(formula, data).fit."
            )
        return fit


def held_out_predictions(
    model: Callable[..., Any], whole: Design, folds: Folds, options: dict[str, Any]
) -> tuple[pd.Series, str]:
    """Return the predictions that can be made, by position, and why any fold failed."""
    fitter, failures = FoldFitter(model, whole, options), list[ValueError]()

    def predict(training: Design, held: Design) -> pd.Series | None:
        try:
            fit = fitter.fit(training)
        except ValueError as error:
            if not failures:  # If all the rows fail too, the fault is not the fold's.
                fitter.fit(whole.take(np.arange(len(whole))))
            failures.append(error)
            return None
        able = fit._can_predict(held.data) if isinstance(fit, Fit) else np.ones(len(held), bool)
        return pd.Series(fit.predict(held.data[able])).set_axis(np.flatnonzero(able))

    answers = zip(folds, each_fold(whole, folds, predict), strict=True)
    found = [part.set_axis(held[part.index]) for (_, held), part in answers if part is not None]
    if not any(map(len, found)):
        raise (
            failures[0]
            if failures
            else ValueError(
                "No held-out row could be predicted: each has a level that its training rows lack. "
                "Merge rare levels, or leave that predictor out."
            )
        )
    predicted = pd.concat(found).sort_index()
    if found[0].dtype == "category":
        predicted = predicted.astype("category")
    return predicted, f"a fold could not be fitted. {failures[0]}" if failures else ""
