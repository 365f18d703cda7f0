"""Saying how many rows were left out for missing values, and why."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from regbook.common.text import some_of
from regbook.formula.expressions import columns_of
from regbook.formula.parse import Formula
from regbook.formula.values import Value, as_factor, is_missing

_MOST_NAMED = 6


@dataclass(frozen=True)
class Gaps:
    """How many of the left-out rows are `missing` each column, and which columns hold `text`.

    `left_out` and `kept` pair each factor's name with the levels in those rows and in the others.
    """

    missing: Counter[str] = field(default_factory=Counter)
    text: frozenset[str] = frozenset()
    left_out: frozenset[tuple[str, Any]] = frozenset()
    kept: frozenset[tuple[str, Any]] = frozenset()

    @classmethod
    def of(
        cls, columns: Mapping[str, Value], formulas: list[Formula], complete: np.ndarray
    ) -> Self:
        """Describe the rows that are not `complete`, from the columns that some formulas read."""
        missing = Counter({n: int(is_missing(c[~complete]).sum()) for n, c in columns.items()})
        text = {name for name, column in columns.items() if isinstance(column, pd.Categorical)}
        declared = {name for formula in formulas for name in formula.factor_columns}
        in_use = columns_of(variable for formula in formulas for variable in formula.in_use)
        names = (text | declared).intersection(in_use, columns)
        factors = {name: as_factor(columns[name]) for name in names}
        return cls(
            +missing, frozenset(text), _levels(factors, ~complete), _levels(factors, complete)
        )

    def __add__(self, other: Self) -> "Gaps":
        return Gaps(
            self.missing + other.missing,
            self.text | other.text,
            self.left_out | other.left_out,
            self.kept | other.kept,
        )

    def sentences(self) -> Iterable[str]:
        """Name the columns, any level that went with the rows, and a common cause."""
        counts = sorted(self.missing.items(), key=lambda item: (-item[1], item[0]))
        if counts:
            yield "Missing: " + some_of((f"{name} in {n:,}" for name, n in counts), _MOST_NAMED)
        if lost := sorted(f"{name} = {level}" for name, level in self.left_out - self.kept):
            yield f"No row is left with {some_of(lost, _MOST_NAMED)}"
        if text := [name for name, _ in counts if name in self.text]:
            yield (
                f"If None or NA is a level of {text[0]}, pandas has read it as missing: give "
                'pd.read_csv keep_default_na=False, na_values=[""]'
            )


def _levels(factors: Mapping[str, pd.Categorical], rows: np.ndarray) -> frozenset[tuple[str, Any]]:
    return frozenset(
        (name, level)
        for name, factor in factors.items()
        for level in factor.categories[
            np.bincount(factor.codes[rows] + 1)[1:].nonzero()[0]
        ].tolist()
    )


def count_note(used: int, dropped: int) -> str:
    """Say how many rows a result rests on, and how many were left out."""
    if not dropped:
        return f"{used:,} rows"
    return f"{used:,} rows ({dropped:,} more left out for missing values)"


def rows_note(result: Any) -> str:
    """Count the rows of anything that has `nobs`, `dropped` and `gaps`, and explain the gaps."""
    return ". ".join([count_note(result.nobs, result.dropped), *result.gaps.sentences()])


def dropped_note(rows: Any) -> str:
    """Return `rows_note` if any rows were left out, and nothing otherwise."""
    return rows_note(rows) if rows.dropped else ""


def dropped_count(rows: Any) -> str:
    """Return the `count_note` alone, which fits in a title, if any rows were left out."""
    return count_note(rows.nobs, rows.dropped) if rows.dropped else ""
