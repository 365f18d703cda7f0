"""Recognising a row of totals by its arithmetic.

A total equals the sum of the rows above it, below it or around it; beside subtotals, half of that.
An observation can do so by chance, but rarely to many digits, over many rows, in several columns.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

_DOMINANT = 0.45  # With one part this large, a sum shows nothing: 1, 2, 4 ... all nearly are one.
_ROUNDING = 1e-3


def suspects(columns: Mapping[Any, np.ndarray]) -> dict[int, dict[Any, float]]:
    """Find the rows that may be totals, each with its `_chance` in the columns where it is one."""
    found: dict[int, dict[Any, float]] = {}
    for name, values in columns.items():
        sizes = np.abs(values)
        top = np.fmax.reduce(sizes)
        stands_out = np.count_nonzero(sizes > _DOMINANT * top) == 1 or 4 * top > np.nansum(sizes)
        if top > 0 and stands_out:
            row = int((sizes == top).argmax())
            if (chance := _chance(values, row)) < 1:
                found.setdefault(row, {})[name] = chance
    return found


def is_total(chances: list[float], filled: int, in_use_disagrees: bool) -> bool:
    """Weigh the columns where a row is a sum against the rest of the `filled` ones.

    Each of those halves the odds, or a table of word counts would always have a total.
    """
    odds = -np.log2(chances).sum() - (filled - len(chances))
    return bool(odds > -np.log2(2e-5 if in_use_disagrees else 1e-3))


@np.errstate(all="ignore")
def _chance(values: np.ndarray, row: int) -> float:
    """Roughly how often an observation would come this near to a sum; 1 if it is not near one."""
    total, rest = values[row], np.nan_to_num(values)
    above, below = rest[:row], rest[row + 1 :]
    around = np.append(above, below)
    chances = [1.0]
    for parts, times in ((around, 1), (above, 1), (below, 1), (around, 2)):
        gap, largest = abs(parts.sum() / times - total), abs(parts).max(initial=0) / times
        if gap <= _ROUNDING * abs(total) and 0 < largest < _DOMINANT * abs(total):
            chances.append(max(gap, _last_digit(parts)) * largest / total**2)
    return min(chances)


def _last_digit(values: np.ndarray) -> float:
    """The worth of the last digit that the numbers are given to, and a millionth at the least."""
    top = np.floor(np.log10(abs(values).max()))
    for unit in 10 ** np.arange(top, top - 6, -1):
        if np.allclose(values / unit, np.round(values / unit), rtol=0, atol=1e-6):
            break
    return unit
