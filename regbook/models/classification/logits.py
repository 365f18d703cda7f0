"""Maximum likelihood for a logit with two or more classes, by Newton's method.

The classifiers of Chapter 5 fit hundreds of these, many to classes that a plane separates. The
likelihood then has no maximum, only a bound: the search stops next to that bound, and says so.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from regbook.models.base.least_squares import independent, triangle
from regbook.threads import one_blas_thread

_LEAST_GAIN = 1e-8
_MOST_STEPS = 200
_BLOCK_CELLS = 2**19


class Logit(NamedTuple):
    """The log odds against class 0.

    `params` has a column for each other class, with NaN for a redundant predictor. `cov` covers
    the estimated coefficients, class by class.
    """

    params: np.ndarray
    cov: np.ndarray
    llf: float
    separated: bool


@one_blas_thread()
def fit_logit(x: np.ndarray, codes: np.ndarray, classes: int = 2) -> Logit:
    """Fit class numbers 0, 1, ... to the columns of `x`, of which the first is the intercept."""
    # On orthonormal columns the search is the same in any units.
    kept, r = independent(triangle(x), x.shape[1])
    to_params = linalg.lapack.dtrtri(r)[0]
    basis = to_params.T @ x.T[kept]
    chosen = codes == np.arange(classes)[:, None]
    counts = chosen.sum(axis=1)
    start = np.outer(np.log(counts[1:] / counts[0]), r[:, 0])
    weights, information, llf, separated = _climb(basis, chosen.astype(float), start)

    params = np.full((len(kept), classes - 1), np.nan)
    params[kept] = to_params @ weights.T
    # Built as a square, so that rounding cannot make a variance negative under separation.
    curvatures, directions = np.linalg.eigh(information)
    spreads = directions / np.sqrt(np.maximum(curvatures, 1e-16 * curvatures[-1]))
    root = np.kron(np.eye(classes - 1), to_params) @ spreads
    return Logit(params, root @ root.T, llf, separated)


def _climb(
    basis: np.ndarray, chosen: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float, bool]:
    """Take Newton steps, halving any that goes downhill, until next to nothing is left to gain."""
    probabilities, llf = likelihood_at(weights @ basis, chosen)
    for _ in range(_MOST_STEPS):
        slope = (chosen[1:] - probabilities) @ basis.T
        information = information_at(basis, probabilities)
        step = np.linalg.solve(information, slope.ravel()).reshape(slope.shape)
        if np.vdot(slope, step) < _LEAST_GAIN:
            # At a maximum the steps vanish. Under separation each adds about 1 to some log odds.
            if abs(step @ basis).max() > 0.1:
                return weights, information, llf, True
            probabilities, llf = likelihood_at((weights + step) @ basis, chosen)
            return weights + step, information_at(basis, probabilities), llf, False
        floor = llf * (1 + 1e-12)
        while (trial := likelihood_at((weights + step) @ basis, chosen))[1] < floor:
            step /= 2
        weights, (probabilities, llf) = weights + step, trial
    raise ValueError(
        f"The logit did not settle in {_MOST_STEPS} steps. Look for wild values among the "
        "predictors, or use fewer of them."
    )


def likelihood_at(log_odds: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the probabilities of classes 1, 2, ..., a line for each, and the log-likelihood."""
    top = log_odds.max(axis=0, initial=0)
    odds = np.exp(log_odds - top)
    total = odds.sum(axis=0) + np.exp(-top)
    own = (chosen[1:] * log_odds).sum(axis=0) - top - np.log(total)
    return odds / total, float(own.sum())


def information_at(basis: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Return the matrix whose block (j, k) is Σ pⱼ (δⱼₖ - pₖ) xx', summed over the rows."""
    width, size = len(basis), len(basis) * len(probabilities)
    information = np.zeros((size, size))
    if len(probabilities) > 1:
        length = max(_BLOCK_CELLS // size, 256)
        for start in range(0, basis.shape[1], length):
            part = slice(start, start + length)
            products = (probabilities[:, None, part] * basis[:, part]).reshape(size, -1)
            information -= products @ products.T
    for j, spread in enumerate(np.sqrt(probabilities * (1 - probabilities))):
        scaled, block = basis * spread, slice(j * width, (j + 1) * width)
        information[block, block] = scaled @ scaled.T
    # Separation flattens some directions. This keeps the matrix invertible, and moves no maximum.
    information.flat[:: size + 1] += 1e-15 * information.trace() + 1e-30
    return information
