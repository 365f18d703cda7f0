"""Trials of the formulas that Chapter 1's Math problems ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import stats
from scipy.integrate import quad

from regbook.exercises.trials import Trial


def _moment(power: int, s: float) -> float:
    """Integrate a power of t, times the joint density, over t."""
    return quad(lambda t: t**power * 2 / 3 * s**2 * np.exp(-s * t), 0, np.inf)[0]


def _regression_function(regression_function: Callable) -> Iterator[Trial]:
    for s in (1.1, 1.6, 1.9):
        slips = {
            "Divide the joint density by the density of X first.": _moment(1, s),
            "That is the density of X, and not the mean of Y.": _moment(0, s),
            "That is the rate at which the density of Y falls, and not its mean.": s,
        }
        mean = _moment(1, s) / _moment(0, s)
        yield Trial(f"the mean of Y when X = {s}", regression_function(s), mean, slips)


def _neighbour_cdf(neighbour_cdf: Callable) -> Iterator[Trial]:
    cases = [
        ("standard normal", stats.norm(), 0.4, 0.5, 3, 10),
        ("exponential", stats.expon(), 0.25, 1.0, 5, 30),
        ("uniform", stats.uniform(), 0.2, 0.1, 1, 4),
    ]
    for name, law, r, t, k, n in cases:
        within, above = (quad(law.pdf, start, t + r)[0] for start in (t - r, t))
        # The probability within the kth neighbour's distance is the kth smallest of n uniforms.
        expected = stats.beta.cdf(within, k, n - k + 1)
        count = stats.binom(n, within)
        slips = {
            "More than k values may lie within r as well.": count.pmf(k),
            "Exactly k values within r are enough.": count.sf(k),
            "That is the chance that the neighbour is further away than r.": 1 - expected,
            "Neighbours lie on both sides of t.": stats.beta.cdf(above, k, n - k + 1),
            "That is the chance for a single value.": within,
        }
        wanted = f"the probability for r = {r}, t = {t} and k = {k}, among {n} {name} values"
        yield Trial(wanted, neighbour_cdf(r, t, k, n, law.cdf), expected, slips)


TRIALS = {"M1.7": _regression_function, "M1.9": _neighbour_cdf}
