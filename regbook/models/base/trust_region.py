"""SciPy's trust region, for the likelihoods on which statsmodels' full steps go astray."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import optimize

Measure = tuple[float, np.ndarray, np.ndarray]  # A value, its slope and its curvature.

_ROUNDS, _STEPS = 100, 4
_RADIUS = 1.3  # Newton's step has length 1. At a radius of 1, rounding would decide if it fits.


def inverse_root(curvature: np.ndarray) -> np.ndarray:
    """Return A such that AA' is the inverse. Separation can make a direction flat, or nearly."""
    values, directions = np.linalg.eigh(curvature)
    return directions / np.sqrt(np.maximum(values, 1e-15 * values[-1] + 1e-300))


def descend(
    measure: Callable[[np.ndarray], Measure], start: np.ndarray, least_gain: float
) -> tuple[np.ndarray, int]:
    """Minimise until a step promises less than `least_gain`. Return the end, and the steps taken.

    The region is a ball, so every few steps the axes are stretched to suit the curvature.
    """

    @lru_cache(2)  # Each round begins where the last one ended.
    def measured(*params: float) -> Measure:
        return measure(np.array(params))

    params, steps, radius = start, 0, _RADIUS
    least_gain = min(least_gain, 1e-13 * measured(*start)[0])
    for _ in range(_ROUNDS):
        _, slope, curvature = measured(*params)
        if not np.isfinite(curvature).all() or radius < 1e-6:
            break
        root = inverse_root(curvature)
        newton_length = np.linalg.norm(slope @ root)
        if not newton_length**2 > least_gain:
            break
        found = _some_steps(measured, params, newton_length * root, newton_length**2, radius)
        params, steps = params + newton_length * root @ found.x, steps + found.nit
        radius = _RADIUS if found.x.any() else radius / 4**_STEPS
    return params, steps


def _some_steps(
    measured: Callable[..., Measure],
    origin: np.ndarray,
    axes: np.ndarray,
    unit: float,
    radius: float,
) -> optimize.OptimizeResult:
    @lru_cache(2)
    def at(*place: float) -> Measure:
        value, slope, curvature = measured(*origin + axes @ place)
        # SciPy's solver can crash on a curvature that rounding has made singular.
        sizes, directions = np.linalg.eigh(np.nan_to_num(axes.T @ curvature @ axes / unit))
        bowl = directions * np.maximum(sizes, 1e-9 * sizes[-1]) @ directions.T
        return value / unit, slope @ axes / unit, bowl

    return optimize.minimize(
        lambda place: at(*place)[:2],
        np.zeros(len(origin)),
        jac=True,
        hess=lambda place: at(*place)[2],
        method="trust-exact",
        options={"maxiter": _STEPS, "gtol": 1e-6, "initial_trust_radius": radius},
    )
