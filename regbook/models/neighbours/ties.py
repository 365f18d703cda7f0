"""The rule for equally distant neighbours.

Rows are ordered by distance from the query, and tied rows by their position in the data, earlier
first. A distance ties with the next smaller one if they differ by no more than rounding can
explain: `TIE` times (the distance + the query's own distance from the origin).

So the neighbours do not depend on units, column order, threads or how they were found, and the
k nearest are always the first k of any longer list.
"""

import numpy as np

from regbook.models.neighbours.shortlists import Shortlists, spatial_order

TIE = 1e-13
ROW_BITS = 2**32 - 1  # To sort (group, row) pairs quickly, each is packed into one integer.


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
        self.has_copies = len(starts) < len(self.rows)
        self.first_rows = self.rows.take(self.starts)

    def __len__(self) -> int:
        return len(self.points)

    def rows_at(self, points: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """The earliest `counts` rows at each of the numbered points, end to end."""
        places = np.repeat(self.starts.take(points) - (counts.cumsum() - counts), counts)
        places += np.arange(len(places))
        return self.rows.take(places)

    def first_k(
        self,
        k: int,
        queries: np.ndarray,
        points: np.ndarray,
        distances: np.ndarray,
        horizon: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """From each query's near points, nearest first, its k rows and whether they are sure.

        They are sure if they, and all that tie with them, lie within the query's horizon.
        """
        limits = _tie_limits(distances, np.linalg.norm(queries, axis=1, keepdims=True))
        farther = np.ones(points.shape, dtype=bool)
        farther[:, 1:] = distances[:, 1:] > limits[:, :-1]
        if not self.has_copies and farther.all():
            return self.first_rows.take(points[:, :k]), limits[:, k - 1] < horizon

        ties = farther.cumsum().reshape(points.shape)  # a number that tied points share
        lines = np.arange(len(points))
        copies = np.minimum(self.copies.take(points), k)
        enough = copies.cumsum(axis=1) >= k
        used = ties <= ties[lines, enough.argmax(axis=1), None]
        sure = enough[:, -1] & (limits[lines, used.sum(axis=1) - 1] < horizon)
        used &= sure[:, None]

        counts = copies[used]
        pairs = (ties[used] << 32).repeat(counts) + self.rows_at(points[used], counts)
        pairs.sort()
        firsts = pairs.searchsorted(ties[sure, 0] << 32)
        rows = np.empty((len(points), k), dtype=np.intp)
        rows[sure] = pairs.take(firsts[:, None] + np.arange(k)) & ROW_BITS
        return rows, sure


def beyond_doubt(lists: Shortlists, queries: np.ndarray, k: int) -> np.ndarray:
    """Where the rough distances lie so far apart that the first k are in order, with no ties."""
    kth = np.sqrt(lists.squares[:, k - 1] * lists.unit + lists.error)
    limit = _tie_limits(kth, np.linalg.norm(queries, axis=1))
    least_gap = np.diff(lists.squares[:, : k + 1]).min(axis=1) * lists.unit
    return (limit < lists.horizon) & (least_gap > 2 * lists.error + limit**2 - kth**2)


def _tie_limits(distances: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The greatest distance that ties with each, for queries of the given size."""
    return distances * (1 + TIE) + TIE * size
