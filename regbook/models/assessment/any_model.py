"""Calling any model on some rows of a table, just as a reader would."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from statsmodels.base.wrapper import ResultsWrapper

from regbook.formula import Design, design
from regbook.formula.designs import outcomes
from regbook.formula.expressions import learning_calls
from regbook.formula.from_statsmodels import design_of
from regbook.formula.groups_and_instruments import (
    has_groups,
    has_instruments,
    with_dot_leaving,
    with_groups,
    with_instruments,
)
from regbook.formula.parse import sides, term_label
from regbook.formula.table import as_frame
from regbook.formula.tokens import quote
from regbook.models.base.fit import Fit
from regbook.models.classification.estimator import as_model


class PartFit(NamedTuple):
    """A fit to some rows, the formula that it was given, and the table's rows that it covers."""

    fit: Any
    formula: str
    covered: np.ndarray


class AnyModel:
    """A model with its formula and options. `whole` is the design of the whole table.

    A `.` in the formula does not take in the column that `groups` names.
    """

    def __init__(
        self, model: Any, formula: str, data: Any, options: Mapping[str, Any], groups: Any = None
    ) -> None:
        self.function, self.options = as_model(model), dict(options)
        if isinstance(model, partial):
            self.function = partial(model.func, *model.args) if model.args else model.func
            self.options = model.keywords | self.options
        self.formula = with_dot_leaving(formula, [groups]) if isinstance(groups, str) else formula
        self.table = as_frame(data)
        self.whole = self._read()
        response = self.whole.response
        self.observed = outcomes(self.whole, self.table)
        if self.whole.y.dtype == "category":
            self.observed = self.observed.cat.set_categories(self.whole.classes)
        if any(learning_calls(response.tree)):  # scale(y) must mean the same in every part.
            self.table = self.table.assign(**{response.label: self.observed.array})
            predictors = with_dot_leaving(sides(self.formula)[1], response.columns)
            self.formula = f"{quote(response.label)} ~{predictors}"

    def fit(self, positions: np.ndarray) -> PartFit:
        """Fit some rows of the table.

        A model may refuse a predictor that is constant in these rows. It is then left out, and the
        fit says nothing of rows in which it has another value.
        """
        try:
            everywhere = np.ones(len(self.table), bool)
            return PartFit(self._fit(self.formula, positions), self.formula, everywhere)
        except ValueError:
            formula, covered = self._without_constants(positions)
            if formula is not None:
                with suppress(ValueError):
                    return PartFit(self._fit(formula, positions), formula, covered)
            raise

    def only(self, members: np.ndarray) -> "AnyModel":
        """Return the same model of some of the complete rows, by their positions among those."""
        part, positions = copy(self), np.flatnonzero(self.whole.complete)[members]
        part.whole = replace(self.whole, data=self.table).take(members)
        part.table, part.observed = part.whole.data, self.observed.iloc[positions]
        part.options = self._options_for(positions)
        return part

    def require_same_response(self, rows: Design) -> None:
        """Refuse a fit's design if a function of the reader's has changed what is predicted."""
        fitted = rows.y if rows.classes is None else pd.Series(rows.classes)
        same = fitted.isin(self.observed.dropna().tolist()).mean() > 0.5
        if same and rows.response.text != self.whole.response.text:
            is_known = {*rows.response.columns} <= {*map(str, self.table)}
            same = is_known and _agree(outcomes(rows, self.table), self.observed)
        if not same:
            raise ValueError(
                f"The model predicts {rows.y.name!r}, on another scale than the formula's "
                f"{self.whole.y.name!r}, so their errors are not in the same units. Give all the "
                "formulas one response."
            )

    def _options_for(self, positions: np.ndarray) -> dict[str, Any]:
        """Weights that go by position are cut with the rows."""
        weights: Any = self.options.get("weights")
        by_label = isinstance(weights, pd.Series) and not weights.index.equals(self.table.index)
        if np.shape(weights) != (len(self.table),) or by_label:
            return dict(self.options)
        return self.options | {"weights": np.asarray(weights)[positions]}

    def _fit(self, formula: str, positions: np.ndarray) -> Any:
        fit = self.function(formula, self.table.iloc[positions], **self._options_for(positions))
        if hasattr(fit, "lambdas") or not hasattr(fit, "predict"):
            raise TypeError(
                f"The model must return one fit; got {type(fit).__name__}. Pick it in a function, "
                "such as lambda f, d: rb.choose_cp(f, d).fit. For a path, choose the penalty: "
                "lambda f, d: rb.lasso_path(f, d).at(penalty)."
            )
        return fit

    def _read(self) -> Design:
        """Return the whole table's design. For a curve's formula, only a fit can give it."""
        formula, weights = self.formula, self.options.get("weights")
        try:
            if has_groups(formula):
                return with_groups(formula, self.table)
            if has_instruments(formula):
                return with_instruments(formula, self.table)
            return design(
                formula, self.table, response="trials", weights=weights, allow_offset=True
            )
        except ValueError:
            pass
        if (rows := design_behind(self._fit(formula, np.arange(len(self.table))))) is None:
            raise ValueError(
                f"Only a fit from regbook or statsmodels can have the formula {formula!r}."
            )
        return rows

    def _without_constants(self, positions: np.ndarray) -> tuple[str | None, np.ndarray]:
        """Drop the terms that hold one value in some rows, and mark all rows with that value."""
        whole, alike = self.whole, self.whole.complete.copy()
        inside = np.isin(np.flatnonzero(whole.complete), positions)
        constant = []
        for variable in whole.formula.predictors:
            if (value := whole.values.get(variable)) is not None and value.ndim == 1:
                values = np.asarray(value)
                if len(found := pd.unique(values[inside])) == 1:
                    constant.append(variable)
                    alike[whole.complete] &= values == found[0]
        terms = whole.formula.terms
        rests = {term: {*term}.difference(constant) for term in terms}
        spare = [
            t for t, rest in rests.items() if not rest or any(rest == {*u} != {*t} for u in terms)
        ]
        kept = whole.with_terms(term_label(term) for term in terms if term not in spare)
        formula = f"{sides(self.formula)[0]}~{sides(kept.formula.text)[1]}"
        return formula if spare else None, alike


def design_behind(fit: Any) -> Design | None:
    """The rows of a fit of ours or of statsmodels' formula interface, if it keeps them."""
    if isinstance(fit, ResultsWrapper) and hasattr(fit.model.data, "model_spec"):
        return design_of(fit.model, None, None)
    return getattr(fit, "design", None) if isinstance(fit, Fit) else None


def _agree(one: pd.Series, other: pd.Series) -> bool:
    """Tell whether two responses are equal wherever both are known."""
    known = one.notna().to_numpy() & other.notna().to_numpy()
    return bool(np.all(one.to_numpy()[known] == other.to_numpy()[known]))
