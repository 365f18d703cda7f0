"""The exact nearest-neighbour search behind `knn`, `choose_k` and `typical_rows`.

Each distinct query is answered once: its near points come from `shortlists` or from a k-d
tree, and `ties` turns it into rows. A row of the data is its own first neighbour, even among exact
copies, unless it is left out. Work goes in blocks, so all the neighbours are never held at once.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial import KDTree

from regbook.models.neighbours.shortlists import PATCH, Patches
from regbook.models.neighbours.ties import DistinctPoints, beyond_doubt
from regbook.progress import progress
from regbook.threads import one_blas_thread

BLOCK = 2**18  # neighbours that one thread holds at a time
SPARE = 3  # extra points on a shortlist, to see where a tie for the last place ends
PROBE = 32  # one query in this many is put to the tree, to learn how far neighbours extend
MARGIN = 1.15  # how much farther than that to look
MOST = 5 * 10**9  # neighbours in one search, which is many minutes' work

# From query points and their neighbours' row numbers, a result for each query.
Summary = Callable[[np.ndarray, np.ndarray], np.ndarray]
Parts = list[tuple[np.ndarray, np.ndarray]]


class Search:
    """Finds neighbours among the rows of `points`, a block of queries at a time."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        self.distinct = DistinctPoints(points)
        self.tree = KDTree(self.distinct.points, 32, compact_nodes=False, balanced_tree=False)
        self.patches = Patches(self.distinct.points)

    def at_points(self, queries: np.ndarray, k: int, summary: Summary) -> np.ndarray:
        """The summary of the k nearest rows to each query point."""
        if not len(queries):
            return summary(self.points[:1], np.zeros((1, k), dtype=np.intp))[:0]
        _require_feasible(len(queries), k)
        distinct = DistinctPoints(queries)

        def work(block: np.ndarray) -> Parts:
            points, copies = distinct.points[block], distinct.copies[block]
            results = summary(points, self._nearest(points, k))
            return [(distinct.rows_at(block, copies), results.repeat(copies, axis=0))]

        return _assemble(_in_blocks(work, len(distinct), k), len(queries))

    def at_rows(
        self, k: int, summary: Summary, *, leave_one_out: bool = False, any_order: bool = False
    ) -> np.ndarray:
        """The summary of the k nearest rows to each row of the data.

        If the summary is the same for neighbours in `any_order`, copies of a row can share it.
        """
        _require_feasible(len(self.points), k)

        def of_rows(rows: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
            return summary(self.points.take(rows, axis=0), neighbours)

        def work(block: np.ndarray) -> Parts:
            points, copies = self.distinct.points[block], self.distinct.copies[block]
            shared = self._nearest(points, k + leave_one_out)
            if leave_one_out or not any_order:
                return self._row_by_row(block, shared, of_rows, leave_one_out)
            # A copy that earlier ones crowd out of the shared list needs a list of its own.
            last_copies = self.distinct.rows[self.distinct.starts[block] + copies - 1]
            crowded = ~(shared == last_copies[:, None]).any(axis=1)
            rows, results = self.distinct.rows_at(block, copies), summary(points, shared)
            corrections = self._row_by_row(block[crowded], shared[crowded], of_rows, False)
            return [(rows, results.repeat(copies, axis=0)), *corrections]

        return _assemble(_in_blocks(work, len(self.distinct), k), len(self.points))

    def over_rows(self, k: int, total: Summary) -> np.ndarray:
        """Add up `total(rows, the k nearest other rows to each)` over blocks of all the rows."""
        _require_feasible(len(self.points), k)

        def work(block: np.ndarray) -> Parts:
            shared = self._nearest(self.distinct.points[block], k + 1)
            return self._row_by_row(block, shared, total, leave_one_out=True)

        return np.asarray(sum(part for _, part in _in_blocks(work, len(self.distinct), k)))

    def _row_by_row(
        self, block: np.ndarray, shared: np.ndarray, summary: Summary, leave_one_out: bool
    ) -> Parts:
        """From the neighbours of distinct points, `summary(rows, neighbours)` for their rows."""
        copies = self.distinct.copies[block]
        rows, owners = self.distinct.rows_at(block, copies), np.arange(len(block)).repeat(copies)
        parts = []
        for piece in _blocks(len(rows), shared.shape[1]):
            neighbours = _self_first(rows[piece], shared.take(owners[piece], axis=0))
            parts.append((rows[piece], summary(rows[piece], neighbours[:, int(leave_one_out) :])))
        return parts

    def _nearest(self, queries: np.ndarray, k: int) -> np.ndarray:
        """The k nearest rows to each query. Patches pay only for many queries and neighbours."""
        length = min(k + SPARE, len(self.distinct))
        if len(queries) < PATCH or length < 2 * SPARE:
            return self._by_tree(queries, k, k + 1)
        whole_patches = np.pad(queries, [(0, -len(queries) % PATCH), (0, 0)], mode="edge")
        return self._by_patches(whole_patches, k, length)[: len(queries)]

    def _by_patches(self, queries: np.ndarray, k: int, length: int) -> np.ndarray:
        """The k nearest rows: by rough distances if they tell, else exact ones, else the tree."""
        patches = queries.reshape(-1, PATCH, queries.shape[1])
        reach, length = self._probe(patches[:, PROBE // 2 :: PROBE], k, length)
        lists = self.patches.shortlists(patches.transpose(2, 0, 1).copy(), reach, length)
        if self.distinct.has_copies:
            found = np.empty((len(queries), k), dtype=np.intp)
            sure = np.zeros(len(queries), dtype=bool)
        else:
            found = self.distinct.first_rows.take(lists.points[:, :k])
            sure = beyond_doubt(lists, queries, k)

        # Settling ties takes many arrays. In small pieces, they reuse the same memory.
        doubtful = np.flatnonzero(~sure & (lists.horizon > 0))
        for piece in _blocks(len(doubtful), 4 * k):
            rest = doubtful[piece]
            some, points = queries[rest], lists.points[rest]
            distances = distances_to(self.patches.coordinates, some, points)
            order = distances.argsort(axis=1, kind="stable")
            order += length * np.arange(len(rest))[:, None]
            found[rest], sure[rest] = self.distinct.first_k(
                k, some, points.take(order), distances.take(order), lists.horizon[rest]
            )
        found[~sure] = self._by_tree(queries[~sure], k, min(k + 2, length))
        return found

    def _probe(self, probes: np.ndarray, k: int, length: int) -> tuple[np.ndarray, int]:
        """From a few queries of each patch, guess its reach, and how long lists need to be."""
        distances, points = self.tree.query(probes, length)
        needed = (self.distinct.copies.take(points).cumsum(axis=2) < k).sum(axis=2) + 1
        needed = np.minimum(needed + SPARE, length)
        reach = np.take_along_axis(distances, needed[:, :, None] - 1, axis=2).max(axis=(1, 2))
        return np.maximum(MARGIN * reach, 1e-100), int(needed.max())

    def _by_tree(self, queries: np.ndarray, k: int, length: int) -> np.ndarray:
        """The k nearest rows, from ever longer shortlists until the last tie is seen to end."""
        length = min(length, len(self.distinct))
        found = np.empty((len(queries), k), dtype=np.intp)
        for block in _blocks(len(queries), length):
            some = queries[block]
            distances, points = self.tree.query(some, range(1, length + 1))
            complete = length == len(self.distinct)
            horizon = np.full(len(block), np.inf) if complete else distances[:, -1]
            found[block], sure = self.distinct.first_k(k, some, points, distances, horizon)
            if not sure.all():
                found[block[~sure]] = self._by_tree(some[~sure], k, 2 * length)
        return found


def distances_to(coordinates: np.ndarray, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The distance from each query to its line of numbered points, columns of `coordinates`."""
    squares = np.zeros(points.shape)
    for values, at_queries in zip(coordinates, queries.T, strict=True):
        differences = values.take(points)
        differences -= at_queries[:, None]
        differences *= differences
        squares += differences
    return np.sqrt(squares, out=squares)


def _require_feasible(queries: int, k: int) -> None:
    if queries * int(k) > MOST:
        raise ValueError(
            f"Finding {k:,} neighbours for each of {queries:,} rows would take too long: the limit "
            f"is {MOST:,} neighbours in all. Use a smaller k, or a sample of the rows."
        )


def _self_first(rows: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Put each row first in its own list. If earlier copies crowded it out, the last one goes."""
    late = np.flatnonzero(neighbours[:, 0] != rows)
    lists = neighbours[late]
    is_self = lists == rows[late, None]
    is_self[:, -1] = ~is_self[:, :-1].any(axis=1)
    neighbours[late, 1:] = lists[~is_self].reshape(len(late), lists.shape[1] - 1)
    neighbours[late, 0] = rows[late]
    return neighbours


def _blocks(count: int, k: int) -> list[np.ndarray]:
    size = max(1, BLOCK >> max(int(k), 16).bit_length())  # a power of 2, to suit the spatial order
    return [np.arange(start, min(start + size, count)) for start in range(0, count, size)]


def _in_blocks(
    work: Callable[[np.ndarray], Parts], count: int, k: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Share out blocks of queries among the cores, and yield their results in order."""
    blocks = _blocks(count, k)
    if len(blocks) == 1:
        yield from work(blocks[0])
        return
    with one_blas_thread(), ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            for parts in progress(pool.map(work, blocks), label="Neighbours", total=len(blocks)):
                yield from parts
        finally:
            pool.shutdown(cancel_futures=True)  # An interrupt need not wait for every block.


def _assemble(parts: Iterator[tuple[np.ndarray, np.ndarray]], count: int) -> np.ndarray:
    """Put each block's results in their rows. A later result replaces an earlier one."""
    rows, results = next(parts)
    whole = np.empty((count, *results.shape[1:]), dtype=results.dtype)
    whole[rows] = results
    for rows, results in parts:
        whole[rows] = results
    return whole
