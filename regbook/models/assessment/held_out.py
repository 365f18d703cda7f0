"""Fitting any model to the training rows of each fold, and predicting the others."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.common.progress import progress
from regbook.formula import Design
from regbook.models.assessment.any_model import AnyModel, design_behind
from regbook.models.assessment.folds import Folds
from regbook.models.base.fit import Fit
from regbook.models.regression.generalized import glm


def held_out_predictions(model: AnyModel, folds: Folds) -> tuple[pd.DataFrame, str]:
    """Return the predictions that can be made, by position in the table, and why any fold failed.

    Beside each is the score by which an ROC curve would rank it, and its fold's number.
    """
    if model.function is glm:  # A separated logit has no coefficients, but it does predict.
        model.options.setdefault("allow_separation", True)
    found, failures = list[pd.DataFrame](), list[ValueError]()
    for number, (training, held) in enumerate(progress(folds, label="Folds")):
        try:
            fit, _, covered = model.fit(training)
        except ValueError as error:
            if not failures:  # If all the rows fail too, the fault is not the fold's.
                model.fit(np.arange(len(model.table)))
            failures.append(error)
            continue
        rows = design_behind(fit)
        if rows is not None and not found:
            model.require_same_response(rows)
        held = held[covered[held] & model.whole.complete[held]]
        if isinstance(fit, Fit) and len(held):
            held = held[fit.can_predict(model.table.iloc[held])]
        if len(held):
            table = _predictions(fit, model.table.iloc[held])
            if rows is not None and _counts_the_other_class(rows, model.whole):
                numbers = table.select_dtypes("number").columns
                table[numbers] = 1 - table[numbers]
            found.append(table.set_axis(held).assign(fold=number))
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


def _predictions(fit: Any, new: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(fit, Fit):
        if np.ndim(means := fit.predict(new)) != 1:
            raise TypeError(
                "The model must predict one value a row. For classes, use rb.multinomial."
            )
        predicted = pd.Series(means).reset_index(drop=True)
        is_number = predicted.dtype.kind in "iuf"
        scores: Any = predicted if is_number else np.nan
        predicted = predicted if is_number else predicted.astype("category")
    elif fit.classes is None or fit.design.y.dtype != "category":
        predicted = scores = fit.mean_response(new)
    else:
        predicted = fit.predict(new).array
        scores = fit.ranking_scores(new) if len(fit.classes) == 2 else np.nan
    return pd.DataFrame({"predicted": predicted, "score": scores})


def _counts_the_other_class(fitted: Design, whole: Design) -> bool:
    """Of "no" and "yes", statsmodels gives the chance of "no"."""
    if fitted.classes is None or len(fitted.classes) != 2:
        return False
    return bool(
        fitted.classes[0] == (whole.y.max() if whole.classes is None else whole.classes[-1])
    )
