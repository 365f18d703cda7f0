"""How terms become columns, by R's rules.

formulaic would code an interaction without its main effects differently from R, and would learn
the size of the matrix only by building it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from regbook.formula.expressions import Expression
from regbook.formula.functions import State
from regbook.formula.limits import require_columns, require_memory
from regbook.formula.parse import Formula, Term, term_label
from regbook.formula.values import Value

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Coding:
    """A formula with all that it learnt from the fitted data, so as to treat new data alike.

    `levels` has each factor's levels, `widths` the number of columns of each `poly` or spline,
    `text` the columns of the data that held text, and `memory` the state of `scale` and its like.
    `compared` has the levels, and any order, of each factor in a comparison such as `g == "a"`.
    `times` says which columns held "dates" or "durations".
    """

    formula: Formula
    levels: Mapping[Expression, pd.Index]
    widths: Mapping[Expression, int]
    text: frozenset[str]
    memory: dict[str, State]
    compared: Mapping[str, pd.CategoricalDtype] = field(default_factory=dict)
    times: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def parts(self) -> dict[Term, list[range]]:
        """For each variable of each term, the levels or columns that the term multiplies out."""
        parts: dict[Term, list[range]] = {}
        has_constant = self.formula.intercept
        for term in self.formula.terms:
            ranges = []
            for variable in term:
                if variable in self.levels:
                    rest = set(term) - {variable}
                    spanned = not rest or any(rest.issubset(earlier) for earlier in parts)
                    ranges.append(range(spanned and has_constant, len(self.levels[variable])))
                    has_constant = True  # Only the first factor makes up for no intercept.
                else:
                    ranges.append(range(self.widths.get(variable, 1)))
            parts[term] = ranges
        require_columns(sum(prod(map(len, ranges)) for ranges in parts.values()), self.cure)
        return parts

    @cached_property
    def term_columns(self) -> dict[str, list[str]]:
        """The names of each term's columns, by the term's label."""
        return {
            term_label(term): [
                ":".join(map(self._name, term, choice, ranges)) for choice in _choices(ranges)
            ]
            for term, ranges in self.parts.items()
        }

    @cached_property
    def columns(self) -> pd.Index:
        """The names of the design matrix's columns."""
        names = [name for columns in self.term_columns.values() for name in columns]
        if self.formula.intercept:
            names.insert(0, INTERCEPT)
        if len(self.term_columns) < len(self.parts) or len(set(names)) < len(names):
            raise ValueError(
                "Two terms of the formula would have the same name. Rename the column that is "
                f"called {INTERCEPT!r}, or that is called like another term."
            )
        return pd.Index(names)

    def matrix(self, values: Mapping[Expression, Value], rows: int) -> np.ndarray:
        """Build the design matrix from the variables' values, which have nothing missing."""
        width = len(self.columns)
        what = f"A design matrix of {rows:,} rows and {width:,} columns"
        require_memory(8 * rows * width, what, self.cure)
        matrix = np.ones((rows, width), order="F")
        columns = iter(matrix.T[self.formula.intercept :])
        for term, ranges in self.parts.items():
            for choice, column in zip(_choices(ranges), columns, strict=False):
                for variable, part in zip(term, choice, strict=True):
                    column *= _part(values[variable], part)
        return matrix

    def _name(self, variable: Expression, part: int, parts: range) -> str:
        if variable in self.levels:
            against_baseline = "T." if parts.start else ""
            return f"{variable.label}[{against_baseline}{self.levels[variable][part]}]"
        return f"{variable.label}[{part + 1}]" if variable in self.widths else variable.label

    @cached_property
    def cure(self) -> str:
        """Advice for a design that is too large."""
        sizes = {v.label: len(self.levels[v]) for v in self.formula.predictors if v in self.levels}
        largest = max(sizes, key=sizes.__getitem__, default="")
        if sizes.get(largest, 0) > 100:
            return f"{largest!r} has {sizes[largest]:,} levels: leave it out, or merge levels."
        return "Use fewer terms or rows, or rb.big_lm()."


def _choices(ranges: list[range]) -> Iterator[tuple[int, ...]]:
    """Take one from each range in every way, the first changing fastest."""
    return (choice[::-1] for choice in product(*reversed(ranges)))


def _part(value: Value, part: int) -> np.ndarray:
    if isinstance(value, pd.Categorical):
        return value.codes == part
    return value[:, part] if value.ndim == 2 else value
