"""The space in which nearness is measured, and the checks that every k-NN method shares."""

from numbers import Integral

import numpy as np
import pandas as pd

LARGEST = 1e150  # Beyond this a square overflows.


def units_of(predictors: pd.DataFrame, scale: bool = True) -> np.ndarray:
    """What to divide each column by: its standard deviation (divisor n - 1), or 1.

    Standardising also subtracts the mean, but that changes no distance.
    """
    if not predictors.shape[1]:
        raise ValueError("Neighbours are found by their predictors: name at least one.")
    if not scale:
        return np.ones(predictors.shape[1])
    units = []
    for name, column in predictors.items():
        values = column.to_numpy()
        size = np.abs(values).max()
        if np.ptp(values) <= 1e-14 * size:
            raise ValueError(
                f"{name!r} is {values[0]:g} in every row, so it cannot be standardised and "
                "tells no rows apart. Leave it out."
            )
        units.append(size * (values / size).std(ddof=1))
    return np.array(units)


def as_points(predictors: pd.DataFrame, units: np.ndarray) -> np.ndarray:
    """The rows as points, between which Euclidean distance is taken."""
    points = np.divide(predictors.to_numpy(), units, order="C")
    if max(points.max(initial=0), -points.min(initial=0)) > LARGEST:
        name = predictors.columns[np.abs(points).max(axis=0).argmax()]
        raise ValueError(f"{name!r} has values too large to measure distances with. Check them.")
    return points


def require_count(name: str, count: int, rows: int, *, others: bool) -> None:
    """Refuse a number of neighbours that `rows` rows cannot supply, or their `others`."""
    if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
        raise ValueError(f"{name} must be a whole number, 1 or more; got {count!r}.")
    if count > rows - others:
        supply = f"each row has only {rows - 1:,} others" if others else f"there are {rows:,} rows"
        raise ValueError(f"{name} is {count:,}, but {supply}. Choose a smaller {name}.")
