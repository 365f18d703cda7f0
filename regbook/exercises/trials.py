"""Comparing a student's result with the reference, without showing the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import isclose
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from regbook.book.checking import flattened
from regbook.common.text import some_of
from regbook.exercises.figures import agrees_to_figures, is_coarse

NEAR = 0.02  # A number within this share of the reference is called close.
MOST_NAMED = 4  # of the values that are off


@dataclass(frozen=True)
class Trial:
    """One result to judge. `wanted` says in words what it should be.

    A number passes if it is right to three figures, or within `relative` or `absolute` of
    `expected`. An expected integer is a count or a position, and is not rounded. `also` lists the
    results of other methods that the task allows. `slips` gives, for each piece of advice, the
    result of the mistake that calls for it; `if_low` and `if_high` advise on any single number.
    """

    wanted: str
    got: Any
    expected: Any
    slips: Mapping[str, Any] = field(default_factory=dict)
    relative: float = 1e-4
    absolute: float = 1e-9
    also: Sequence[Any] = ()
    if_low: str = ""
    if_high: str = ""

    def fault(self) -> str | None:
        """Say what is wrong with the result, or return None if it is right."""
        references = [self.expected, *self.also]
        if any(self._matches(each, rounding=False) for each in references):
            return None
        if self.is_too_coarse():
            words = f"Wanted: {self.wanted}, to at least three significant figures."
            advice = self._named_slip(self.slips)
            return f"{words} If it is still off, check this. {advice}" if advice else words
        # A slip can agree with the answer to three figures. Its further figures give it away.
        for advice, value in self.slips.items():
            if self._matches(value, rounding=False):
                return f"Wanted: {self.wanted}. {advice}"
        if any(map(self._matches, references)):
            return None
        advice = self._named_slip(self.slips) or self._general_advice()
        return f"Wanted: {self.wanted}. {advice}".strip()

    def is_too_coarse(self) -> bool:
        """Say if a result fails only for want of figures, and is not exactly a slip."""
        exactly = replace(self, relative=1e-9, absolute=1e-9)
        if any(exactly._matches(value, rounding=False) for value in self.slips.values()):
            return False
        if any(map(self._matches, [self.expected, *self.also])):
            return False

        def agrees(got: Any, expected: Any) -> bool:
            comparable = _is_number(got) and _is_measure(expected)
            return self._same(got, expected) or (comparable and is_coarse(got, expected))

        got = list(flattened(self.got))
        references = (list(flattened(each)) for each in [self.expected, *self.also])
        return any(len(got) == len(each) and all(map(agrees, got, each)) for each in references)

    def _named_slip(self, slips: Mapping[str, Any]) -> str:
        return next((advice for advice, value in slips.items() if self._matches(value)), "")

    def _general_advice(self) -> str:
        got, expected = list(flattened(self.got)), list(flattened(self.expected))
        if self.got is None:
            return "You gave None. Does a function lack its return?"
        if self.expected is True:  # A condition, which `wanted` has stated.
            return ""
        if odd := [value for value in got if not _is_plain(value)]:
            return f"Give plain numbers or names, not a {type(odd[0]).__name__}."
        if len(got) != len(expected):
            values = "value" if len(got) == 1 else "values"
            side = "many" if len(got) > len(expected) else "few"
            return f"You gave {len(got):,} {values}, too {side}."
        near_misses = {"The values are right, but in reverse order.": expected[::-1]}
        if all(map(_is_number, expected)):
            near_misses["The sign is reversed."] = [-value for value in expected]
            near_misses["Give a proportion, not a percentage."] = [100.0 * x for x in expected]
        elif sorted(map(str, got)) == sorted(map(str, expected)):
            return f"The values are right, but not their order. {self._what_is_off(got, expected)}"
        return self._named_slip(near_misses) or self._what_is_off(got, expected)

    def _what_is_off(self, got: list[Any], expected: list[Any]) -> str:
        """Name the values that fail, and the way in which each does."""
        pairs = enumerate(zip(got, expected, strict=True))
        off = {place: _difference(*pair) for place, pair in pairs if not self._same(*pair)}
        if len(got) == 1:
            advice = {"low": self.if_low, "high": self.if_high}.get(off[0].split()[-1], "")
            return f"Yours is {off[0]}. {advice}"
        named = some_of((f"{self._place(i)} is {words}" for i, words in off.items()), MOST_NAMED)
        count = f"{len(off):,} of your {len(got):,} values {'is' if len(off) == 1 else 'are'} off"
        return f"{count}. Counting from 1, {named}".removesuffix(".") + "."

    def _place(self, position: int) -> str:
        shape: Sequence[int] = getattr(self.expected, "shape", ())
        if len(shape) != 2:
            return f"value {position + 1}"
        row, column = divmod(position, shape[1])
        return f"row {row + 1} of column {column + 1}"

    def _matches(self, reference: Any, rounding: bool = True) -> bool:
        got, expected = list(flattened(self.got)), list(flattened(reference))
        same = partial(self._same, rounding=rounding)
        return len(got) == len(expected) and all(map(same, got, expected))

    def _same(self, got: Any, expected: Any, rounding: bool = True) -> bool:
        if not _is_plain(got):
            return False
        if pd.isna(got) or pd.isna(expected):
            return bool(pd.isna(got) and pd.isna(expected))
        if isinstance(got, str) or isinstance(expected, str):
            return bool(got == expected)
        if isclose(got, expected, rel_tol=self.relative, abs_tol=self.absolute):
            return True
        if not rounding:
            return False
        allowance = max(self.relative * abs(float(expected)), self.absolute)
        return _is_measure(expected) and agrees_to_figures(float(got), expected, allowance)


def _is_plain(value: Any) -> bool:
    return value is None or value is pd.NA or isinstance(value, Real | str | np.bool_)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real)


def _is_measure(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, Integral)


def _difference(got: Any, expected: Any) -> str:
    """Say how one value fails, in words that end with its direction if it has one."""
    if pd.isna(got):
        return "missing"
    if isinstance(expected, str) or pd.isna(expected):
        return "not the right one"
    if isinstance(got, str):
        return "text and not a number"
    side = "high" if got > expected else "low"
    is_close = _is_measure(expected) and isclose(got, expected, rel_tol=NEAR)
    return f"close but a little too {side}" if is_close else f"too {side}"
