"""Standardising columns: subtract the mean, and divide by the standard deviation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

_BLOCK_CELLS = 2**18


class Standardiser:
    """The `means` and `spreads` of a matrix's columns. Call it to standardise rows like those.

    A spread is the root of the sum of squares over `divisor`, by default n - 1. It is 1 without
    `scale`, and for a constant column, which `varies` leaves unmarked and which becomes all 0.
    """

    @np.errstate(all="ignore")
    def __init__(
        self, x: np.ndarray, *, centre: bool = True, scale: bool = True, divisor: int | None = None
    ) -> None:
        self.means = x.mean(axis=0) if centre else np.zeros(x.shape[1])
        squares: Any = sum(np.sum(part * part, axis=0) for part in self._deviations(x))
        divisor = max(len(x) - 1, 1) if divisor is None else divisor
        spreads = np.sqrt(squares / divisor)
        if (extreme := np.isinf(squares) | (squares < 1e-290)).any():  # hypot squares nothing.
            deviations = x[:, extreme] - self.means[extreme]
            spreads[extreme] = np.hypot.reduce(deviations, axis=0, initial=0) / np.sqrt(divisor)
        self.varies = spreads * np.sqrt(divisor / len(x)) > 1e-13 * abs(self.means)
        self.spreads = np.where(self.varies & bool(scale), spreads, 1.0)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        z = x - self.means
        z /= self.spreads
        z[:, ~self.varies] = 0
        return z

    def in_own_units(self, intercepts: Any, slopes: np.ndarray) -> np.ndarray:
        """Turn fits to standardised columns, one a row, into the data's units, intercept first."""
        slopes = slopes * self.varies / self.spreads + 0.0  # Adding zero turns -0.0 into 0.0.
        return np.column_stack([intercepts - slopes @ self.means, slopes])

    def _deviations(self, x: np.ndarray) -> Iterator[np.ndarray]:
        step = max(_BLOCK_CELLS // max(x.shape[1], 1), 1)
        return (x[start : start + step] - self.means for start in range(0, len(x), step))


def standardised(columns: pd.DataFrame) -> pd.DataFrame:
    """Standardise a table of numbers."""
    x = columns.to_numpy(float)
    return pd.DataFrame(Standardiser(x)(x), columns.index, columns.columns)


def require_varying(columns: pd.DataFrame) -> None:
    """Refuse a numeric column that is constant."""
    for name, column in columns.select_dtypes("number").items():
        if np.ptp(values := column.to_numpy()) <= 1e-13 * abs(values[0]):
            raise ValueError(
                f"{name!r} is {values[0]:g} in every row, so it cannot be standardised and "
                "tells no rows apart. Leave it out."
            )
