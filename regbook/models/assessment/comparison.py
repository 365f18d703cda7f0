"""Several models, scored on the same rows and the same folds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula.designs import gaps_in
from regbook.formula.gaps import rows_note
from regbook.models.assessment.any_model import AnyModel
from regbook.models.assessment.folds import deal, method_name
from regbook.models.assessment.scores import Comparison
from regbook.models.assessment.validation import validate

__all__ = ["compare"]


def compare(
    models: Mapping[str, Any],
    formula: str,
    data: pd.DataFrame,
    *,
    folds: Any = 10,
    seed: Any = 0,
    groups: Any = None,
) -> Comparison:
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
    entries = {
        name: entry if isinstance(entry, tuple) and len(entry) == 2 else (entry, formula)
        for name, entry in models.items()
    }
    read = {name: AnyModel(model, own, data, {}, groups) for name, (model, own) in entries.items()}
    designs = [model.whole for model in read.values()]
    shared = np.all([rows.complete for rows in designs], axis=0)
    if not shared.any():
        raise ValueError("No row is complete for all the models. Drop the emptiest predictor.")
    first = next(iter(read.values()))
    dealt = deal(first.whole, folds, seed, groups).among(shared)
    validations = {}
    for name, model in read.items():
        try:
            first.require_same_response(model.whole)
            validations[name] = validate(
                str(name), model.only(np.flatnonzero(shared[model.whole.complete])), dealt
            )
        except (TypeError, ValueError) as error:
            error.add_note(f"This is in the model {name!r}.")
            raise
    rows = replace(first.whole, complete=shared, gaps=gaps_in(first.whole.data, designs, shared))
    return Comparison(f"{method_name(folds, groups)}: {rows.y.name}", validations, rows_note(rows))
