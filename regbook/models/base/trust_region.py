"""SciPy's trust region, for the likelihoods on which statsmodels' full steps go astray."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import optimize

_ROUNDS, _STEPS = 100, 6
_RADIUS = 1.3  # Newton's step has length 1. At a radius of 1, rounding would decide if it fits.


class Measure(NamedTuple):
    """A value and its slope. The curvature is costly, but its product with a vector is not."""

    value: float
    slope: np.ndarray
    curvature: Callable[[], np.ndarray]
    curvature_times: Callable[[np.ndarray], np.ndarray]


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
    params, steps, radius = start, 0, _RADIUS
    least_gain = min(least_gain, 1e-13 * measure(start).value)
    for _ in range(_ROUNDS):
        here = measure(params)
        if radius < 1e-6 or not np.isfinite(curvature := here.curvature()).all():
            break
        root = inverse_root(curvature)
        newton_length = np.linalg.norm(here.slope @ root)
        if not newton_length**2 > least_gain:
            break
        found = _some_steps(measure, params, newton_length * root, newton_length**2, radius)
        params, steps = params + newton_length * root @ found.x, steps + found.nit
        radius = _RADIUS if found.x.any() else radius / 4**_STEPS
    return params, steps


def _some_steps(
    measure: Callable[[np.ndarray], Measure],
    origin: np.ndarray,
    axes: np.ndarray,
    unit: float,
    radius: float,
) -> optimize.OptimizeResult:
    @lru_cache(2)
    def at(*place: float) -> Measure:
        return measure(origin + axes @ place)

    return optimize.minimize(
        lambda place: (at(*place).value / unit, at(*place).slope @ axes / unit),
        np.zeros(len(origin)),
        jac=True,
        hessp=lambda place, way: at(*place).curvature_times(axes @ way) @ axes / unit,
        method="trust-ncg",
        options={"maxiter": _STEPS, "gtol": 1e-6, "initial_trust_radius": radius},
    )
