"""Trials of the formulas that Chapter 9's Math problems ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import optimize

from regbook.exercises.trials import Trial


def _total_error(weights: np.ndarray, means: np.ndarray, truth: np.ndarray, sigma: float) -> float:
    """Return the total mean squared error of the estimates `weights @ y`, where y has `means`."""
    return sigma**2 * np.sum(weights**2) + np.sum((weights @ means - truth) ** 2)


def _tie(design: np.ndarray, reduced: np.ndarray, truth: Callable, sigma: float) -> float:
    """Find the size of effect at which the weights `reduced` tie with least squares."""

    def excess(size: float) -> float:
        given = design @ truth(size), truth(size), sigma
        return _total_error(reduced, *given) - _total_error(np.linalg.pinv(design), *given)

    return optimize.brentq(excess, 0, 100)


def _break_even_step(break_even_step: Callable) -> Iterator[Trial]:
    for m, n, sigma in ((3, 10, 4.0), (2, 8, 6.0), (7, 5, 1.5)):
        dummies, pooled = np.repeat(np.eye(m), n, axis=0), np.full((m, m * n), 1 / (m * n))
        step = _tie(dummies, pooled, lambda size, m=m: size * np.arange(m), sigma)
        slips = {
            "That is δ². Take its square root.": step**2,
            "The pooled mean has some variance too.": step * np.sqrt(m / (m - 1)),
            "Here n is the size of each group, not the total.": step * np.sqrt(m),
        }
        wanted = f"the step for m = {m}, n = {n} and σ = {sigma:g}"
        yield Trial(wanted, break_even_step(m, n, sigma), step, slips)


def _break_even_slope(break_even_slope: Callable) -> Iterator[Trial]:
    rng = np.random.default_rng(0)
    for n, length, sigma in ((6, 3.0, 2.0), (20, 0.4, 1.5), (11, 7.0, 5.0)):
        design = np.linalg.qr(rng.normal(size=(n, 2))).Q * [2.0, length]
        first_alone = np.vstack([np.linalg.pinv(design[:, :1]), np.zeros(n)])
        slope = _tie(design, first_alone, lambda size: np.array([1.0, size]), sigma)
        slips = {
            "That is the square of the slope. Take its square root.": slope**2,
            "The column's squares need not add up to n.": sigma / np.sqrt(n),
            "The 2 for two means does not carry over to one slope.": slope * np.sqrt(2),
        }
        got = break_even_slope(design[:, 1].copy(), sigma)
        yield Trial(f"the slope for {n} rows and σ = {sigma:g}", got, slope, slips)


TRIALS = {"M9.11": _break_even_step, "M9.12": _break_even_slope}
