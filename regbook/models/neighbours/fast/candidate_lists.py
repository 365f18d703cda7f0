"""Lists of candidate neighbours, for many queries that lie close together.

A k-d tree answers one query at a time. Queries in one small patch of space have much the same
neighbours, so it is quicker to gather the points around the patch once and get every distance
from one matrix product. That product is approximate, and how far out to gather is a guess. So each
list comes with a bound on its error and a radius within which it is complete, and the caller
settles any doubtful query exactly.

Coordinates are stored with a row for each predictor, which keeps NumPy's inner loops long.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

PATCH = 128  # queries that share their candidates
RUN = 16  # consecutive points that share a bounding box
CACHE = 2**18  # numbers worked on at a time, to stay in the processor's cache
SPAN = 2.0**15  # each patch is rescaled so that no distance in it exceeds this
MANY_CANDIDATES, GROUP = 1500, 8  # Past so many, candidates are first screened in groups.


@dataclass(frozen=True)
class CandidateLists:
    """For each query: near `points`, nearest first as far as their rough `squares` can tell.

    A square, times `unit`, is a squared distance to within `error`. Every point nearer than
    `complete_within` is listed; that radius is 0 where there is no list.
    """

    points: np.ndarray
    squares: np.ndarray
    unit: np.ndarray
    error: np.ndarray
    complete_within: np.ndarray


def spatial_order(points: np.ndarray) -> np.ndarray:
    """An order in which each aligned stretch of RUN, 2 RUN, 4 RUN ... points fills a small box.

    It comes from cutting the points in two across their widest direction, again and again.
    """
    order = np.arange(len(points))
    coordinates = np.ascontiguousarray(points.T)
    rest = order
    while len(rest) > RUN:
        size = 2 ** ((len(rest) - 1).bit_length() - 1)
        _cut(coordinates, rest[None], size)
        whole, rest = rest[:size], rest[size:]
        while size > RUN:
            _cut(coordinates, whole.reshape(-1, size), size // 2)
            size //= 2
    return order


def _cut(coordinates: np.ndarray, groups: np.ndarray, count: int) -> None:
    """Rearrange each row of point numbers so that a plane cuts off the first `count`."""
    sample = groups[:, :: max(1, groups.shape[1] // 32)].T
    widest = np.ptp(coordinates.take(sample, axis=1), axis=1).argmax(axis=0)
    order = coordinates.take(groups + coordinates.shape[1] * widest[:, None]).argpartition(count)
    order += groups.shape[1] * np.arange(len(groups))[:, None]
    groups[:] = groups.take(order)


class Patches:
    """Makes candidate lists among `points`, of which consecutive ones should lie close together."""

    def __init__(self, points: np.ndarray) -> None:
        count, predictors = points.shape
        self.coordinates = np.full((predictors, count + -count % RUN), np.nan)
        self.coordinates[:, :count] = points.T
        self.runs = self.coordinates.reshape(predictors, -1, RUN)
        self.numbers = np.arange(self.coordinates.shape[1]).reshape(-1, RUN)
        starts = np.arange(0, count, RUN)
        self.lows = np.fmin.reduceat(self.coordinates, starts, axis=1)
        self.highs = np.fmax.reduceat(self.coordinates, starts, axis=1)

    def candidate_lists(
        self, queries: np.ndarray, radius: np.ndarray, length: int
    ) -> CandidateLists:
        """Lists of `length` points for `queries`, which is predictors by patches by queries.

        Only points within its `radius` of the box around a patch are considered.
        """
        low, high = queries.min(axis=2, keepdims=True), queries.max(axis=2, keepdims=True)
        centre = (low + high) / 2
        zoom = SPAN / (np.linalg.norm(high - low, axis=0) + radius[:, None])
        # |q - x|² = -2 q·x + |q|² + |x|², as one matrix product.
        scaled = (queries - centre) * zoom
        left = np.vstack([-2 * scaled, [(scaled**2).sum(axis=0), np.ones(scaled.shape[1:])]])
        left = np.ascontiguousarray(left.transpose(1, 2, 0), dtype=np.float32)

        points = np.zeros((*left.shape[:2], length), dtype=np.intp)
        keys = np.zeros(points.shape, dtype=np.int32)
        steps = np.ones(zoom.shape, dtype=np.int32)
        # Past this many candidates a tree is quicker. It slows as predictors are added.
        most = min(100 * length * 1.5 ** min(len(queries), 20), 2**20)
        for group, numbers, around, counts in self._candidates(low[..., 0], high[..., 0], radius):
            around -= centre[:, group, 0].repeat(counts, axis=1)
            around *= zoom[group, 0].repeat(counts)
            right = np.ones((len(around) + 2, len(numbers)), dtype=np.float32)
            right[:-2], right[-1] = around, np.einsum("ij,ij->j", around, around)
            starts = counts.cumsum() - counts
            for patch, start, count in zip(group, starts, counts.tolist(), strict=True):
                if length <= count <= most:
                    steps[patch] = step = 2 ** count.bit_length()
                    _least_keys(left[patch], right[:, start : start + count], step, keys[patch])
            done = slice(group.start, group.stop)
            keys[done].sort()
            positions = (keys[done] & (steps[done, None] - 1)) + starts[:, None, None]
            np.append(numbers, 0).take(positions, out=points[done], mode="clip")

        # The most by which single precision can spoil a sum of products of this size.
        rounding = (len(queries) + 6) * 2.0**-24 * SPAN**2
        unit = np.broadcast_to(zoom**-2, left.shape[:2])
        error = (steps + rounding) * unit
        last = np.sqrt(np.maximum(keys[:, :, -1] * unit - error, 0))
        depth = np.minimum(queries - low, high - queries).min(axis=0)
        complete_within = np.minimum(last, radius[:, None] + depth)
        points, keys = points.reshape(-1, length), keys.reshape(-1, length)
        return CandidateLists(points, keys, unit.ravel(), error.ravel(), complete_within.ravel())

    def _candidates(self, low: np.ndarray, high: np.ndarray, radius: np.ndarray) -> Iterator[tuple]:
        """Yield a range of patches, and end to end the points within radius of each one's box.

        The points come as their numbers, their coordinates and a count for each patch. Threads
        wait on each other between NumPy calls, so each call serves as many patches as it can.
        """
        runs, within = self._runs_within(low, high, radius)
        sizes = RUN * within.sum(axis=1)
        cuts = np.flatnonzero(np.diff(sizes.cumsum() * len(low) // CACHE)) + 1
        for start, stop in pairwise([0, *cuts, len(sizes)]):
            group = slice(start, stop)
            chosen, counts = runs.take(within[group].nonzero()[1]), sizes[group]
            around = self.runs.take(chosen, axis=1).reshape(len(low), -1)
            gaps = low[:, group].repeat(counts, axis=1)
            np.maximum(gaps, around, out=gaps)
            np.minimum(gaps, high[:, group].repeat(counts, axis=1), out=gaps)
            gaps -= around
            squares = np.einsum("ij,ij->j", gaps, gaps)
            near = np.flatnonzero(squares <= (radius[group] ** 2).repeat(counts))
            numbers = self.numbers.take(chosen, axis=0).take(near)
            counts = np.diff(near.searchsorted(counts.cumsum()), prepend=0)
            yield range(start, stop), numbers, around.take(near, axis=1), counts

    def _runs_within(self, low: np.ndarray, high: np.ndarray, radius: np.ndarray) -> tuple:
        """The runs near any patch, and for each patch which of them come within its radius."""
        low, high, radius = low[:, :, None], high[:, :, None], radius[:, None]
        outer_low, outer_high = (low - radius).min(axis=1), (high + radius).max(axis=1)
        runs = np.flatnonzero(((self.highs >= outer_low) & (self.lows <= outer_high)).all(axis=0))
        squares = np.zeros((len(radius), len(runs)))
        for lows, highs, least, most in zip(self.lows, self.highs, low, high, strict=True):
            gaps = np.maximum(lows.take(runs) - most, least - highs.take(runs))
            gaps.clip(0, np.inf, out=gaps)
            gaps *= gaps
            squares += gaps
        return runs, squares <= radius**2


def _least_keys(left: np.ndarray, right: np.ndarray, step: int, out: np.ndarray) -> None:
    """Fill `out` with the keys of the least numbers in each row of `left @ right`."""
    count, length = right.shape[1], out.shape[1]
    groups, block_rows = -(-count // GROUP), max(8, CACHE // count)
    if in_groups := count > max(MANY_CANDIDATES, 5 * GROUP * length):
        far_off = np.zeros((len(right), groups * GROUP - count), dtype=np.float32)
        far_off[-1] = 1.5 * SPAN**2
        right = np.hstack([right, far_off])  # dummy points, to fill the last groups
    numbers = np.arange(right.shape[1], dtype=np.int32)
    for start in range(0, len(left), block_rows):
        squares, survivors = left[start : start + block_rows] @ right, numbers
        if in_groups:
            # Split the candidates into groups, and search only those with the smallest minima.
            minima = squares.reshape(-1, GROUP, groups).min(axis=1)
            best = _least(minima, numbers[:groups], step, length) & (step - 1)
            survivors = (best[:, None, :] + numbers[::groups, None]).reshape(len(best), -1)
            squares = squares.take(survivors + len(numbers) * np.arange(len(best))[:, None])
        out[start : start + block_rows] = _least(squares, survivors, step, length)


def _least(squares: np.ndarray, numbers: np.ndarray, step: int, length: int) -> np.ndarray:
    """The least `length` keys of each row.

    A key is a square rounded down to a multiple of `step`, plus its point's number. With keys, a
    plain partition does the work of the far slower argpartition.
    """
    keys = squares.astype(np.int32)
    keys &= -step
    keys |= numbers
    keys.partition(length - 1, axis=1)
    return keys[:, :length]
