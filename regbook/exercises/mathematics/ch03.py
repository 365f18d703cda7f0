"""Trials of the formulas that Chapter 3's Math problems ask for."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from scipy import optimize, stats

from regbook.exercises.trials import Trial


def _pooled_variance(pooled_variance: Callable) -> Iterator[Trial]:
    """Average the estimator over every sample in which each error is one SD up or down."""
    designs = [([1.5, 2.0, 5.0], [2, 3, 2], 1.0, 4.0), ([0.5, 3.0], [4, 3], 2.5, 0.3)]
    for values, sizes, q, variance in designs:
        x = np.array(values)
        t = np.repeat(x, sizes)
        signs = np.array(list(product([-1, 1], repeat=len(t))))
        samples = 10 * np.sin(t) + signs * np.sqrt(variance * t**q)
        cuts = np.cumsum(sizes)[:-1]
        mean = np.mean([pooled_variance(np.split(y, cuts), x, q) for y in samples])
        free = np.array(sizes) - 1
        slips = {
            "Each group's own mean uses up one of its rows.": variance * free.sum() / len(t),
            "A sample variance divides by one less than its group's size.": (
                variance * np.mean(free / sizes)
            ),
            "The groups' variances differ. Rescale each before combining them.": (
                variance * np.average(x**q, weights=free)
            ),
        }
        wanted = f"an estimator whose mean is σ², for groups of sizes {sizes} and q = {q}"
        yield Trial(wanted, mean, variance, slips)


def _likeliest(y: np.ndarray, x: np.ndarray) -> list[float]:
    """Search for all four parameters at once."""

    def negative_log_likelihood(guess: np.ndarray) -> float:
        b0, b1, log_variance, q = guess
        return -stats.norm.logpdf(y.T, b0 + b1 * x, np.sqrt(np.exp(log_variance) * x**q)).sum()

    b0, b1, log_variance, q = optimize.minimize(
        negative_log_likelihood, [0, 1, 0, 1], jac="3-point"
    ).x
    return [b0, b1, np.exp(log_variance), q]


def _lmq(lmq: Callable) -> Iterator[Trial]:
    for r, m, power in ((8, 5, 1.5), (12, 3, -1.0)):
        x = np.linspace(0.5, 6, r)
        y = np.random.default_rng(r).normal(3 + 2 * x, np.sqrt(2 * x**power), (m, r)).T
        b0, b1, variance, q = expected = _likeliest(y, x)
        slips = {
            "Give σ², not σ.": [b0, b1, np.sqrt(variance), q],
            "q is the power in the variance, not in the SD.": [b0, b1, variance, q / 2],
            "Maximum likelihood divides by the number of responses.": (
                [b0, b1, variance * y.size / (y.size - 2), q]
            ),
        }
        yield Trial(f"β0, β1, σ² and q for {r} rows of {m}", lmq(y, x), expected, slips, 1e-3)


def _variance_of_ratio(beta: np.ndarray, cov: np.ndarray, t: float) -> float:
    """Return the ratio's variance under a tiny multiple of `cov`, scaled back up."""
    tiny, root = 1e-5, np.linalg.cholesky(cov)
    draws = beta + tiny * np.array(list(product([-1, 1], repeat=4))) @ root.T
    return float(np.var((draws[:, 2:] @ [1, t]) / (draws[:, :2] @ [1, t])) / tiny**2)


def _ratio_variance(ratio_variance: Callable) -> Iterator[Trial]:
    for seed, t in enumerate((2.0, -0.5, 7.0)):
        rng = np.random.default_rng(seed)
        beta, root = rng.uniform([5, 1, 1, 1], [9, 3, 4, 6]), rng.normal(size=(4, 4))
        cov = root @ root.T / 10
        expected = _variance_of_ratio(beta, cov, t)
        apart, opposed = (np.kron([[1, c], [c, 1]], np.ones((2, 2))) for c in (0, -1))
        slips = {
            "The two lines' estimates are correlated.": _variance_of_ratio(beta, cov * apart, t),
            "A larger denominator lowers the ratio. Check the gradient's signs.": (
                _variance_of_ratio(beta, cov * opposed, t)
            ),
            "That is the standard error. Give the variance.": np.sqrt(expected),
        }
        yield Trial(f"the variance at t = {t}", ratio_variance(beta, cov, t), expected, slips)


TRIALS = {"M3.4": _pooled_variance, "M3.5": _lmq, "M3.6": _ratio_variance}
