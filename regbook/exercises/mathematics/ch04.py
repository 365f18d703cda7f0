"""Trials of the formula that Chapter 4's Math problem asks for."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import stats

from regbook.exercises.trials import Trial


def _mixture_moments(moments: Callable) -> Iterator[Trial]:
    """Compare with sums over the mixture's probabilities."""
    counts = np.arange(200)
    for q, first, second in ((0.2, 9.0, 1.5), (0.65, 0.5, 4.0), (0.5, 20.0, 26.0), (0.4, 3.0, 3.0)):
        weights = q * stats.poisson.pmf(counts, first) + (1 - q) * stats.poisson.pmf(counts, second)
        mean, square = weights @ counts, weights @ counts**2
        variance = square - mean**2
        slips = {
            "Add the variance between the groups' means.": (mean, mean),
            "Add the variance within the groups.": (mean, variance - mean),
            "That is the mean square. Subtract the squared mean.": (mean, square),
            "The count comes from one group. It is not a weighted sum of two counts.": (
                mean,
                q**2 * first + (1 - q) ** 2 * second,
            ),
            "The share q belongs to the first group.": (
                first + second - mean,
                first + second - 2 * mean + variance,
            ),
        }
        wanted = f"the mean and the variance for q = {q} and means {first:g} and {second:g}"
        yield Trial(wanted, moments(q, first, second), (mean, variance), slips)


TRIALS = {"M4.4": _mixture_moments}
