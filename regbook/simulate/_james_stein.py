"""Whether shrinking a vector of sample means brings it closer to the truth."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from regbook.common.arguments import generator_from, require_whole
from regbook.simulate._batches import batches

__all__ = ["james_stein"]


def james_stein(
    means: Any, *, n: int = 1, sigma: float = 1.0, reps: int = 100_000, seed: int = 0
) -> pd.Series:
    """Estimate the mean squared error E‖estimate - μ‖² of three estimators (Section 8.11.1).

    Each sample has n rows of p independent normal variables, with the true `means` and a known
    standard deviation `sigma`. `James-Stein` multiplies the `sample means` m by the factor
    1 - (p - 2) σ²/(n ‖m‖²) of (8.25); `positive part` stops that factor at zero.

    >>> james_stein([0] * 10).round().tolist()
    [10.0, 2.0, 1.0]
    """
    truth = np.asarray(means)
    if (
        truth.dtype.kind not in "iuf"
        or truth.ndim != 1
        or truth.size < 2
        or not np.isfinite(truth).all()
    ):
        raise ValueError(f"means must be a list of two or more finite numbers; got {means!r}.")
    if not isinstance(sigma, Real) or not 0 < float(sigma) < np.inf:
        raise ValueError(f"sigma must be a positive number; got {sigma!r}.")
    p, variance = len(truth), sigma**2 / require_whole("n", n)
    generator, total = generator_from(seed), np.zeros(3)
    for count in batches(reps, 3 * p, "Simulating"):
        sample_means = generator.normal(truth, np.sqrt(variance), (count, p))
        factor = 1 - (p - 2) * variance / np.sum(sample_means**2, axis=1, keepdims=True)
        factors = np.array([np.ones_like(factor), factor, np.maximum(factor, 0)])
        total += np.sum((factors * sample_means - truth) ** 2, axis=(1, 2))
    names = ["sample means", "James-Stein", "positive part"]
    return pd.Series(total / reps, names, name="mean squared error")
