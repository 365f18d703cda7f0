"""The smooth curve that is drawn through a diagnostic plot.

statsmodels' lowess takes no weights, which the working residuals of a `glm` need.
"""

from typing import Any

import numpy as np

_FEW_VALUES = 10


def smooth(x: np.ndarray, y: np.ndarray, weights: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """The mean at each of a few values; otherwise lowess, on the nearest half of the rows."""
    weights = np.ones(len(x)) if weights is None else weights
    values, places = np.unique(x, return_inverse=True)
    totals = np.bincount(places, weights)
    heights = np.bincount(places, weights * y) / totals
    if len(values) <= _FEW_VALUES or np.ptp(values) <= 1e-9 * np.abs(values).max():
        return values, heights
    grid = np.linspace(values[0], values[-1], 60)
    curve, half = np.empty_like(grid), len(x) // 2 - 1
    for place, centre in enumerate(grid):
        gaps = np.abs(values - centre)
        # Among many ties, half the rows may share a value: a line needs more than that.
        bandwidth = max(np.partition(gaps[places], half)[half], 1.01 * np.partition(gaps, 4)[4])
        near = gaps < bandwidth
        along = (values[near] - centre) / bandwidth
        root = np.sqrt(totals[near] * (1 - np.abs(along) ** 3) ** 3)
        line = np.linalg.lstsq(np.column_stack([root, root * along]), root * heights[near])[0]
        curve[place] = line[0]
    return grid, curve
