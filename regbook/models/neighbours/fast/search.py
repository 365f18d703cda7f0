"""The exact nearest-neighbour search behind `knn`, `choose_k` and `typical_rows`.

Each distinct query is answered once. Its nearest points come from `candidate_lists` or from a
library in `finders`, and `ties` says how many of them count. Work goes in blocks, to bound memory.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from regbook.common.progress import progress
from regbook.common.threads import one_blas_thread
from regbook.models.neighbours.fast.candidate_lists import PATCH, Patches
from regbook.models.neighbours.fast.finders import ByProducts, ByTree, by_distance
from regbook.models.neighbours.fast.neighbourhoods import Neighbourhoods
from regbook.models.neighbours.fast.ties import DistinctPoints, beyond_doubt

BLOCK = 2**18  # neighbours that one thread holds at a time
SPARE = 3  # extra points on a candidate list, to see where a tie for the last place ends
FEW_NEIGHBOURS, FEW_PREDICTORS = 14, 7  # Up to both, the tree is quicker than patches.
MANY_PREDICTORS = 15  # Past this, a patch's candidates are nearly all the points.
PROBE = 32  # one query in this many is put to the tree, to learn how far neighbours extend
MOST = 5 * 10**9  # neighbours in one search, which is many minutes' work

# A result for each query, or for each of the rows of the data that the queries stand for.
Summary = Callable[[Neighbourhoods], np.ndarray]
Parts = list[tuple[np.ndarray, np.ndarray]]
# The positions of some queries, their near points, and the marks of `DistinctPoints.settle`.
Found = tuple[np.ndarray, np.ndarray, np.ndarray | None]


class Search:
    """Finds neighbours among the rows of `points`, a block of queries at a time.

    A summary that needs no more than totals at k itself can do without the neighbours `in_order`.
    `width` is how many numbers it holds for each query or row.
    """

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        self.distinct = DistinctPoints(points)
        self._is_wide = points.shape[1] > MANY_PREDICTORS
        self._finder = (ByProducts if self._is_wide else ByTree)(self.distinct.points)
        self._threads = 1 if self._is_wide else os.cpu_count()  # scikit-learn has its own.

    @cached_property
    def patches(self) -> Patches:
        """The points, as candidate lists are made from them."""
        return Patches(self.distinct.points)

    def at_points(
        self,
        queries: np.ndarray,
        k: int,
        summary: Summary,
        *,
        in_order: bool = True,
        width: int = 1,
    ) -> np.ndarray:
        """The summary of the k nearest rows to each query point."""
        if not len(queries):
            return self.at_points(self.points[:1], k, summary, width=width)[:0]
        require_feasible(len(queries), k)
        asked = DistinctPoints(queries)

        def work(block: np.ndarray) -> Parts:
            parts = []
            for positions, points, farther in self._near(asked.points[block], k, in_order):
                for piece in _slices(len(positions), width):
                    some, marks = (
                        block[positions[piece]],
                        None if farther is None else farther[piece],
                    )
                    near = Neighbourhoods(self.distinct, asked.points[some], points[piece], marks)
                    parts.append((asked.rows_at(some), summary(near).repeat(asked.copies[some], 0)))
            return parts

        return _assemble(_in_blocks(work, len(asked), k, self._threads), len(queries))

    def at_rows(
        self, k: int, summary: Summary, *, in_order: bool = True, width: int = 1
    ) -> np.ndarray:
        """The summary of each row of the data, with the k nearest other rows to it."""
        return _assemble(self._by_rows(k, summary, in_order, width), len(self.points))

    def over_rows(self, k: int, total: Summary, *, width: int = 1) -> np.ndarray:
        """Add up a `total` over blocks of all the rows, each with its k nearest other rows."""
        return np.asarray(sum(part for _, part in self._by_rows(k, total, True, width)))

    def _by_rows(
        self, k: int, summary: Summary, in_order: bool, width: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        require_feasible(len(self.points), k)
        distinct = self.distinct

        def work(block: np.ndarray) -> Parts:
            parts = []
            for positions, points, farther in self._near(distinct.points[block], k + 1, in_order):
                own = block[positions]
                rows = distinct.rows_at(own)
                query_of_row = np.arange(len(own)).repeat(distinct.copies[own])
                for piece in _slices(len(rows), width):
                    first, last = query_of_row[piece][[0, -1]]
                    span = slice(first, last + 1)
                    marks = None if farther is None else farther[span]
                    found = distinct.points[own[span]], points[span], marks
                    near = Neighbourhoods(
                        distinct, *found, own[span], rows[piece], query_of_row[piece] - first
                    )
                    parts.append((rows[piece], summary(near)))
            return parts

        return _in_blocks(work, len(distinct), k, self._threads)

    def _near(self, queries: np.ndarray, k: int, in_order: bool) -> Iterator[Found]:
        """Find k neighbours from candidate lists where those suffice, and else from a library."""
        length, waiting = min(k + SPARE, len(self.distinct)), np.ones(len(queries), bool)
        are_many = k > FEW_NEIGHBOURS or queries.shape[1] > FEW_PREDICTORS
        if len(queries) >= PATCH and are_many and not self._is_wide:
            for found in self._by_patches(queries, k, length, in_order):
                waiting[found[0]] = False
                yield found
        spare = SPARE if self.distinct.has_copies else 1  # Where rows repeat, distances tie.
        yield from self._by_library(queries, np.flatnonzero(waiting), k, k + spare)

    def _by_patches(
        self, queries: np.ndarray, k: int, length: int, in_order: bool
    ) -> Iterator[Found]:
        count = len(queries)
        queries = np.pad(queries, [(0, -count % PATCH), (0, 0)], mode="edge")
        patches = queries.reshape(-1, PATCH, queries.shape[1])
        radius, length = self._probe(patches[:, PROBE // 2 :: PROBE], k, length)
        lists = self.patches.candidate_lists(patches.transpose(2, 0, 1).copy(), radius, length)
        doubtful = lists.complete_within[:count] > 0
        if length > k:
            untied = np.flatnonzero(beyond_doubt(lists, queries, k, in_order)[:count])
            if self.distinct.has_copies:
                untied = untied[
                    self.distinct.copies.take(lists.points[untied, :k]).max(axis=1) == 1
                ]
            doubtful[untied] = False
            yield untied, lists.points[untied, :k], None

        # Settling ties takes many arrays. In small pieces, they reuse the same memory.
        positions = np.flatnonzero(doubtful)
        for piece in _blocks(len(positions), 2 * k):
            rest = positions[piece]
            some, points = queries[rest], lists.points[rest]
            distances = distances_to(self.patches.coordinates, some, points)
            distances, points = by_distance(distances, points)
            yield _settled(
                rest,
                points,
                *self.distinct.settle(k, some, points, distances, lists.complete_within[rest]),
            )

    def _probe(self, probes: np.ndarray, k: int, length: int) -> tuple[np.ndarray, int]:
        """From a few queries of each patch, guess its search radius and the lists' length."""
        found = self._finder.nearest(probes.reshape(-1, probes.shape[2]), length)[:2]
        distances, points = (part.reshape(len(probes), -1, length) for part in found)
        needed = (self.distinct.copies.take(points).cumsum(axis=2) < k).sum(axis=2) + 1
        needed = np.minimum(needed + SPARE, length)
        radius = np.take_along_axis(distances, needed[:, :, None] - 1, axis=2).max(axis=(1, 2))
        return np.maximum(radius, 1e-100), int(needed.max())

    def _by_library(
        self, queries: np.ndarray, positions: np.ndarray, k: int, length: int
    ) -> Iterator[Found]:
        """Ask for ever longer lists, until the last tie is seen to end."""
        length = min(length, len(self.distinct))
        for block in _blocks(len(positions), length):
            some = positions[block]
            distances, points, complete_within = self._finder.nearest(queries[some], length)
            if length == len(self.distinct):
                complete_within = np.full(len(some), np.inf)
            if length > k:
                untied = self.distinct.are_untied(
                    k, queries[some], points, distances, complete_within
                )
                yield some[untied], points[untied, :k], None
                some, points, distances, complete_within = (
                    part[~untied] for part in (some, points, distances, complete_within)
                )
            if len(some):
                farther, used = self.distinct.settle(
                    k, queries[some], points, distances, complete_within
                )
                yield _settled(some, points, farther, used)
                yield from self._by_library(queries, some[used == 0], k, 2 * length)


def _settled(
    positions: np.ndarray, points: np.ndarray, farther: np.ndarray, used: np.ndarray
) -> Found:
    settled, width = np.flatnonzero(used), used.max()
    return positions[settled], points[settled, :width], farther[settled, :width]


def distances_to(coordinates: np.ndarray, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The distance from each query to the points that its row of `points` numbers."""
    squares = np.zeros(points.shape)
    for values, at_queries in zip(coordinates, queries.T, strict=True):
        differences = values.take(points)
        differences -= at_queries[:, None]
        differences *= differences
        squares += differences
    return np.sqrt(squares, out=squares)


def require_feasible(queries: int, k: int) -> None:
    """Refuse a search of more than `MOST` neighbours in all."""
    if queries * int(k) > MOST:
        raise ValueError(
            f"Finding {k:,} neighbours for each of {queries:,} rows would take too long: the limit "
            f"is {MOST:,} neighbours in all. Use a smaller k, or a sample of the rows."
        )


def _slices(count: int, width: int) -> list[slice]:
    size = max(1, BLOCK // width)
    return [slice(start, start + size) for start in range(0, count, size)]


def _blocks(count: int, k: int) -> list[np.ndarray]:
    size = max(1, BLOCK >> max(int(k), 16).bit_length())  # a power of 2, to suit the spatial order
    return [np.arange(start, min(start + size, count)) for start in range(0, count, size)]


def _in_blocks(
    work: Callable[[np.ndarray], Parts], count: int, k: int, threads: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Share out blocks of queries among the cores, and yield their results in order."""
    blocks = _blocks(count, k)
    if len(blocks) == 1:
        yield from work(blocks[0])
        return
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        try:
            for parts in progress(pool.map(work, blocks), label="Neighbours", total=len(blocks)):
                yield from parts
        finally:
            pool.shutdown(cancel_futures=True)  # An interrupt need not wait for every block.


def _assemble(parts: Iterator[tuple[np.ndarray, np.ndarray]], count: int) -> np.ndarray:
    """Put each block's results in their rows."""
    rows, results = next(parts)
    whole = np.empty((count, *results.shape[1:]), dtype=results.dtype)
    whole[rows] = results
    for rows, results in parts:
        whole[rows] = results
    return whole


def kth_distances(points: np.ndarray, first_k: int, last_k: int) -> np.ndarray:
    """Each point's distance to its kth nearest other point, with a column for each k in a range."""
    search = Search(points)
    coordinates = search.patches.coordinates

    def of(near: Neighbourhoods) -> np.ndarray:
        distances = distances_to(coordinates, near.queries, near.points)
        return near.by_rank(distances, last_k)[:, first_k - 1 :]

    return search.at_rows(last_k, of, width=last_k)
