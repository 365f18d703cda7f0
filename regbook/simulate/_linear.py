"""Simulations of the linear model Y = X₁ + ... + Xₚ + noise, with standard normal predictors."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from regbook.common.arguments import generator_from, require_whole
from regbook.simulate._batches import batches

__all__ = ["coverage", "r_squared"]


def r_squared(n: int, p: int, reps: int = 1000, *, seed: int = 0) -> pd.DataFrame:
    """Fit `reps` samples of n rows and p predictors, and return each R² (Section 2.9.3).

    The noise has variance p, so the population's ρ² is 0.5. The columns are `rsquared` and
    `rsquared_adj`.

    >>> r_squared(25, 8).median().round(1).tolist()
    [0.7, 0.5]
    """
    unexplained = []
    for x, noise in samples(n, p, reps, seed):
        y = x[:, 1:].sum(axis=1) + np.sqrt(p) * noise
        residuals = _residuals(x, np.linalg.inv(x @ x.mT) @ x, y[:, None])[:, 0]
        unexplained.append(residuals.var(axis=1) / y.var(axis=1))
    return both_r_squared(np.concatenate(unexplained), n, p)


def both_r_squared(unexplained: np.ndarray, n: int, p: int) -> pd.DataFrame:
    """Return R² and adjusted R², from the residual share of the total sum of squares."""
    adjusted = 1 - unexplained * (n - 1) / (n - p - 1)
    return pd.DataFrame({"rsquared": 1 - unexplained, "rsquared_adj": adjusted})


def coverage(
    q: float | Sequence[float] | np.ndarray,
    *,
    n: int = 100,
    p: int = 5,
    reps: int = 100_000,
    seed: int = 0,
) -> pd.DataFrame:
    """Find how often a nominal 95% interval covers the first slope (Tables 3.1 and 3.2).

    The noise has standard deviation |μ|^q. Each interval is the estimate ± 1.96 standard errors,
    `classical` or `sandwich` (HC3). There is a row for each q; all share the same random draws.

    >>> coverage(2, reps=20_000).round(2).to_numpy().tolist()
    [[0.86, 0.95]]
    """
    powers = np.atleast_1d(np.asarray(q, float))
    if powers.ndim != 1 or not ((powers >= 0) & (powers <= 10)).all():
        raise ValueError(f"q must be one or more numbers from 0 to 10; got {q!r}.")
    covered = np.zeros((2, len(powers)))
    for x, noise in samples(n, p, reps, seed, extra_rows=4 * len(powers)):
        # The fit is linear in y, so its error is the fit to the noise alone.
        noises = np.exp(np.log(abs(x[:, None, 1:].sum(axis=2))) * powers[:, None])
        noises *= noise[:, None]
        inverse = np.linalg.inv(x @ x.mT)
        solver = inverse @ x
        leverage = np.einsum("rjn,rjn->rn", solver, x)
        squares = _residuals(x, solver, noises) ** 2
        classical = squares.sum(axis=2) / (n - p - 1) * inverse[:, 1, 1, None]
        sandwich = np.einsum("rqn,rn->rq", squares, (solver[:, 1] / (1 - leverage)) ** 2)
        miss = np.einsum("rqn,rn->rq", noises, solver[:, 1])
        covered += (abs(miss) < 1.96 * np.sqrt([classical, sandwich])).sum(axis=1)
    return pd.DataFrame(covered.T / reps, pd.Index(powers, name="q"), ["classical", "sandwich"])


def samples(
    n: int, p: int, reps: int, seed: int, extra_rows: int = 0
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield batches of transposed design matrices, and standard normal noise for each."""
    require_whole("n", n, require_whole("p", p) + 2)
    generator = generator_from(seed)
    for count in batches(reps, n * (p + 1 + extra_rows), "Simulating"):
        x = generator.standard_normal((count, p + 1, n))
        noise = x[:, 0].copy()
        x[:, 0] = 1
        yield x, noise


def _residuals(x: np.ndarray, solver: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Fit several responses to each design; `solver` is (A'A)⁻¹A'."""
    return responses - responses @ solver.mT @ x
