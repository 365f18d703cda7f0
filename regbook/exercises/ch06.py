"""Trials of the functions that Chapter 6's exercises ask for."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from regbook.exercises.trials import Trial


def _best_plane(x: np.ndarray, y: np.ndarray, tau: float) -> np.ndarray:
    """A quantile fit passes through as many rows as it has coefficients, so try every such set."""
    rows = np.array(list(combinations(range(len(y)), x.shape[1])))
    planes = np.linalg.solve(x[rows], y[rows, None])[..., 0]
    misses = y - planes @ x.T
    return planes[(misses * (tau - (misses < 0))).sum(axis=1).argmin()]


def _deletions(x: np.ndarray, y: np.ndarray, tau: float) -> np.ndarray:
    without = [_best_plane(np.delete(x, i, 0), np.delete(y, i), tau) for i in range(len(y))]
    return _best_plane(x, y, tau) - np.array(without)


def _quantile_influence(influence: Callable) -> Iterator[Trial]:
    for names, tau, first in ((["u"], 0.5, 0), (["u", "v"], 0.75, 0), (["v"], 0.3, 101)):
        numbers = np.random.default_rng(first).normal(size=(15, 3))
        table = pd.DataFrame(numbers, range(first, first + 15), ["u", "v", "y"])
        x, y = np.column_stack([np.ones(15), table[names]]), table.y.to_numpy()
        expected = _deletions(x, y, tau)
        slips = {
            "Pass tau on to every fit.": _deletions(x, y, 0.5),
            "Subtract each refit from the full fit.": _best_plane(x, y, tau) - expected,
        }
        formula = f"y ~ {' + '.join(names)}"
        wanted = f"a line of changes for each row, for {formula} at τ = {tau}"
        yield Trial(wanted, influence(formula, table, tau), expected, slips, absolute=1e-6)


def _sample_quantile(quantile: Callable) -> Iterator[Trial]:
    for count, gamma in ((10, 0.75), (24, 0.1), (7, 0.6)):
        values = np.random.default_rng(count).normal(size=count)
        # Each definition names a rank, from 1 to the count, which may fall between two values.
        ranks = {
            "linear": 1 + (count - 1) * gamma,
            "inverted_cdf": np.ceil(count * gamma),
            "hazen": count * gamma + 0.5,
        }
        at = {name: np.interp(r - 1, range(count), np.sort(values)) for name, r in ranks.items()}
        slips = {
            "Use the method that is asked for.": at["linear"],
            "gamma is a proportion, not a percentage.": np.percentile(values, gamma),
        }
        for method, expected in at.items():
            wanted = f"the {gamma} quantile of {count} values, by the method {method!r}"
            yield Trial(wanted, quantile(values.copy(), gamma, method), expected, slips)


def _nearest(x: np.ndarray, k: int, barred: np.ndarray) -> np.ndarray:
    distances = np.linalg.norm(x[:, None] - x, axis=2)
    return np.where(barred, np.inf, distances).argsort(axis=1)[:, :k]


def _fold_neighbours(neighbours: Callable) -> Iterator[Trial]:
    for count, folds, k in ((20, 4, 3), (31, 3, 5), (12, 12, 1)):
        rng = np.random.default_rng(count)
        x, fold = rng.normal(size=(count, 3)) * [1, 10, 100], rng.permutation(count) % folds
        scaled, same_fold = x / x.std(axis=0), fold[:, None] == fold
        expected, itself = _nearest(scaled, k, same_fold), np.eye(count, dtype=bool)
        among_the_rest = np.take_along_axis((~same_fold).cumsum(axis=1) - 1, expected, axis=1)
        slips = {
            "Standardise the columns first.": _nearest(x, k, same_fold),
            "Leave out a row's whole fold, not only the row.": _nearest(scaled, k, itself),
            "Give positions in x, not among the other folds' rows.": among_the_rest,
        }
        wanted = f"the neighbours of each of {count} rows, for k = {k} and {folds} folds"
        yield Trial(wanted, neighbours(x.copy(), k, fold.copy()), expected, slips)


TRIALS = {"6.7": _quantile_influence, "6.9": _sample_quantile, "6.10": _fold_neighbours}
