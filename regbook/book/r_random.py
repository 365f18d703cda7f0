"""R's random numbers as they were before R 3.6, when the book was written."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from regbook.book.weighted_sampling import draw_with_replacement, draw_without_replacement
from regbook.common.arguments import require_whole

__all__ = ["RRandom"]

LARGEST_INTEGER = 2**31 - 1
SMALLEST_UNIFORM = 0.5 / (2**32 - 1)  # stands in for 0


class RRandom:
    """The stream that follows `set.seed(seed)` in R before version 3.6.

    It repeats the book's seeded splits and starting weights. Today's R samples differently, unless
    told `RNGkind(sample.kind = "Rounding")`. For work of your own, use `numpy.random.default_rng`.

    >>> RRandom(9999).sample(1015, 3) + 1  # R counts from 1
    array([874, 670, 811])
    """

    def __init__(self, seed: int) -> None:
        self.seed = require_whole("seed", seed, -LARGEST_INTEGER, LARGEST_INTEGER)
        self._bits = np.random.MT19937()
        self._bits.state = {
            "bit_generator": "MT19937",
            "state": {"key": _twister_key(self.seed), "pos": 624},
        }

    def __repr__(self) -> str:
        return f"RRandom({self.seed})"

    def runif(self, n: int) -> NDArray[np.float64]:
        """Return `n` draws that are uniform between 0 and 1."""
        raw = self._bits.random_raw(require_whole("n", n, low=0))
        return np.maximum(raw / 2**32, SMALLEST_UNIFORM)

    def rnorm(self, n: int) -> NDArray[np.float64]:
        """Return `n` standard normal draws. Each inverts a uniform made from two."""
        coarse, fine = self.runif(2 * require_whole("n", n, low=0)).reshape(n, 2).T
        return ndtri((np.floor(2**27 * coarse) + fine) / 2**27)

    def sample(
        self, n: int, size: int | None = None, replace: bool = False, prob: ArrayLike | None = None
    ) -> NDArray[np.intp]:
        """Return R's `sample(1:n, size, replace, prob)` less 1: positions, ready for `iloc`.

        `size` defaults to `n`. `prob` holds a weight for each position, on any scale.
        """
        n = require_whole("n", n, high=LARGEST_INTEGER)
        size = n if size is None else require_whole("size", size, low=0)
        shares = None if prob is None else _shares(prob, n)
        available = n if shares is None else np.count_nonzero(shares)
        if size > available and not replace:
            raise ValueError(
                f"Cannot draw {size:,} different positions from {available:,}. "
                "Lower size, or pass replace=True."
            )
        uniforms = self.runif(size)
        if shares is None:
            return (n * uniforms).astype(np.intp) if replace else _shuffled(n, uniforms)
        draw = draw_with_replacement if replace else draw_without_replacement
        return draw(shares, uniforms)


def _twister_key(seed: int) -> NDArray[np.uint32]:
    """Scramble the seed with a congruential generator, and keep its last 624 of 675 values."""
    values = []
    for _ in range(675):
        seed = (69069 * seed + 1) % 2**32
        values.append(seed)
    return np.array(values[-624:], dtype=np.uint32)


def _shuffled(n: int, uniforms: NDArray[np.float64]) -> NDArray[np.intp]:
    """Take one of the items left for each uniform, and move the last item into its place."""
    left = n - np.arange(len(uniforms))
    moved: dict[int, int] = {}
    taken = []
    for place, last in zip(
        (left * uniforms).astype(int).tolist(), (left - 1).tolist(), strict=True
    ):
        taken.append(moved.get(place, place))
        moved[place] = moved.get(last, last)
    return np.array(taken, dtype=np.intp)


def _shares(prob: ArrayLike, n: int) -> NDArray[np.float64]:
    weights = np.asarray(prob, dtype=float)
    if weights.shape != (n,):
        raise ValueError(
            f"prob must hold {n:,} weights, one a position; got shape {weights.shape}."
        )
    total = weights.cumsum()[-1]  # added in order, as R adds them
    if (weights < 0).any() or not 0 < total < math.inf:
        raise ValueError("prob must hold finite weights, none negative and not all zero.")
    return weights / total
