"""The exact nearest-neighbour search behind `knn`, `choose_k` and `typical_rows`.

The rule: rows are ordered by Euclidean distance from the query, and tied rows by their position
in the data, earlier first. A distance ties with the next smaller one if they differ by no more
than rounding can explain: `TIE` times (the distance + the query's own distance from the origin).
A row of the data is its own first neighbour, even among exact copies, unless it is left out.

So the neighbours do not depend on units, column order, threads or how they were found, and the
k nearest are always the first k of any longer list.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from regbook.models.patches import PATCH, Patches, Shortlists, spatial_order
from regbook.progress import progress

TIE = 1e-13
BLOCK = 2**18  # neighbours that one thread holds at a time
SPARE = 5  # extra points on a shortlist, to see where a tie for the last place ends
PROBES = 4  # queries of each patch put to the tree, to learn how far neighbours extend
MARGIN = 1.05  # how much farther than that to look
ROW_BITS = 2**32 - 1  # to sort (group, row) pairs quickly, each is packed into one integer

# From query points and their neighbours' row numbers, a result for each query.
Summary = Callable[[np.ndarray, np.ndarray], np.ndarray]
Parts = list[tuple[np.ndarray, np.ndarray]]


class DistinctPoints:
    """The distinct rows of an array, arranged so that consecutive ones lie close together."""

    def __init__(self, points: np.ndarray) -> None:
        # Sorting by an irrational mix of the columns brings copies together. A copy that is
        # missed costs a little time and no accuracy, as it ties with its original.
        mix = np.einsum("ij,j->i", points, np.sin(np.arange(1, points.shape[1] + 1)))
        self.rows = mix.argsort()
        points = points.take(self.rows, axis=0)
        starts = np.flatnonzero(np.r_[True, (points[1:] != points[:-1]).any(axis=1)])
        copies = np.diff(starts, append=len(points))
        self.rows = np.sort((starts << 32).repeat(copies) + self.rows) & ROW_BITS
        points = points.take(starts, axis=0)
        order = spatial_order(points)
        self.points = points.take(order, axis=0)
        self.starts, self.copies = starts.take(order), copies.take(order)
        self.first_rows = self.rows.take(self.starts)

    def __len__(self) -> int:
        return len(self.points)

    def rows_at(self, points: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """The earliest `counts` rows at each of the numbered points, end to end."""
        places = np.repeat(self.starts.take(points) - (counts.cumsum() - counts), counts)
        places += np.arange(len(places))
        return self.rows.take(places)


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

        def of_rows(rows: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
            return summary(self.points.take(rows, axis=0), neighbours)

        def work(block: np.ndarray) -> Parts:
            points, copies = self.distinct.points[block], self.distinct.copies[block]
            shared = self._nearest(points, k + leave_one_out)
            if leave_one_out or not any_order:
                return self._row_by_row(block, shared, of_rows, leave_one_out)
            last_copies = self.distinct.rows[self.distinct.starts[block] + copies - 1]
            crowded = ~(shared == last_copies[:, None]).any(axis=1)
            rows, results = self.distinct.rows_at(block, copies), summary(points, shared)
            corrections = self._row_by_row(block[crowded], shared[crowded], of_rows, False)
            return [(rows, results.repeat(copies, axis=0)), *corrections]

        return _assemble(_in_blocks(work, len(self.distinct), k), len(self.points))

    def over_rows(self, k: int, total: Summary) -> np.ndarray:
        """Add up `total(rows, the k nearest other rows to each)` over blocks of all the rows."""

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
        """The k nearest rows to each query: by patches if they can tell, else by the tree."""
        length = min(k + SPARE, len(self.distinct))
        if len(queries) < PATCH or length < 2 * SPARE:
            return self._by_tree(queries, k, k + 2)
        count = len(queries)
        queries = np.pad(queries, [(0, -count % PATCH), (0, 0)], mode="edge")
        patches = queries.reshape(-1, PATCH, queries.shape[1])
        reach, length = self._probe(patches[:, PATCH // PROBES // 2 :: PATCH // PROBES], k, length)
        lists = self.patches.shortlists(patches.transpose(2, 0, 1).copy(), reach, length)
        if len(self.distinct) == len(self.points):
            found = self.distinct.first_rows.take(lists.points[:, :k])
            sure = _beyond_doubt(lists, queries, k)
        else:
            found = np.empty((len(queries), k), dtype=np.intp)
            sure = np.zeros(len(queries), dtype=bool)
        rest = np.flatnonzero(~sure & (lists.horizon > 0))
        found[rest], sure[rest] = self._rank(
            queries[rest], lists.points[rest], lists.horizon[rest], k
        )
        found[~sure] = self._by_tree(queries[~sure], k, length + SPARE)
        return found[:count]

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
        neighbours = np.empty((len(queries), k), dtype=np.intp)
        for block in _blocks(len(queries), length):
            distances, points = self.tree.query(queries[block], range(1, length + 1))
            complete = length == len(self.distinct)
            horizon = np.full(len(block), np.inf) if complete else distances[:, -1]
            neighbours[block], sure = self._rank(queries[block], points, horizon, k)
            if not sure.all():
                neighbours[block[~sure]] = self._by_tree(queries[block[~sure]], k, 2 * length)
        return neighbours

    def _rank(
        self, queries: np.ndarray, points: np.ndarray, horizon: np.ndarray, k: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Apply the rule to shortlists of distinct points: k rows each, and whether they are sure.

        They are sure if they, and all that tie with them, lie within the horizon.
        """
        distances = distances_to(self.patches.coordinates, queries, points)
        size = np.linalg.norm(queries, axis=1, keepdims=True)
        order = (
            distances.argsort(axis=1, kind="stable")
            + points.shape[1] * np.arange(len(points))[:, None]
        )
        distances, points = distances.take(order), points.take(order)
        limits = _tie_limits(distances, size)
        starts_tie = np.ones(points.shape, dtype=bool)
        starts_tie[:, 1:] = distances[:, 1:] > limits[:, :-1]
        if len(self.distinct) == len(self.points) and starts_tie.all():
            return self.distinct.first_rows.take(points[:, :k]), limits[:, k - 1] < horizon
        ties = starts_tie.cumsum().reshape(points.shape)

        lines = np.arange(len(points))
        copies = np.minimum(self.distinct.copies.take(points), k)
        enough = copies.cumsum(axis=1) >= k
        used = ties <= ties[lines, enough.argmax(axis=1), None]
        sure = enough[:, -1] & (limits[lines, used.sum(axis=1) - 1] < horizon)
        used &= sure[:, None]

        # One sort of (tie, row) pairs, each packed into an integer, orders every list.
        counts = copies[used]
        pairs = self.distinct.rows_at(points[used], counts) + (ties[used] << 32).repeat(counts)
        pairs.sort()
        firsts = pairs.searchsorted(ties[sure, 0] << 32)
        neighbours = np.empty((len(points), k), dtype=np.intp)
        neighbours[sure] = pairs.take(firsts[:, None] + np.arange(k)) & ROW_BITS
        return neighbours, sure


def distances_to(coordinates: np.ndarray, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The distance from each query to its line of numbered points, columns of `coordinates`."""
    squares = np.zeros(points.shape)
    for values, at_queries in zip(coordinates, queries.T, strict=True):
        differences = values.take(points)
        differences -= at_queries[:, None]
        differences *= differences
        squares += differences
    return np.sqrt(squares, out=squares)


def _beyond_doubt(lists: Shortlists, queries: np.ndarray, k: int) -> np.ndarray:
    """Where the rough distances lie so far apart that the first k are in order, with no ties."""
    kth = np.sqrt(lists.squares[:, k - 1] + lists.error)
    limit = _tie_limits(kth, np.linalg.norm(queries, axis=1))
    margin = 2 * lists.error + limit**2 - kth**2
    return (limit < lists.horizon) & (np.diff(lists.squares[:, : k + 1]).min(axis=1) > margin)


def _tie_limits(distances: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The greatest distance that ties with each."""
    return distances * (1 + TIE) + TIE * size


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
    size = max(1, BLOCK >> max(int(k), 32).bit_length())  # a power of 2, to suit the spatial order
    return [np.arange(start, min(start + size, count)) for start in range(0, count, size)]


def _in_blocks(
    work: Callable[[np.ndarray], Parts], count: int, k: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Share out blocks of queries among the cores, and yield their results in order."""
    blocks = _blocks(count, k)
    if len(blocks) == 1:
        yield from work(blocks[0])
        return
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
        for parts in progress(pool.map(work, blocks), label="Neighbours", total=len(blocks)):
            yield from parts


def _assemble(parts: Iterator[tuple[np.ndarray, np.ndarray]], count: int) -> np.ndarray:
    rows, results = next(parts)
    whole = np.empty((count, *results.shape[1:]), dtype=results.dtype)
    whole[rows] = results
    for rows, results in parts:
        whole[rows] = results
    return whole
