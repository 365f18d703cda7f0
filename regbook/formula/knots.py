"""R's splines and `cut`: functions that divide a column's range, and keep the same division."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula.limits import require_memory
from regbook.formula.values import Value, as_number

State = dict[str, Any]

# From some probabilities and two limits, the quantiles of a column's values within the limits.
# A table that is read in parts puts its own in the state, as "quantiles".
Quantiles = Callable[[np.ndarray, float, float], np.ndarray]

_MOST_PIECES = 1000


def natural_spline(
    state: State,
    x: Value,
    df: float | None = None,
    knots: Any = None,
    intercept: bool = False,
    boundary_knots: Any = None,
) -> np.ndarray:
    """R's `ns`: a cubic spline that goes on as a straight line beyond the boundary knots."""
    x = as_number(x)
    basis = _basis(state, x, 3, df, knots, boundary_knots, 1 + intercept)
    ends = basis.t[[0, -1]]
    nearest = np.clip(x, *ends)
    columns = basis(nearest) + (x - nearest)[:, None] * basis(nearest, 1)
    first = int(not intercept)
    straight_at_the_ends = np.linalg.qr(basis(ends, 2)[:, first:].T, "complete")[0][:, 2:]
    return columns[:, first:] @ straight_at_the_ends


def b_spline(
    state: State,
    x: Value,
    df: float | None = None,
    knots: Any = None,
    degree: float = 3,
    intercept: bool = False,
    boundary_knots: Any = None,
) -> np.ndarray:
    """R's `bs`: pieces of polynomial, of which the outer two go on beyond the boundary knots."""
    x, degree = as_number(x), _whole("degree", degree, 1, 20)
    basis = _basis(state, x, degree, df, knots, boundary_knots, degree + intercept)
    return basis(x)[:, int(not intercept) :]


def _basis(state: State, x: Value, degree: int, df: Any, knots: Any, ends: Any, least: int) -> Any:
    """Return SciPy's B-splines. `least` is the df that the spline has with no inner knots."""
    from scipy.interpolate import BSpline

    if "knots" not in state:
        quantiles = _quantiles(state, x)
        ends = _range(quantiles) if ends is None else _numbers("Boundary.knots", ends)
        if len(ends) != 2:
            raise ValueError("Boundary.knots is two numbers, as in c(0, 100)")
        if knots is None:
            pieces = 1 if df is None else _whole("df", df, least, _MOST_PIECES) - least + 1
            knots = quantiles(np.arange(1, pieces) / pieces, *ends) if pieces > 1 else ()
            # Many equal values can put a quantile at an end, where a knot adds nothing.
            knots = [knot for knot in knots if ends[0] < knot < ends[1]]
        knots = _numbers("knots", knots)
        if ends[0] == ends[1] or not ((ends[0] < knots) & (knots < ends[1])).all():
            raise ValueError(
                f"each knot must lie strictly between {ends[0]:g} and {ends[1]:g}. Give others, as "
                "in knots = c(1, 5), and a column that varies"
            )
        state["knots"] = np.sort(np.append(np.repeat(ends, degree + 1), knots))
    count = len(state["knots"]) - degree - 1
    require_memory(32 * len(x) * count, "This spline", "Lower its df.")
    return BSpline(state["knots"], np.eye(count), degree)


def cut(
    state: State,
    x: Value,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
) -> pd.Categorical:
    """R's `cut`, except that a value outside the breaks is refused, where R makes it missing."""
    x = as_number(x)
    if "breaks" not in state:
        state["breaks"] = _breaks(breaks, _quantiles(state, x))
    breaks = state["breaks"]
    names = _intervals(breaks, include_lowest, right)
    codes: Any = np.searchsorted(breaks, x, "left" if right else "right") - 1
    if include_lowest:
        codes[x == breaks[0]], codes[x == breaks[-1]] = 0, len(names) - 1
    codes[np.isnan(x)] = -1
    if (outside := ((codes < 0) | (codes >= len(names))) & ~np.isnan(x)).any():
        raise ValueError(
            f"{x[outside][0]:g} is in none of the intervals from {names[0]} to {names[-1]}. Give "
            f"breaks that hold every value, such as c(-Inf, {breaks[len(breaks) // 2]:g}, Inf)"
        )
    if labels is not None and (not isinstance(labels, tuple) or len(set(labels)) != len(names)):
        raise ValueError(f"labels must be {len(names)} different names, as in c('low', 'high')")
    return pd.Categorical.from_codes(codes, pd.Index(labels or names))


def _breaks(given: Any, quantiles: Quantiles) -> np.ndarray:
    if isinstance(given, tuple):
        breaks = _numbers("breaks", given)
    else:
        low, high = _range(quantiles)
        breaks = np.linspace(
            low, high, _whole("the number of intervals", given, 2, _MOST_PIECES) + 1
        )
        breaks[[0, -1]] += np.array([-1, 1]) * (high - low) / 1000
    if len(breaks) < 2 or (breaks[1:] == breaks[:-1]).any():
        raise ValueError("it needs two or more breaks, all different, and a column that varies")
    return np.where(abs(breaks) > 1e308, np.copysign(np.inf, breaks), breaks)


def _intervals(breaks: np.ndarray, include_lowest: bool, right: bool) -> list[str]:
    """Name the intervals as R does, with the fewest digits from 3 up that tell the breaks apart."""
    for digits in range(3, 18):
        written = [f"{value:.{digits}g}".replace("inf", "Inf") for value in breaks]
        if len(set(written)) == len(written):
            break
    names = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(written)]
    if include_lowest:
        end = 0 if right else -1
        names[end] = f"[{names[end][1:-1]}]"
    return names


def _quantiles(state: State, x: np.ndarray) -> Quantiles:
    return state.pop("quantiles", partial(_quantiles_within, x))


def _quantiles_within(x: np.ndarray, shares: np.ndarray, low: float, high: float) -> np.ndarray:
    inside = x[(low <= x) & (x <= high) & np.isfinite(x)]
    if not len(inside):
        raise ValueError("the column has no values within its range. Check the data")
    return np.quantile(inside, shares)


def _range(quantiles: Quantiles) -> np.ndarray:
    return quantiles(np.array([0.0, 1.0]), -np.inf, np.inf)


def _whole(name: str, value: Any, low: int, high: int) -> int:
    if not isinstance(value, float | int) or value not in range(low, high + 1):
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}")
    return int(value)


def _numbers(name: str, given: Any) -> np.ndarray:
    values = np.atleast_1d(given)
    if values.dtype.kind != "f" or len(values) > _MOST_PIECES or np.isnan(values).any():
        raise ValueError(f"{name} must be numbers, as in c(1, 5)")
    return np.sort(values)
