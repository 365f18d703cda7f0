"""SciPy's trust region, for the likelihoods on which statsmodels' full steps go astray."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import optimize

Measure = tuple[float, np.ndarray, np.ndarray]  # A value, its slope and its curvature.

_ROUNDS, _STEPS = 40, 10


def inverse_root(curvature: np.ndarray) -> np.ndarray:
    """Return A such that AA' is the inverse. Separation can make a direction flat, or nearly."""
    values, directions = np.linalg.eigh(curvature)
    return directions / np.sqrt(np.maximum(values, 1e-15 * values[-1] + 1e-300))


def descend(measure: Callable[[np.ndarray], Measure], start: np.ndarray) -> tuple[np.ndarray, int]:
    """Minimise a value that is 0 or more. Return where the search ended, and its steps.

    The region is a ball, so every few steps the axes are stretched to suit the curvature.
    """
    params, steps, before = start, 0, np.inf
    nothing = 1e-30 * measure(start)[0]
    for _ in range(_ROUNDS):
        value, slope, curvature = measure(params)
        if not np.isfinite(curvature).all() or not nothing < value < before:
            break
        root = inverse_root(curvature)
        if not (reach := np.linalg.norm(slope @ root)):
            break
        found = _some_steps(measure, params, reach * root, reach**2)
        params, steps, before = params + reach * root @ found.x, steps + found.nit, value
    return params, steps


def _some_steps(
    measure: Callable[[np.ndarray], Measure], origin: np.ndarray, axes: np.ndarray, unit: float
) -> optimize.OptimizeResult:
    @lru_cache(2)
    def at(*place: float) -> Measure:
        value, slope, curvature = measure(origin + axes @ place)
        return value / unit, slope @ axes / unit, axes.T @ curvature @ axes / unit

    return optimize.minimize(
        lambda place: at(*place)[:2],
        np.zeros(len(origin)),
        jac=True,
        hess=lambda place: at(*place)[2],
        method="trust-exact",
        options={"maxiter": _STEPS, "gtol": 1e-6},
    )
