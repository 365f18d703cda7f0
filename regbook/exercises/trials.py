"""Comparing a student's result with the reference, without showing the reference."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isclose
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from regbook.book.checking import flattened


@dataclass(frozen=True)
class Trial:
    """One result to judge. `wanted` says in words what it should be.

    Numbers must lie within `relative` or `absolute` of `expected`; anything else must equal it.
    `slips` gives, for each piece of advice, the result of the mistake that calls for it.
    """

    wanted: str
    got: Any
    expected: Any
    slips: Mapping[str, Any] = field(default_factory=dict)
    relative: float = 1e-4
    absolute: float = 1e-9

    def fault(self) -> str | None:
        """Say what is wrong with the result, or return None if it is right."""
        if self._matches(self.expected):
            return None
        likely = next((advice for advice, value in self.slips.items() if self._matches(value)), "")
        return f"Wanted: {self.wanted}. {likely or self._general_advice()}".strip()

    def _general_advice(self) -> str:
        got, expected = list(flattened(self.got)), list(flattened(self.expected))
        if odd := [value for value in got if not _is_plain(value)]:
            return f"Give plain numbers or names, not a {type(odd[0]).__name__}."
        if len(got) != len(expected):
            values = "value" if len(got) == 1 else "values"
            return f"You gave {len(got):,} {values}, too {_side(got, expected)}."
        if self._matches(expected[::-1]):
            return "The values are right, but in reverse order."
        if not all(isinstance(value, Real) for value in expected):
            return ""
        near_misses = {
            "The sign is reversed.": [-value for value in expected],
            "Give a proportion, not a percentage.": [100 * value for value in expected],
        }
        return next((advice for advice, value in near_misses.items() if self._matches(value)), "")

    def _matches(self, reference: Any) -> bool:
        got, expected = list(flattened(self.got)), list(flattened(reference))
        return len(got) == len(expected) and all(map(self._same, got, expected))

    def _same(self, got: Any, expected: Any) -> bool:
        if not _is_plain(got):
            return False
        if pd.isna(got) or pd.isna(expected):
            return bool(pd.isna(got) and pd.isna(expected))
        if isinstance(got, str) or isinstance(expected, str):
            return bool(got == expected)
        return isclose(got, expected, rel_tol=self.relative, abs_tol=self.absolute)


def _is_plain(value: Any) -> bool:
    return value is None or value is pd.NA or isinstance(value, Real | str | np.bool_)


def _side(got: list[Any], expected: list[Any]) -> str:
    return "many" if len(got) > len(expected) else "few"
