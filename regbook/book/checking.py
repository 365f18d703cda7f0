"""`check`: show a computed result beside the book's."""

import math
from collections.abc import Iterator, ValuesView
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from regbook.book.comparison import Comparison, compare
from regbook.book.digits import SIGNIFICANT
from regbook.book.key import Result, look_up
from regbook.book.rendering import Rendering

__all__ = ["check"]


class UnusableValues(ValueError):
    """What was given cannot be set beside the key's rows."""


def check(id: str, values: Any) -> None:
    """Show our result beside the book's digits, with a tick or a cross and the verdict in words.

    `id` names a result of the answer key by section, such as "1.9.1.1:coef". `values` is a
    number, or a list, tuple, array, Series or DataFrame of numbers. They are read row by row and
    matched by position; labels are ignored.

    A mismatch shows a cross and raises nothing, so you can change an analysis and see what moves.
    Only an unknown id is an error.

    >>> check("1.6:n", len(rb.load("baseball")))
    ✓ 1.6:n  book 1015  ours 1015  Agrees with the book.
    """
    result = look_up(id)
    try:
        numbers = _numbers(values, result)
        comparison = compare(result, numbers)
    except UnusableValues as error:
        numbers = []
        comparison = Comparison(result, passed=False, verdict=f"Cannot compare: {error}.")
    display(Rendering(comparison), metadata={"regbook": {"id": id, "values": numbers}})


def _numbers(values: Any, result: Result) -> list[float | None]:
    """Return one number, or None for a missing one, for each row of the result."""
    flat, size = list(flattened(values)), len(result.rows)
    numbers = [_number(value) for value in flat[: size + 1]]
    if len(flat) != size:
        span = f"{result.rows[0].item} to {result.rows[-1].item}"
        wanted = "1 value" if size == 1 else f"{size} values ({span})"
        raise UnusableValues(f"expected {wanted}, got {len(flat):,}")
    return numbers


def flattened(values: Any) -> Iterator[Any]:
    """Yield the entries of nested lists, arrays and tables, row by row."""
    if hasattr(values, "__array__") and not isinstance(values, np.generic | type):
        values = list(np.asarray(values).flat)
    if isinstance(values, list | tuple | range | ValuesView):
        for value in values:
            yield from flattened(value)
    else:
        yield values


def _number(value: Any) -> float | None:
    if value is pd.NA:
        return None
    if not isinstance(value, Real | np.bool_) or isinstance(value, np.timedelta64):
        kind = "text" if isinstance(value, str) else type(value).__name__
        raise UnusableValues(f"expected real numbers, got {kind}")
    if value in (math.inf, -math.inf) or (isinstance(value, int) and value.bit_length() > 1023):
        raise UnusableValues("a value is infinite")
    return None if math.isnan(value) else float(f"{float(value):z.{SIGNIFICANT}g}")
