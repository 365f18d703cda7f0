"""Classical and sandwich standard errors in a nonlinear model whose variance is not constant."""

import numpy as np
import pandas as pd

from regbook.common.arguments import generator_from, require_whole
from regbook.simulate._batches import batches

__all__ = ["nonlinear_z"]

_TRUTH = np.array([1.0, 2.0])
_MOST_STEPS = 300


def nonlinear_z(n: int = 250, reps: int = 2500, *, seed: int = 0) -> pd.DataFrame:
    """Fit the mean 1 / (β₁t₁ + β₂t₂) to `reps` samples, and return z values for β₁ (4.5.2).

    β is (1, 2), the predictors are exponential, and Y is its mean times a uniform draw from 0.5 to
    1.5. Each z is the estimate's error over its standard error, `classical` or `sandwich` (HC3).
    A sample whose fit does not converge has no row.

    >>> (nonlinear_z() < 1.28).mean().round(1).tolist()
    [0.6, 0.9]
    """
    require_whole("n", n, 10)
    generator, found = generator_from(seed), []
    for count in batches(reps, 4 * n, "Simulating"):
        x = generator.exponential(size=(count, 2, n))
        found.append(z_values(x, generator.uniform(0.5, 1.5, (count, n)) / (_TRUTH @ x)))
    return pd.DataFrame(np.concatenate(found), columns=["classical", "sandwich"]).dropna()


def z_values(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Fit a batch of samples, each with a line of `x` for each predictor."""
    params = _gauss_newton(x, y)
    slopes, solver, residuals = _linearised(params, x, y)
    leverage = np.einsum("rjn,rjn->rn", solver, slopes)
    classical = np.sum(residuals**2, axis=1) / (y.shape[1] - 2) * np.sum(solver[:, 0] ** 2, axis=1)
    sandwich = np.sum((solver[:, 0] * residuals / (1 - leverage)) ** 2, axis=1)
    return (params[:, :1] - _TRUTH[0]) / np.sqrt(np.column_stack([classical, sandwich]))


def _linearised(params: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return H', (H'H)⁻¹H' and the residuals."""
    mean = 1 / (params[:, None] @ x)
    slopes = -x * mean**2
    return slopes, np.linalg.inv(slopes @ slopes.mT) @ slopes, y - mean[:, 0]


def _gauss_newton(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Step from (1, 1) in all unfinished samples at once, halving any step that does harm."""
    params, busy = np.ones((len(x), 2)), np.arange(len(x))
    for _ in range(_MOST_STEPS):
        slopes, solver, residuals = _linearised(params[busy], x[busy], y[busy])
        step = np.einsum("rjn,rn->rj", solver, residuals)
        before = np.sum(residuals**2, axis=1)
        going = np.sum((step[:, None] @ slopes)[:, 0] ** 2, axis=1) > 1e-12 * before
        busy, step, before = busy[going], step[going], before[going]
        if not len(busy):
            break
        trying = busy
        while len(trying):
            linear = ((params[trying] + step)[:, None] @ x[trying])[:, 0]
            after = np.sum((y[trying] - 1 / linear) ** 2, axis=1)
            good = (linear.min(axis=1) > 0) & (after <= before * (1 + 1e-14))
            params[trying[good]] += step[good]
            trying, step, before = trying[~good], step[~good] / 2, before[~good]
    params[busy] = np.nan
    return params
