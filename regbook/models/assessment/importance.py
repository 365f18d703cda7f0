"""Which predictors a fit depends on, by shuffling each in turn."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.common.arguments import require_whole
from regbook.formula import Design
from regbook.formula.designs import outcomes
from regbook.formula.row_order import by_label
from regbook.formula.table import Table, as_frame
from regbook.models.assessment.folds import deal, each_fold
from regbook.models.assessment.plain_view import input_columns
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import as_fit

__all__ = ["importance"]

_CELLS_AT_ONCE = 2**18  # On a small table, a forest spends longer starting than predicting.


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
    own rows a flexible fit would find even noise important. A held-out row takes its shuffled value
    from a training row, since a column may be constant within a fold. `folds` and `groups` are as
    in `cross_validate`. The standard error is across the folds, or for new rows the `repeats`.

    The loss is the squared error, for classes that of the probabilities (Brier's score), or else
    the share misclassified. Columns that are alike share their importance, or hide each other's.

    >>> importance(rb.lm("mpg ~ wt + drat", rb.load("mtcars"))).index[0]
    'wt'
    """
    fit = as_fit(fit, Fit)
    rows, names = fit.design, input_columns(fit, fit.input_variables)
    require_whole("repeats", repeats, 2, 1000)
    generator = np.random.default_rng(require_whole("seed", seed, 0, 2**32 - 1))

    def in_fold(training: Design, held: Design) -> pd.DataFrame:
        refitted = fit.trial_refit(training)
        rises = _rises(refitted, held.data, training.data, names, repeats, generator)
        return rises.mean().to_frame().T

    if new is None:
        rises = pd.concat(each_fold(rows, deal(rows, folds, seed, groups), in_fold))
    elif groups is not None or folds != 5:
        raise ValueError("New rows are not dealt into folds. Give either new, or folds and groups.")
    else:
        rises = _rises(fit, as_frame(new), as_frame(new), names, repeats, generator)
    if rises.isna().all(axis=None):
        raise ValueError("No row is complete and can be predicted. Check the rows' levels.")
    table = pd.DataFrame({"importance": rises.mean(), "std. error": rises.sem()})
    table = table.sort_values("importance", ascending=False, kind="stable")
    return table.rename_axis(columns=f"rise in {_loss_name(fit)}")


def _loss_name(fit: Fit) -> str:
    if fit.classes is None:
        return "mean squared error"
    return "Brier score" if fit.has_probabilities else "share misclassified"


def _rises(
    fit: Fit,
    data: pd.DataFrame,
    donors: pd.DataFrame,
    names: list[str],
    repeats: int,
    generator: np.random.Generator,
) -> pd.DataFrame:
    """The rise in the loss on `data`, each time that a column takes its values from `donors`."""
    (x, y), (pool, _) = (_predictable(fit, table, names) for table in (data, donors))
    rises = pd.DataFrame(np.nan, range(repeats), names)
    if x.empty:
        return rises
    unshuffled, at_once = _losses(fit, x, y), max(_CELLS_AT_ONCE // x.size, 1)
    for repeat in range(repeats):
        drawn = np.resize(generator.permutation(len(pool)), len(x))
        for start in range(0, len(names), at_once):
            some = names[start : start + at_once]
            copies = (x.assign(**{name: pool[name].array[drawn]}) for name in some)
            shuffled = pd.concat(copies, ignore_index=True)
            able = slice(None) if fit.kept.all() else fit.can_predict(shuffled)
            losses = np.full(len(shuffled), np.nan)
            losses[able] = _losses(fit, shuffled[able], np.tile(y, len(some))[able])
            by_name = pd.DataFrame(losses.reshape(len(some), -1) - unshuffled, some)
            rises.loc[repeat, some] = by_name.mean(axis=1)
    return rises


def _predictable(fit: Fit, data: pd.DataFrame, names: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """The named columns and the response, at the rows that a fit can predict, in order of label."""
    table = Table(data.iloc[by_label(data.index)])
    x = pd.DataFrame({name: table[name].array for name in names})
    y = outcomes(fit.design, table.frame)
    able = y.notna().to_numpy() & x.notna().all(axis=1).to_numpy() & fit.can_predict(x)
    return x[able].reset_index(drop=True), y.to_numpy()[able]


def _losses(fit: Any, x: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    if fit.classes is None:
        return (fit.mean_response(x) - y.astype(float)) ** 2
    if not fit.has_probabilities:
        return (fit.classify(x).to_numpy() != y).astype(float)
    misses = fit.predict_proba(x).to_numpy() - (y[:, None] == fit.classes.to_numpy())
    return np.sum(misses**2, axis=1) / (2 if len(fit.classes) == 2 else 1)
