"""The local mean and the local line in one predictor, at every k from one search."""

from functools import partial

import numpy as np

from regbook.models.neighbours.fast.neighbourhoods import Neighbourhoods
from regbook.models.neighbours.fast.smoothers import Estimator


def curves_and_errors(
    estimator: Estimator, most: int, grid: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return both estimates on a grid, and their leave-one-out mean squared errors, by k."""
    estimates, y = partial(_means_and_lines, estimator, most), estimator.y

    def squared_errors(near: Neighbourhoods) -> np.ndarray:
        return np.sum((estimates(near) - y[near.rows, None, None]) ** 2, axis=0)

    curves = estimator.search.at_points(grid[:, None], most, estimates, width=4 * most)
    return curves, estimator.search.over_rows(most, squared_errors, width=4 * most).T / len(y)


def _means_and_lines(estimator: Estimator, most: int, near: Neighbourhoods) -> np.ndarray:
    """Both estimates from the first 1, 2, ... neighbours, by running sums: queries by 2 by k."""
    distinct, responses = near.distinct, estimator.responses
    own = None if near.rows is None else responses.at_rows[near.rows]
    nothing = None if own is None else 0 * own

    def running_mean(at: np.ndarray, own: np.ndarray | None = nothing) -> np.ndarray:
        return near.running_sums(at, own, most, itself=False) / np.arange(1, most + 1)

    # Measuring from the query keeps the sums small, and makes a row's own dx exactly 0.
    dx = distinct.points[near.points, 0] - near.queries
    copies, y = distinct.copies[near.points], responses.at_points[near.points]
    x_mean, y_mean = running_mean(copies * dx), running_mean(y, own)
    squares, covariance = running_mean(copies * dx**2), running_mean(dx * y) - x_mean * y_mean
    variance = squares - x_mean**2
    slope = covariance / np.where(variance > 1e-12 * squares, variance, np.inf)
    return np.stack([y_mean, y_mean - slope * x_mean], axis=1)
