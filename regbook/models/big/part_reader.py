"""Reading each part of a table as the whole of it would be read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from regbook.formula.damage import refuse_misread_text
from regbook.formula.designs import read_columns, read_weights, require_shape
from regbook.formula.expressions import columns_of
from regbook.formula.functions import State
from regbook.formula.parse import Formula, parse
from regbook.formula.rows import evaluate
from regbook.formula.table import Table
from regbook.formula.values import Value, as_factor, is_missing

Kinds = frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Reader:
    """A formula, checked against a table's first rows. `kinds` says what each column held there."""

    formula: Formula
    weights: str | None
    kinds: Kinds
    memory: dict[str, State]

    @classmethod
    def of(cls, formula: str, head: pd.DataFrame, weights: str | None) -> Self:
        """Parse the formula, and refuse at once whatever the first rows show to be wrong."""
        if not isinstance(weights, str | None):
            raise TypeError("weights must be the name of a column. Add them to the data as one.")
        table = Table(head)
        parsed = parse(formula, [name for name in table.filled_names() if name != weights])
        require_shape(parsed, "number", allow_offset=True)
        columns = read_columns(table, parsed)
        if weights:
            read_weights(table, weights)
        return cls(parsed, weights, kinds_of(columns), {})

    @property
    def names(self) -> list[str]:
        """The columns that have to be read."""
        return [*columns_of(self.formula.mentioned), *filter(None, [self.weights])]

    def columns(self, part: pd.DataFrame, names: Iterable[str]) -> dict[str, Value]:
        """Read some columns of a part, and refuse text where there should be numbers."""
        columns = Table(part).read(names)
        declared = self.formula.factor_columns
        used = {name: columns[name] for name in columns_of(self.formula.in_use) if name in columns}
        for name, column in used.items():
            is_text, was_text = isinstance(column, pd.Categorical), (name, "text") in self.kinds
            if was_text and not is_text and is_missing(column).all():
                columns[name] = as_factor(column)
            elif is_text and (name, "numbers") in self.kinds and name not in declared:
                refuse_misread_text(name, column)
        self.require_same(self.kinds | kinds_of(used))
        return columns

    def evaluated(self, part: pd.DataFrame) -> tuple[dict, dict, np.ndarray, np.ndarray | None]:
        """Return a part's columns, its variables, which rows are complete, and any weights."""
        columns = self.columns(part, columns_of(self.formula.mentioned))
        values, complete = evaluate(self.formula.mentioned, columns, self.memory, part.index)
        if not self.weights:
            return columns, values, complete, None
        weights = read_weights(Table(part), self.weights)
        complete &= ~np.isnan(weights)
        return columns, values, complete, weights[complete]

    def require_same(self, kinds: Kinds) -> None:
        """Refuse a column that holds one kind of value in one part, and another in another."""
        seen: dict[str, str] = {}
        for name, kind in sorted(kinds):
            if seen.setdefault(name, kind) != kind and name in columns_of(self.formula.in_use):
                raise ValueError(
                    f"Column {name!r} holds {seen[name]} in some rows and {kind} in others. "
                    "Correct the odd entries; or, for a CSV file, name them in "
                    'read_csv={"na_values": ...}, or read the column as text with '
                    f'read_csv={{"dtype": {{{name!r}: "str"}}}}.'
                )


def kinds_of(columns: dict[str, Value]) -> Kinds:
    """Pair each column that is not empty with the kind of value that it holds."""
    words = {pd.Categorical: "text", np.ndarray: "numbers", pd.arrays.BooleanArray: "true or false"}
    return frozenset(
        (name, words[type(column)])
        for name, column in columns.items()
        if not (is_missing(column[:100]).all() and is_missing(column).all())
    )
