"""A fast shortlist of near points for many queries that lie close together.

A k-d tree answers one query at a time. Queries in one small patch of space have much the same
neighbours, so it is quicker to gather the points around the patch once and get every distance
from one matrix product. How far out to gather is a guess. Each shortlist therefore comes with a
`horizon`, within which no point is missing from it, and the caller checks that this is enough.

Coordinates are held as a line for each predictor, which keeps NumPy's inner loops long.
"""

from collections.abc import Iterator

import numpy as np

PATCH = 128  # queries that share their candidates
CACHE = 2**16  # distances computed at a time, to stay in the processor's cache
RUN = 128  # consecutive points that share a bounding box


class Patches:
    """Shortlists among `coordinates`, in which consecutive points should lie close together."""

    def __init__(self, coordinates: np.ndarray) -> None:
        self.coordinates = coordinates
        starts = np.arange(0, coordinates.shape[1], RUN)
        self.lows = np.minimum.reduceat(coordinates, starts, axis=1)
        self.highs = np.maximum.reduceat(coordinates, starts, axis=1)

    def shortlist(
        self, queries: np.ndarray, reach: np.ndarray, length: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each query, `length` near points and the horizon, which is 0 where this gave up.

        `reach` guesses how far each query's neighbours extend; it is 0 where there is no guess.
        """
        points = np.zeros((len(reach), length), dtype=np.intp)
        horizon = np.zeros(len(reach))
        runs = np.flatnonzero(_gaps(self.lows, self.highs, queries) <= reach.max() ** 2)
        around = (RUN * runs[:, None] + np.arange(RUN)).ravel()
        around = around[around < self.coordinates.shape[1]]
        # Past this many candidates a tree is quicker. It slows as predictors are added.
        most = 40 * length * 1.5 ** min(len(queries), 50)
        for patch, candidates, radius in self._split(
            queries, reach, np.arange(len(reach)), around, reach.max()
        ):
            if length <= len(candidates) <= most:
                inside = queries.take(patch, axis=1)
                nearest, farthest = _nearest(inside, self.coordinates.take(candidates, 1), length)
                points[patch] = candidates.take(nearest)
                horizon[patch] = np.minimum(farthest, radius + _depths(inside))
        return points, horizon

    def _split(
        self,
        queries: np.ndarray,
        reach: np.ndarray,
        patch: np.ndarray,
        candidates: np.ndarray,
        radius: float,
    ) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
        """Halve a patch until it is small, keeping the candidates within reach of each part."""
        inside = queries.take(patch, axis=1)
        radius = reach.take(patch).max() or radius
        around = self.coordinates.take(candidates, axis=1)
        candidates = candidates[_gaps(around, around, inside) <= radius**2]
        if len(patch) <= PATCH:
            yield patch, candidates, radius
            return
        half = len(patch) // 2
        patch = patch.take(inside[np.ptp(inside, axis=1).argmax()].argpartition(half))
        yield from self._split(queries, reach, patch[:half], candidates, radius)
        yield from self._split(queries, reach, patch[half:], candidates, radius)


def _gaps(lows: np.ndarray, highs: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The squared distance from each of many boxes to the box around the queries."""
    gaps = np.maximum(lows, queries.min(axis=1, keepdims=True))
    gaps -= np.minimum(highs, queries.max(axis=1, keepdims=True))
    np.maximum(gaps, 0, out=gaps)
    return np.einsum("ij,ij->j", gaps, gaps)


def _depths(queries: np.ndarray) -> np.ndarray:
    """How far each query lies inside the box around them all."""
    low, high = queries.min(axis=1, keepdims=True), queries.max(axis=1, keepdims=True)
    return np.minimum(queries - low, high - queries).min(axis=0)


def _nearest(queries: np.ndarray, points: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `length` nearest points, and a distance that the rest are sure to reach."""
    centre = queries[:, :1]
    queries, points = queries - centre, points - centre
    query_norms, point_norms = (queries**2).sum(axis=0), (points**2).sum(axis=0)
    # |q - x|² = -2 q·x + |q|² + |x|², as one matrix product.
    left = np.vstack([-2 * queries, query_norms, np.ones_like(query_norms)]).T
    right = np.vstack([points, np.ones_like(point_norms), point_norms])

    # Positive floats sort as their bits do. With each point's number written over the last
    # bits of its distance, a plain partition does the work of the far slower argpartition.
    numbers = np.arange(points.shape[1])
    last_bits = 2 ** len(numbers).bit_length() - 1
    best = np.empty((len(left), length), dtype=np.int64)
    step = max(8, CACHE // len(numbers))
    for start in range(0, len(left), step):
        keys = (left[start : start + step] @ right).view(np.int64)
        keys &= ~last_bits
        keys |= numbers
        keys.partition(length - 1, axis=1)
        best[start : start + step] = keys[:, :length]
    best.sort(axis=1)

    rounding = 4 * len(right) * np.finfo(float).eps * (query_norms + point_norms.max())
    farthest = (best[:, -1] & ~last_bits).view(float) - rounding
    return best & last_bits, np.sqrt(np.maximum(farthest, 0))
