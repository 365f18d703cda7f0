"""Which distances tie, and which rows are copies of one another.

A distance ties with the next smaller one if they differ by no more than rounding can explain:
`TIE` times (the distance + the query's own distance from the origin). So the neighbours do not
depend on units, column order, threads or how they were found.
"""

from functools import cached_property
from typing import Any

import numpy as np

from regbook.models.neighbours.fast.candidate_lists import CandidateLists, spatial_order

TIE = 1e-13


class DistinctPoints:
    """The distinct rows of an array, arranged so that consecutive ones lie close together.

    A point's `copies` rows stand together in `rows`, from its position in `starts`.
    """

    def __init__(self, points: np.ndarray) -> None:
        # Sorting by an irrational mix of the columns brings copies together. A copy that is
        # missed costs a little time and no accuracy, as it ties with its original.
        mix = np.einsum("ij,j->i", points, np.sin(np.arange(1, points.shape[1] + 1)))
        self.has_copies = not np.diff(np.sort(mix)).all()
        if not self.has_copies:
            self.rows, self.starts = spatial_order(points), np.arange(len(points))
            self.points, self.copies = points.take(self.rows, axis=0), np.ones_like(self.rows)
            return
        rows = mix.argsort()
        points = points.take(rows, axis=0)
        starts = np.flatnonzero(np.r_[True, (points[1:] != points[:-1]).any(axis=1)])
        copies = np.diff(starts, append=len(points))
        points = points.take(starts, axis=0)
        order = spatial_order(points)
        self.points, self.copies = points.take(order, axis=0), copies.take(order)
        self.starts = self.copies.cumsum() - self.copies
        self.rows = rows.take(starts.take(order).repeat(self.copies) + ranks_within(self.copies))

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def of_rows(self) -> np.ndarray:
        """The number of each row's point."""
        numbers = np.empty(len(self.rows), np.intp)
        numbers[self.rows] = np.arange(len(self)).repeat(self.copies)
        return numbers

    def rows_at(self, points: np.ndarray) -> np.ndarray:
        """The rows at each of the numbered points, end to end."""
        if not self.has_copies:
            return self.rows.take(points)
        copies = self.copies.take(points)
        return self.rows.take(self.starts.take(points).repeat(copies) + ranks_within(copies))

    def are_untied(
        self,
        k: int,
        queries: np.ndarray,
        points: np.ndarray,
        distances: np.ndarray,
        complete_within: Any,
    ) -> np.ndarray:
        """Mark the queries whose first k points have no copies, and tie with no other."""
        by_rank = np.ascontiguousarray(distances[:, : k + 1].T)  # Long rows are quicker.
        limits = _tie_limits(by_rank[:-1], np.sqrt(np.einsum("ij,ij->i", queries, queries)))
        untied = (by_rank[1:] > limits).all(axis=0) & (limits[-1] < complete_within)
        if self.has_copies:
            untied &= self.copies.take(points[:, :k].T).max(axis=0) == 1
        return untied

    def settle(
        self,
        k: int,
        queries: np.ndarray,
        points: np.ndarray,
        distances: np.ndarray,
        complete_within: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Given each query's near points in order, mark those `farther` than the one before.

        Also count the points that its k nearest rows, and all that tie with them, take up. The
        count is 0 unless they lie within the radius in which its list is complete.
        """
        limits = _tie_limits(distances, np.linalg.norm(queries, axis=1, keepdims=True))
        farther = np.ones(points.shape, dtype=bool)
        farther[:, 1:] = distances[:, 1:] > limits[:, :-1]
        if not self.has_copies and farther.all():
            return farther, k * (limits[:, k - 1] < complete_within)
        copies = self.copies.take(points)
        up_to = copies.cumsum(axis=1)
        beyond = farther & (up_to - copies >= k)
        used = np.where(beyond.any(axis=1), beyond.argmax(axis=1), points.shape[1])
        sure = (up_to[:, -1] >= k) & (limits[np.arange(len(points)), used - 1] < complete_within)
        return farther, used * sure


def ranks_within(counts: np.ndarray) -> np.ndarray:
    """0, 1, ... up to each count in turn, end to end."""
    return np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)


def beyond_doubt(lists: CandidateLists, queries: np.ndarray, k: int, in_order: bool) -> np.ndarray:
    """Mark the queries whose approximate distances prove which point is first, and which k are.

    With `in_order`, they must prove the whole order of those k.
    """
    squares = lists.squares
    kth = np.sqrt(squares[:, k - 1] * lists.unit + lists.error)
    limit = _tie_limits(kth, np.linalg.norm(queries, axis=1))
    if in_order:
        gap = np.diff(squares[:, : k + 1]).min(axis=1)
    else:
        gap = np.minimum(squares[:, 1] - squares[:, 0], squares[:, k] - squares[:, k - 1])
    return (limit < lists.complete_within) & (
        gap * lists.unit > 2 * lists.error + limit**2 - kth**2
    )


def _tie_limits(distances: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The greatest distance that ties with each, for queries of the given size."""
    return distances * (1 + TIE) + TIE * size
