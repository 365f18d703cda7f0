"""Finding a mixed model's variances by the average-information algorithm.

This is Newton's method with a cheap stand-in for the Hessian (Gilmour, Thompson and Cullis, 1995).
Near the peak, a secant update corrects the stand-in, which in a small sample can be far off.
"""

import numpy as np

from regbook.common.threads import one_blas_thread
from regbook.models.regression.random_effects.blocks import Block, no_spread_within
from regbook.models.regression.random_effects.likelihood import Point, Profile
from regbook.models.regression.random_effects.newton_step import Coordinates, newton_target

_MOST_STEPS, _MOST_HALVINGS = 1000, 20
# What a step promises to take off the deviance, when the search is near, good enough and done.
_NEAR, _ENOUGH, _DONE = 1.0, 1e-4, 1e-12
# Ratios to the residual variance at which rounding can end the search, and leaves no digits.
_LARGE_RATIO, _MOST_RATIO = 1e9, 1e14


@one_blas_thread()
def best_point(profile: Profile) -> Point:
    """Maximise the likelihood. Its peak may have a variance of 0 or a correlation of 1."""
    point, gain = _descend(profile, _rescaled(profile, _start(profile)))
    if gain < _ENOUGH and _largest(point.ratios) < _MOST_RATIO:
        return point
    if _largest(point.ratios) > _LARGE_RATIO:
        raise no_spread_within(profile.blocks)
    raise ValueError("The variances did not converge. Use fewer random effects.")


def _start(profile: Profile) -> Point:
    """The likelihood can have two peaks, so a lone variance starts from the best of a grid."""
    widths = [block.shape[1] for block in profile.blocks]
    sizes = [0, *np.logspace(-4, 4, 13)] if widths == [1] else [0.3]
    grid = (Point(profile, [size * np.eye(width) for width in widths]) for size in sizes)
    return min(grid, key=lambda point: point.deviance)


def _rescaled(profile: Profile, point: Point) -> Point:
    """Bring the variances to about the right sizes. A Newton step would do little more than double.

    The ratios are still diagonal. Each is multiplied by its observed sum of squares over the
    expected one.
    """
    while _largest(point.ratios) < _MOST_RATIO:
        factors = [
            np.clip(np.diag(observed) / np.diag(expected), 0.01, 1e4)
            for observed, expected in zip(point.observed, point.expected, strict=True)
        ]
        if all(np.all(abs(np.log2(factor)) < 1) for factor in factors):
            break
        ratios = [ratio * factor for ratio, factor in zip(point.ratios, factors, strict=True)]
        trial = _attempt(profile, ratios)
        if trial is None or trial.deviance > point.deviance - _NEAR:
            break
        point = trial
    return point


def _descend(profile: Profile, point: Point) -> tuple[Point, float]:
    """Take Newton steps. Return the end, and the gain that the last step promised."""
    coordinates = Coordinates([block.shape[1] for block in profile.blocks])
    previous, gain = None, np.inf
    for _ in range(_MOST_STEPS):
        units = list(map(_natural_units, profile.blocks, point.ratios))
        here, gradient = _in_units(coordinates, units, point.ratios, point.gradient)
        directions = [r @ d @ r.T for r, d in zip(units, coordinates.directions, strict=True)]
        hessian = point.average_information(directions)
        if previous and gain < _NEAR:
            there, earlier = _in_units(coordinates, units, *previous)
            hessian = _secant_update(hessian, here - there, gradient - earlier)
        target = newton_target(coordinates, here, gradient, hessian)
        if gradient @ (here - target) > _NEAR and not coordinates.is_interior(target, 1e-9):
            target = here + 0.9 * (target - here)  # A leap to the boundary could pass over a peak.
        last_gain, gain = gain, gradient @ (here - target)

        ratios = [r @ m @ r.T for r, m in zip(units, coordinates.unpack(target), strict=True)]
        trial = _line_search(profile, point, ratios, gain)
        if trial is None:
            break
        is_stalled = gain >= last_gain and trial.deviance >= point.deviance
        previous, point = (point.ratios, point.gradient), trial
        if gain < _DONE or is_stalled or _largest(point.ratios) > _MOST_RATIO:
            break
    return point, abs(gain)


def _in_units(
    coordinates: Coordinates,
    units: list[np.ndarray],
    ratios: list[np.ndarray],
    gradient: list[np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """Write a point and its gradient as vectors, where the ratios are RSR' for R in `units`."""
    inverses = map(np.linalg.inv, units)
    return (
        coordinates.pack([r @ m @ r.T for r, m in zip(inverses, ratios, strict=True)]),
        coordinates.pack([r.T @ m @ r for r, m in zip(units, gradient, strict=True)]),
    )


def _natural_units(block: Block, ratio: np.ndarray) -> np.ndarray:
    """R such that changing `ratio` by RSR' would, in balanced groups, give S a Hessian of I."""
    groups, width = block.shape
    of_group_estimates = ratio + groups / len(block.codes) * np.eye(width)
    values, vectors = np.linalg.eigh(of_group_estimates)
    return vectors * np.sqrt(np.maximum(values, 1e-15 * values[-1])) / groups**0.25


def _line_search(
    profile: Profile, point: Point, target: list[np.ndarray], gain: float
) -> Point | None:
    """Halve the step until the deviance falls. Give up where rounding could hide the fall."""
    rounding = 1e-14 * (abs(point.deviance) + profile.df)
    for halvings in range(_MOST_HALVINGS):
        share = 0.5**halvings
        ratios = [(1 - share) * a + share * b for a, b in zip(point.ratios, target, strict=True)]
        trial = _attempt(profile, ratios)
        if trial and trial.deviance <= point.deviance - 0.05 * share * gain + rounding:
            return trial
        if share * gain < 1e3 * rounding:
            break
    return None


def _secant_update(hessian: np.ndarray, step: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Match the curvature along the last `step` to the `change` in the gradient, within limits."""
    predicted = hessian @ step
    curvature = step @ predicted
    if not curvature > 0:
        return hessian
    factor = np.clip(step @ change / curvature, 0.1, 10)
    return hessian + (factor - 1) * np.outer(predicted, predicted) / curvature


def _attempt(profile: Profile, ratios: list[np.ndarray]) -> Point | None:
    try:
        return Point(profile, ratios)
    except np.linalg.LinAlgError:  # Beside a huge ratio, the identity matrix has rounded away.
        return None


def _largest(ratios: list[np.ndarray]) -> float:
    return max(ratio.max() for ratio in ratios)
