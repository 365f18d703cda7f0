"""The R functions that a formula may call."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
from formulaic import transforms

from regbook.formula.knots import State, b_spline, cut, natural_spline
from regbook.formula.limits import require_memory
from regbook.formula.standardising import Standardiser
from regbook.formula.values import Value, as_factor, as_logical, as_number


def _on_numbers(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda x: function(as_number(x))


def _log(x: Value, base: float = np.e) -> Value:
    return np.log(as_number(x)) / np.log(base)


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    chosen = as_number(as_logical(test))
    numbers = np.where(np.isnan(chosen), np.nan, np.where(chosen, as_number(yes), as_number(no)))
    both_logical = all(isinstance(side, bool | pd.arrays.BooleanArray) for side in (yes, no))
    return as_logical(numbers) if both_logical else numbers


def _extreme(choose: np.ufunc, first: Value, *others: Value) -> Value:
    return reduce(choose, map(as_number, others), as_number(first))


def _combine(*values: Value) -> tuple:
    if any(map(np.ndim, values)):
        raise ValueError("c() holds single numbers or names. For two counts, write cbind(yes, no)")
    return values


def _cbind(successes: Value, failures: Value) -> np.ndarray:
    return np.column_stack(np.broadcast_arrays(as_number(successes), as_number(failures)))


def _relevel(state: State, x: Value, ref: object) -> pd.Categorical:
    factor = as_factor(x)
    if not state:
        state["ref"] = _baseline(factor.categories.tolist(), ref)
    return factor.set_categories(sorted(factor.categories, key=lambda level: level != state["ref"]))


def _baseline(levels: list[Any], ref: Any) -> Any:
    """In R a number is a place among the levels. A reader may mean the level of that name."""
    named = [level for level in levels if ref in (level, str(level))]
    is_place = isinstance(ref, float) and ref in range(1, len(levels) + 1)
    placed = [levels[int(ref) - 1]] if is_place else []
    if named and placed and named != placed:
        raise ValueError(
            f"ref = {ref:g} could be the level {named[0]}, or as in R level number {ref:g}, which "
            f"is {placed[0]}. Write ref = '{named[0]}' or ref = '{placed[0]}'"
        )
    if not named and not placed:
        raise ValueError(f"'{ref}' is not one of its levels")
    return (named or placed)[0]


def _statistic(compute: Callable[[np.ndarray], float], state: State, x: Value) -> float:
    if not state:
        state["value"] = compute(as_number(x))
    return state["value"]


def _sd(x: np.ndarray) -> float:
    return np.nanstd(x, ddof=1)


def _scale(state: State, x: Value, center: bool = True, scale: bool = True) -> Value:
    x = as_number(x)
    if not isinstance(center, bool) or not isinstance(scale, bool):
        raise ValueError("center and scale are TRUE or FALSE; for numbers, write I((x - 5) / 2)")
    if not state:
        units = Standardiser(x[~np.isnan(x), None], centre=center, scale=scale)
        state["center"] = units.means.item()
        state["scale"] = units.spreads.item() if units.varies.item() or not scale else np.nan
    return (x - state["center"]) / state["scale"]


def _poly(state: State, x: Value, degree: float = 1, raw: bool = False) -> Value:
    x = as_number(x)
    if np.ndim(degree) or degree < 1 or degree != int(degree):
        raise ValueError("the degree must be a whole number, 1 or more")
    require_memory(24 * len(x) * degree, "This polynomial", "Lower its degree.")
    if not state and not raw and degree >= len(np.unique(x[~np.isnan(x)])):
        raise ValueError("the degree must be less than the number of distinct values")
    if not raw:  # The basis is the same in any units; standard ones keep it from overflowing.
        x = _scale(state.setdefault("units", {}), x)
    return np.asarray(transforms.poly(x, int(degree), raw=raw, _state=state))


FACTOR_FUNCTIONS = ("factor", "as.factor", "C")

FUNCTIONS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(FACTOR_FUNCTIONS, as_factor),
    **{
        name: _on_numbers(getattr(np, name))
        for name in ("abs", "cos", "exp", "floor", "log10", "log1p", "log2", "sign", "sin", "sqrt")
    },
    "I": lambda x: x,
    "as.integer": _on_numbers(np.trunc),
    "as.numeric": as_number,
    "c": _combine,
    "cbind": _cbind,
    "ifelse": _ifelse,
    "log": _log,
    "offset": as_number,
    "pmax": partial(_extreme, np.maximum),
    "pmin": partial(_extreme, np.minimum),
}

# These depend on the whole column. They note what they learn from the fitted data in `state`, and
# treat new data in the same way.
LEARNING_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "bs": b_spline,
    "cut": cut,
    "max": partial(_statistic, np.nanmax),
    "mean": partial(_statistic, np.nanmean),
    "median": partial(_statistic, np.nanmedian),
    "min": partial(_statistic, np.nanmin),
    "ns": natural_spline,
    "poly": _poly,
    "relevel": _relevel,
    "scale": _scale,
    "sd": partial(_statistic, _sd),
}
