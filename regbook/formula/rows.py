"""A table's complete rows, as the numbers that a formula asks for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula.coding import Coding
from regbook.formula.damage import refuse_misread_text, refuse_new_spellings
from regbook.formula.expressions import Expression, columns_of
from regbook.formula.functions import State
from regbook.formula.gaps import Gaps
from regbook.formula.table import Table
from regbook.formula.values import Value, an_example_of_each, as_factor, is_missing, listed

_EXAMPLES = {"dates": 'pd.Timestamp("2024-05-31")', "durations": "pd.Timedelta(days=3)", None: "3"}


@dataclass(frozen=True, eq=False, repr=False)
class Rows:
    """The complete rows of a table. `complete` marks them among the rows labelled `given`."""

    coding: Coding
    values: Mapping[Expression, Value]
    given: pd.Index
    complete: np.ndarray
    gaps: Gaps = field(default_factory=Gaps, kw_only=True)

    def __len__(self) -> int:
        return len(self.index)

    @cached_property
    def index(self) -> pd.Index:
        """The labels of the complete rows."""
        return self.given if self.complete.all() else self.given[self.complete]

    @property
    def nobs(self) -> int:
        """The number of complete rows."""
        return len(self)

    @property
    def dropped(self) -> int:
        """The number of rows left out for a missing value."""
        return len(self.given) - len(self)

    @cached_property
    def x(self) -> pd.DataFrame:
        """The design matrix, with the intercept and a dummy for each level but the first."""
        matrix = self.coding.matrix(self.values, len(self))
        return pd.DataFrame(matrix, self.index, self.coding.columns, copy=False)

    @cached_property
    def predictors(self) -> pd.DataFrame:
        """The design matrix without the intercept."""
        return self.x.iloc[:, int(self.coding.formula.intercept) :]

    @cached_property
    def variables(self) -> pd.DataFrame:
        """The predictors before coding: a float or categorical column for each."""
        columns: dict[str, Value] = {}
        for variable in self.coding.formula.predictors:
            value = self.values[variable]
            if value.ndim == 2:
                columns |= {f"{variable.label}[{j}]": part for j, part in enumerate(value.T, 1)}
            else:
                columns[variable.label] = value
        return pd.DataFrame(columns, self.index)

    def only_predictor(self, needed_by: str) -> pd.Series:
        """Return the formula's one numeric predictor, or say that `needed_by` needs just one."""
        if self.variables.shape[1] != 1 or self.coding.levels.keys() & self.values.keys():
            raise ValueError(
                f'{needed_by} takes one numeric predictor, as in "y ~ x"; '
                f"got {self.coding.formula.text!r}."
            )
        return self.variables.iloc[:, 0]

    @property
    def offset(self) -> Any:
        """The sum of the formula's `offset()` terms, or 0 if it has none."""
        return sum(self.values[variable] for variable in self.coding.formula.offsets)

    def alike(self, results: np.ndarray) -> np.ndarray:
        """Give identical rows identical results. A matrix product can round them differently."""
        if (originals := self._originals) is None:
            return results
        close = np.isclose(results, results[originals], 0, 1e-7 * abs(results).max())
        return np.where(close, results[originals], results)

    @cached_property
    def _originals(self) -> np.ndarray | None:
        """For each row, one that stands for all those with its hash; None if all differ."""
        mixed = np.zeros(len(self), np.uint64)
        for value in self.values.values():
            numbers = value.codes if isinstance(value, pd.Categorical) else value
            for column in np.atleast_2d(numbers.T):
                mixed = (mixed ^ mixed >> 29 ^ (column + 0.0).view(np.uint64)) * 0x9E3779B97F4A7C15
        codes, found = pd.factorize(mixed)
        return None if len(found) == len(codes) else an_example_of_each(codes)[codes]

    def spread(self, result: Any) -> Any:
        """Label a result for the complete rows, and put a missing value in each of the others."""
        labelled = pd.DataFrame(result) if np.ndim(result) == 2 else pd.Series(result)
        if self.dropped:
            labelled = labelled.set_axis(np.flatnonzero(self.complete))
            labelled = labelled.reindex(range(len(self.given)))
        return labelled.set_axis(self.given)


def evaluate(
    variables: Iterable[Expression],
    columns: Mapping[str, Value],
    memory: dict[str, State],
    index: pd.Index,
) -> tuple[dict[Expression, Value], np.ndarray]:
    """Compute the variables on every row, and mark the rows on which none is missing."""
    values = {variable: variable.evaluate(columns, memory) for variable in variables}
    complete = np.ones(len(index), bool)
    undefined = {}
    for variable, value in values.items():
        if isinstance(value, tuple) or np.shape(value)[:1] != complete.shape:
            raise ValueError(f"{variable.label!r} must give one value for each row of the data.")
        if not isinstance(value, np.ndarray):
            complete &= ~is_missing(value)
        elif not np.isfinite(value).all():
            finite = np.isfinite(value).reshape(len(index), -1).all(axis=1)
            absent = np.any([is_missing(columns[name]) for name in variable.columns], axis=0)
            complete &= finite | ~absent
            undefined[variable] = ~finite
    for variable, rows in undefined.items():
        if (rows := rows & complete).any():
            raise ValueError(
                f"{variable.label!r} is infinite or undefined in {rows.sum():,} of the rows, first "
                f"in row {index[rows.argmax()]}. Correct those rows, leave them out, or change "
                "the term."
            )
    return values, complete


def already_read(columns: Mapping[str, Any]) -> pd.DataFrame:
    """Make new rows from columns as we read them, in which a date is a number of days."""
    table = pd.DataFrame(columns)
    table.attrs["dates as days"] = True
    return table


def encode(coding: Coding, new: Any, *, drop_unseen: bool = False) -> Rows:
    """Treat new rows as the fitted ones were. A level not seen then is refused, or else dropped."""
    table = Table(new)
    variables = coding.formula.inputs
    columns = table.read(columns_of(variables))
    for name, column in columns.items():
        _require_same_time(name, column, table, coding.times.get(name))
        if name in coding.compared:
            columns[name] = _as_compared(name, as_factor(column), coding.compared[name])
        elif isinstance(column, pd.Categorical) and name not in coding.text:
            columns[name] = _as_fitted_numbers(name, column)
        elif name in coding.text and is_missing(column).all():
            columns[name] = as_factor(column)
    values, complete = evaluate(variables, columns, coding.memory, table.frame.index)
    for variable in coding.levels.keys() & values.keys() if drop_unseen else ():
        complete &= _fitted_codes(as_factor(values[variable]), coding.levels[variable]) >= 0
    for variable, value in values.items():
        value = value if complete.all() else value[complete]
        if variable in coding.levels:
            value = with_fitted_levels(variable.label, as_factor(value), coding.levels[variable])
        values[variable] = value if variable in coding.levels else np.asarray(value, float)
    gaps = Gaps() if complete.all() else Gaps.of(columns, [], complete)
    return Rows(coding, values, table.frame.index, complete, gaps=gaps)


def _require_same_time(name: str, column: Value, table: Table, fitted: str | None) -> None:
    """Dates are read as numbers of days, so one given for a number would pass unseen."""
    given = table.unit_of_time(name)
    may_pass = isinstance(column, np.ndarray) and "dates as days" not in table.frame.attrs
    if given != fitted and may_pass and not is_missing(column).all():
        raise ValueError(
            f"Column {name!r} held {fitted or 'numbers'} in the fitted data, but here it holds "
            f"{given or 'numbers'}. Give values such as {_EXAMPLES[fitted]}."
        )


def _as_compared(name: str, factor: pd.Categorical, fitted: pd.CategoricalDtype) -> pd.Categorical:
    """Give a factor its fitted order. Without one, a new level is simply unequal to the others."""
    if fitted.ordered:
        return with_fitted_levels(name, factor, fitted.categories).as_ordered()
    refuse_new_spellings(name, factor.categories, fitted.categories)
    return factor


def _as_fitted_numbers(name: str, column: pd.Categorical) -> np.ndarray:
    if column.categories.dtype.kind in "biuf":
        return np.asarray(column, float)
    refuse_misread_text(name, column)
    raise ValueError(f"Column {name!r} held numbers in the fitted data, but here it holds text.")


def with_fitted_levels(label: str, factor: pd.Categorical, levels: pd.Index) -> pd.Categorical:
    """Recode a factor to the given levels, and refuse any other."""
    codes = _fitted_codes(factor, levels)
    if (unseen := (codes < 0) & (factor.codes >= 0)).any():
        raise ValueError(
            f"{label!r} has the level {factor[unseen].tolist()[0]!r}, which the fitted data "
            f"did not have. Leave such rows out, or use one of: {listed(levels)}."
        )
    return pd.Categorical.from_codes(codes, levels)


def _fitted_codes(factor: pd.Categorical, levels: pd.Index) -> np.ndarray:
    places = {level: place for place, level in enumerate(levels)}
    return np.array([*(places.get(level, -1) for level in factor.categories), -1])[factor.codes]
