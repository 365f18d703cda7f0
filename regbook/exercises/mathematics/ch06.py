"""Trials of the formulas that Chapter 6's Math problems ask for."""

from collections.abc import Callable, Iterator

import numpy as np

from regbook.exercises.trials import Trial


def _crossing(a: float, b: float) -> np.ndarray:
    """Intersect the lines of two rows: each has height - (x2 - x1) position = x1."""
    x1 = np.array([-1.0, 2.0])
    return np.linalg.solve(np.column_stack([x1 - (a + b * x1), np.ones(2)]), x1)


def _meeting_point(point: Callable) -> Iterator[Trial]:
    for a, b in ((3.0, -2.0), (-1.5, 0.25), (0.7, 4.0), (5.0, 0.0)):
        position, height = expected = _crossing(a, b)
        slips = {
            "Check the sign of b.": _crossing(a, -b),
            "Measure the position from the axis for x1.": [1 - position, height],
        }
        wanted = f"the position and the height, for a = {a:g} and b = {b:g}"
        yield Trial(wanted, point(a, b), expected, slips)


def _least_variance(x: np.ndarray, c: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """In units of each response's standard deviation, the best weights are the shortest."""
    spreads = np.sqrt(variances)
    return np.linalg.lstsq(x.T / spreads, c, rcond=None)[0] / spreads


def _best_weights(weights: Callable) -> Iterator[Trial]:
    for count, columns in ((6, 2), (9, 4), (5, 3)):
        rng = np.random.default_rng(count)
        x = np.column_stack([np.ones(count), rng.normal(size=(count, columns - 1))])
        c, variances = rng.normal(size=columns), rng.uniform(0.2, 5, count)
        mistaken = {
            "Those weights are the best only for equal variances.": np.ones(count),
            "A row with a larger variance should get less weight.": 1 / variances,
            "Divide by the variances, not the standard deviations.": np.sqrt(variances),
        }
        slips = {advice: _least_variance(x, c, each) for advice, each in mistaken.items()}
        wanted = f"a weight for each of {count} responses, with {columns} coefficients"
        got = weights(x.copy(), c.copy(), variances.copy())
        yield Trial(wanted, got, _least_variance(x, c, variances), slips)


TRIALS = {"M6.11": _meeting_point, "M6.12": _best_weights}
