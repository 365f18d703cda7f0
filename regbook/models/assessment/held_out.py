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
        chunk = chunk_of(table, self._coding, only_predicts=True)
        fit = self._model(self._formula, chunk, **self._options | rows.weight_option)
        if hasattr(fit, "lambdas") or not hasattr(fit, "predict"):
            raise TypeError(
                f"The model must return one fit; got {type(fit).__name__}. A path has its own "
                "cross_validate(). Or pick the fit in a function, such as "
                "lambda formula, data: rb.choose_cp(formula, data).fit."
            )
        return fit


def held_out_predictions(
    model: Callable[..., Any], whole: Design, folds: Folds, options: dict[str, Any]
) -> tuple[pd.DataFrame, str]:
    """Return the predictions that can be made, by position, and why any fold failed.

    Beside each is its fold's number, and the score by which an ROC curve would rank it.
    """
    fitter, failures = FoldFitter(model, whole, options), list[ValueError]()

    def predict(training: Design, held: Design) -> pd.DataFrame | None:
        try:
            fit = fitter.fit(training)
        except ValueError as error:
            if not failures:  # If all the rows fail too, the fault is not the fold's.
                fitter.fit(whole.take(np.arange(len(whole))))
            failures.append(error)
            return None
        able = fit._can_predict(held.data) if isinstance(fit, Fit) else np.ones(len(held), bool)
        new = held.data[able]
        predicted = pd.Series(fit.predict(new)).set_axis(np.flatnonzero(able))
        scores: Any = predicted
        if predicted.dtype == "category":
            ranks = isinstance(fit, Fit) and len(predicted.cat.categories) == 2
            scores = fit._ranking(new) if ranks and able.any() else np.nan
        return pd.DataFrame({"predicted": predicted, "score": scores})

    found = [
        part.set_axis(folds[number][1][part.index]).assign(fold=number)
        for number, part in enumerate(each_fold(whole, folds, predict))
        if part is not None and len(part)
    ]
    if failures and not found:
        raise failures[0]
    if not found:
        raise ValueError(
            "No held-out row could be predicted: each has a level that its training rows lack. "
            "Merge rare levels, or leave that predictor out."
        )
    table = pd.concat(found).sort_index(kind="stable")
    if found[0]["predicted"].dtype == "category":
        table = table.astype({"predicted": "category"})
    return table, f"a fold could not be fitted. {failures[0]}" if failures else ""
