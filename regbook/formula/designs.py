"""The design: what a model is fitted to."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from regbook.formula import damage
from regbook.formula.coding import Coding
from regbook.formula.columns import read_column
from regbook.formula.expressions import Expression, columns_of, learning_calls
from regbook.formula.functions import State
from regbook.formula.gaps import Gaps
from regbook.formula.parse import Formula, parse, term_label
from regbook.formula.response import ResponseKind, code_response, shares_and_trials
from regbook.formula.rows import Rows, encode, evaluate
from regbook.formula.table import Table, as_frame
from regbook.formula.totals import refuse_total_row
from regbook.formula.values import Value, as_factor, is_missing, without_unused_levels


@dataclass(frozen=True, eq=False, repr=False)
class Design(Rows):
    """The complete rows of `data`, with their response `y` and any `weights`.

    `y` is float, or categorical for a classifier. `classes` lists the response's classes, if any.
    `weight_name` is the column that held the weights, if they were given by name. `companion`
    holds the same rows' groups or instruments, for a model that has them.
    """

    data: pd.DataFrame
    y: pd.Series
    classes: pd.Index | None
    weights: np.ndarray | None
    weight_name: str | None = None
    kind: ResponseKind | None = None
    companion: "Design | None" = None

    def __getstate__(self) -> dict[str, Any]:
        """A pickle keeps only the columns that the model uses."""
        names = {self.weight_name, *columns_of(self.formula.in_use)}
        data = self.data.loc[:, [str(name) in names for name in self.data.columns]]
        return vars(self) | {"data": pd.DataFrame(data)}

    @property
    def formula(self) -> Formula:
        """The parsed formula; `formula.text` is as the user wrote it."""
        return self.coding.formula

    @property
    def response(self) -> Expression:
        """The left side of the formula."""
        assert self.formula.response is not None
        return self.formula.response

    @property
    def numbers(self) -> np.ndarray:
        """The response, with each class as its number from 0."""
        return (self.y.cat.codes if self.y.dtype == "category" else self.y).to_numpy()

    @property
    def error_name(self) -> str:
        """The usual measure of how far predictions of this response miss."""
        return "mean squared error" if self.classes is None else "share misclassified"

    @property
    def weight_option(self) -> dict[str, Any]:
        """The option that gives a model these weights, unless the formula's `cbind` does."""
        if self.weights is None or self.response.function == "cbind":
            return {}
        return {"weights": self.weight_name or self.weights}

    @property
    def term_columns(self) -> dict[str, list[str]]:
        """The columns of `x` that belong to each term."""
        return self.coding.term_columns

    def encode(self, new: Any, *, drop_unseen: bool = False) -> Rows:
        """Turn new rows (a DataFrame, or a dict of values) into the same columns."""
        return encode(self.coding, new, drop_unseen=drop_unseen)

    def take(self, positions: np.ndarray) -> Self:
        """Return some of the complete rows, by position, with the same columns and levels."""
        return replace(
            self,
            values={variable: value[positions] for variable, value in self.values.items()},
            given=self.index[positions],
            complete=np.ones(len(positions), bool),
            data=self.data.iloc[np.flatnonzero(self.complete)[positions]],
            y=self.y.iloc[positions],
            weights=None if self.weights is None else self.weights[positions],
            gaps=Gaps(),
            companion=None if self.companion is None else self.companion.take(positions),
        )

    def learnt_from(self, positions: np.ndarray) -> Self:
        """Return the same rows, with `scale(x)` and its like learnt from some rows of the table.

        A response such as `scale(y)` keeps its values, so that all errors are in one unit.
        """
        companion = None if self.companion is None else self.companion.learnt_from(positions)
        if not self.coding.memory:
            return self if companion is None else replace(self, companion=companion)
        response = self.formula.response
        kept = {ast.dump(call) for call in learning_calls(response.tree)} if response else set()
        memory = {call: state for call, state in self.coding.memory.items() if call in kept}
        learning = [v for v in self.formula.inputs if any(learning_calls(v.tree))]
        part = Table(self.data.iloc[positions])
        found, _ = evaluate(learning, part.read(columns_of(learning)), memory, part.frame.index)
        levels = {v: as_factor(x).categories for v, x in found.items() if v in self.coding.levels}
        widths = {v: x.shape[1] for v, x in found.items() if x.ndim == 2}
        old = self.coding
        coding = replace(old, memory=memory, levels={**old.levels, **levels}, widths=widths)
        values = encode(coding, self.data[self.complete]).values
        return replace(self, coding=coding, values=values, companion=companion)

    def reread(self, data: Any) -> "Design":
        """Read another table under the same formula, learning its levels and scales afresh."""
        if self.weight_option and self.weight_name is None:
            raise ValueError(
                "These weights were given as numbers, so other rows have none. Put them in a "
                'column, and fit with weights="its name".'
            )
        formula = replace(self.formula, variables=tuple(self.formula.inputs), swept=())
        if self.companion is not None:
            return with_companion(formula, self.companion.formula, data)
        return design(
            formula, data, response=self.kind, weights=self.weight_name, allow_offset=True
        )

    def written_as(self, text: str, ending: str = "") -> Self:
        """Return the same design, under the text that the reader wrote."""
        formula = replace(self.formula, text=text, ending=ending)
        return replace(self, coding=replace(self.coding, formula=formula))

    def with_terms(self, labels: Iterable[str]) -> Self:
        """Return the same rows under a formula that keeps only the terms named."""
        old, kept = self.formula, set(labels)
        terms = tuple(term for term in old.terms if term_label(term) in kept)
        written = [":".join(variable.text for variable in term) for term in terms]
        right = " + ".join(written + [offset.text for offset in old.offsets]) or "1"
        left = old.response.text if old.response else ""
        constant = "" if old.intercept else " - 1"
        text = f"{left} ~ {right}{constant}{old.ending}"
        formula = replace(old, text=text, terms=terms)
        values = {v: self.values[v] for v in formula.inputs}
        levels = {v: levels for v, levels in self.coding.levels.items() if v in values}
        return replace(
            self, values=values, coding=replace(self.coding, formula=formula, levels=levels)
        )


def design(
    formula: str | Formula,
    data: Any,
    *,
    response: ResponseKind | None = "number",
    weights: Any = None,
    allow_offset: bool = False,
    memory: dict[str, State] | None = None,
) -> Design:
    """Check `data` against an R formula, and keep the rows that are complete.

    `response` says what the model needs; with None the formula is one-sided, as in "~ a + b".
    `weights` is a column's name, or a positive number for each row. `memory` is what `scale` and
    its like have already learnt from a larger table.
    """
    table = Table(data)
    weight_name = weights if isinstance(weights, str) else None
    offered = [name for name in table.filled_names() if name != weight_name]
    parsed = formula if isinstance(formula, Formula) else parse(formula, offered)
    require_shape(parsed, response, allow_offset)
    columns = read_columns(table, parsed)
    index, memory = table.frame.index, dict(memory or {})
    values, complete = evaluate(parsed.mentioned, columns, memory, index)
    for variable in values:
        variable.refuse_unknown_levels(columns, memory)
    if response == "trials" and (counts := parsed.response) and counts.function == "cbind":
        if weights is not None:
            raise ValueError("cbind() weights each row by its trials. Leave weights= out.")
        values[counts], weights = shares_and_trials(counts.label, values[counts], index)
    if weights is not None:
        weights = read_weights(table, weights, complete)
        complete &= ~np.isnan(weights)
        weights = weights[complete]
    gaps = Gaps()
    if not complete.all():
        _require_rows(complete, columns)
        gaps = Gaps.of(columns | table.read(filter(None, [weight_name])), [parsed], complete)
        values = {variable: value[complete] for variable, value in values.items()}
        index = index[complete]

    y, classes = pd.Series(np.nan, index), None
    if parsed.response and response:
        coded, classes = code_response(parsed.response, values[parsed.response], response)
        y = pd.Series(coded, index, name=parsed.response.label)
    values = {v: _as_predictor(v, values[v]) for v in parsed.inputs}
    coding = Coding(
        parsed,
        {v: value.categories for v, value in values.items() if isinstance(value, pd.Categorical)},
        {v: value.shape[1] for v, value in values.items() if value.ndim == 2},
        frozenset(name for name, value in columns.items() if isinstance(value, pd.Categorical)),
        memory,
        _compared(values, columns),
        {name: unit for name in columns if (unit := table.unit_of_time(name))},
    )
    snapshot = table.frame.copy(deep=False)
    return Design(
        coding,
        values,
        snapshot.index,
        complete,
        snapshot,
        y,
        classes,
        weights,
        weight_name,
        response,
        gaps=gaps,
    )


def with_companion(formula: str | Formula, one_sided: str | Formula, data: Any) -> Design:
    """Return a design and its `companion`, on the rows that are complete in both."""
    data = as_frame(data)
    first, second = design(formula, data), design(one_sided, data, response=None)
    shared = first.complete & second.complete
    if not shared.any():
        others = second.formula.text.removeprefix("~").strip()
        raise ValueError(f"No row is complete in both {first.formula.text!r} and {others!r}.")
    if not len(first) == len(second) == shared.sum():
        whole = {"given": first.given, "complete": shared, "data": first.data}
        whole["gaps"] = gaps_in(data, [first, second], shared)
        first = replace(design(formula, data[shared]), **whole)
        second = replace(design(one_sided, data[shared], response=None), **whole)
    return replace(first, companion=second)


def gaps_in(data: Any, designs: list[Design], complete: np.ndarray) -> Gaps:
    """Describe the rows of a table that are not `complete` for all of some designs."""
    table, formulas = Table(data), [rows.formula for rows in designs]
    names = columns_of(variable for formula in formulas for variable in formula.mentioned)
    names += [rows.weight_name for rows in designs if rows.weight_name]
    return Gaps.of(table.read(name for name in names if name in table.names), formulas, complete)


def outcomes(fitted: Design, data: pd.DataFrame) -> pd.Series:
    """A fit's response at each row of a table, as numbers or classes; NaN where it is missing."""
    table, response = Table(data), fitted.response
    columns, index = table.read(response.columns), table.frame.index
    value = evaluate([response], columns, fitted.coding.memory, index)[0][response]
    if response.function == "cbind":
        value = shares_and_trials(response.label, value, index)[0]
    return pd.Series(value if isinstance(value, np.ndarray) else as_factor(value), index)


def require_shape(formula: Formula, response: ResponseKind | None, allow_offset: bool) -> None:
    """Refuse a formula that lacks a part which the model needs, or has one that it cannot use."""
    if response and not formula.response:
        raise ValueError(f'Name the response before the "~" in {formula.text!r}.')
    if formula.response and not response:
        raise ValueError(f'This takes no response: write nothing before "~" in {formula.text!r}.')
    if formula.offsets and not allow_offset:
        raise ValueError("Only rb.lm() and rb.glm() take an offset(). Remove it from the formula.")
    if not formula.terms and not formula.intercept:
        raise ValueError(f"The formula {formula.text!r} leaves nothing to fit. Add a predictor.")


def read_columns(table: Table, formula: Formula) -> dict[str, Value]:
    """Read the columns that a formula mentions, and refuse any that are damaged."""
    columns = table.read(columns_of(formula.mentioned))
    used, declared = columns_of(formula.in_use), formula.factor_columns
    table.refuse_misreading(used)
    refuse_total_row(table.frame, {name: columns[name] for name in used})
    for name in used:
        if isinstance(columns[name], pd.Categorical):
            if name not in declared and table.dtypes[name] != "category":
                damage.refuse_misread_text(name, columns[name])
            damage.refuse_two_spellings(table[name], columns[name], name in declared)
    for variable in formula.swept:
        name = variable.label
        damage.refuse_identifier(name, columns[name], table.is_date(name))
    return columns


def read_weights(table: Table, weights: Any, needed: np.ndarray | None = None) -> np.ndarray:
    """Return a positive weight, or NaN, for each row. A Series may lack the rows not `needed`."""
    index = table.frame.index
    if isinstance(weights, str):
        weights = table[weights]
    if isinstance(weights, pd.Series) and not weights.index.equals(index):
        places = np.arange(len(index)) if needed is None else np.flatnonzero(needed)
        if not weights.index.equals(index[places]):
            if not (weights.index.is_unique and index[places].isin(weights.index).all()):
                raise ValueError("The weights' index must have the data's labels, each once.")
            weights = weights.loc[index[places]]
        weights = weights.set_axis(places).reindex(range(len(index)))
    if np.shape(weights) != index.shape:
        raise ValueError(f"Give one weight for each of the {len(index):,} rows of the data.")
    numbers = read_column(pd.Series(weights))
    if not isinstance(numbers, np.ndarray) or (numbers <= 0).any() or np.isinf(numbers).any():
        raise ValueError("Weights must be positive numbers. Leave out the rows of weight 0.")
    return numbers


def _require_rows(complete: np.ndarray, columns: dict[str, Value]) -> None:
    if not complete.any():
        missing = {name: is_missing(value).sum() for name, value in columns.items()}
        worst = max(missing, key=missing.__getitem__)
        raise ValueError(
            f"No row is complete: column {worst!r} is missing in {missing[worst]:,} of "
            f"{len(complete):,} rows. Drop that column from the data and the formula."
        )


def _compared(variables: Iterable[Expression], columns: dict[str, Value]) -> dict[str, Any]:
    names = columns_of(variable for variable in variables if variable.comparisons)
    return {n: columns[n].dtype for n in names if isinstance(columns[n], pd.Categorical)}


def _as_predictor(variable: Expression, value: Value) -> Value:
    if not isinstance(value, pd.Categorical):
        return np.asarray(value, float) if isinstance(value, np.ndarray) else as_factor(value)
    factor = without_unused_levels(value)
    if len(factor.categories) == 1:
        raise ValueError(
            f"{variable.label!r} is {factor.categories.tolist()[0]!r} in every complete row, so "
            "it can explain nothing. Leave it out of the formula."
        )
    return factor
