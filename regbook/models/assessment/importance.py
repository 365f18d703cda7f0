"""Which predictors a fit depends on, by shuffling each in turn."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from regbook.arguments import require_whole
from regbook.formula import Design
from regbook.formula.designs import outcomes
from regbook.formula.row_order import by_label
from regbook.formula.table import Table
from regbook.models.assessment.folds import deal, each_fold
from regbook.models.assessment.plain_view import input_columns
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import as_fit

__all__ = ["importance"]


def importance(
    fit: Any,
    new: pd.DataFrame | None = None,
    *,
    folds: Any = 5,
    groups: Any = None,
    repeats: int = 5,
    seed: int = 0,
) -> pd.DataFrame:
    """Find how much worse a fit predicts when one column is shuffled: randomForest's `importance`.

    A column counts once, however many dummies, powers or products the formula makes of it. The
    rows are `new` ones, or else each fold in turn, with the model refitted to the others; on its
    own rows a flexible fit would find even noise important. `folds` and `groups` are as in
    `cross_validate`. The standard error is across the folds, or for new rows the `repeats`.

    The loss is the squared error, for classes that of the probabilities (Brier's score), or else
    the share misclassified. Columns that are alike share their importance, or hide each other's.

    >>> importance(rb.lm("mpg ~ wt + drat", rb.load("mtcars"))).index[0]
    'wt'
    """
    fit = as_fit(fit, Fit)
    rows, names = fit.design, input_columns(fit, fit._variables)
    options = require_whole("repeats", repeats, 2, 1000), require_whole("seed", seed, 0, 2**32 - 1)

    def in_fold(training: Design, held: Design) -> pd.DataFrame:
        refitted = fit.refit(replace(training, only_predicts=True))
        return _rises(refitted, held.data, names, *options).mean().to_frame().T

    if new is None:
        rises = pd.concat(each_fold(rows, deal(rows, folds, seed, groups), in_fold))
    else:
        rises = _rises(fit, Table(new).frame, names, *options)
    if rises.isna().all(axis=None):
        raise ValueError("No row is complete and can be predicted. Check the rows' levels.")
    table = pd.DataFrame({"importance": rises.mean(), "std. error": rises.sem()})
    table = table.sort_values("importance", ascending=False, kind="stable")
    return table.rename_axis(columns=f"rise in {_loss_name(fit)}")


def _loss_name(fit: Fit) -> str:
    if fit.classes is None:
        return "mean squared error"
    return "Brier score" if fit.has_probabilities else "share misclassified"


def _rises(fit: Any, data: pd.DataFrame, names: list[str], repeats: int, seed: int) -> pd.DataFrame:
    """The rise in the loss, with a line for each shuffle."""
    from sklearn.inspection import permutation_importance

    data = data.iloc[by_label(data.index)]
    rows = outcomes(fit.design, data)
    table = Table(data[rows.complete])
    x = pd.DataFrame({name: table[name].array for name in names})
    able = fit._can_predict(x) & x.notna().all(axis=1).to_numpy()
    x, y = x[able].reset_index(drop=True), rows.y.to_numpy()[able]
    if not able.any():
        return pd.DataFrame(np.nan, [0], names)
    loss = _loss_name(fit)

    def score(_: Any, shuffled: pd.DataFrame, y: np.ndarray) -> float:
        if loss == "share misclassified":
            return -np.mean(fit.classify(shuffled).to_numpy() != y)
        if loss == "mean squared error":
            return -np.mean((fit._means(shuffled) - y.astype(float)) ** 2)
        misses = fit.predict_proba(shuffled).to_numpy() - (y[:, None] == fit.classes.to_numpy())
        return -np.sum(misses**2) / len(y) / (2 if len(fit.classes) == 2 else 1)

    fitted = SimpleNamespace(fit=lambda: None)  # scikit-learn asks only that it could be fitted.
    found = permutation_importance(
        fitted, x, y, scoring=score, n_repeats=repeats, random_state=seed
    )
    return pd.DataFrame(found.importances.T, columns=names)
