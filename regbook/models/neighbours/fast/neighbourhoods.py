"""The rule for equally distant neighbours: rows tied for the last places share them equally.

So no result depends on the order of the rows. The work is done on distinct points, each with the
sum of its rows' values, so a tie among a million copies costs no more than a tie between two.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from regbook.models.neighbours.fast.ties import DistinctPoints, ranks_within


class Values:
    """A number, or a vector, at each row; and their sum at each distinct point."""

    def __init__(self, distinct: DistinctPoints, at_rows: Any) -> None:
        self.at_rows, count = at_rows, len(distinct.rows)
        ends = np.append(distinct.starts, count)
        self.at_points = sparse.csr_array((np.ones(count), distinct.rows, ends)) @ at_rows


class Ranking:
    """The rows in some order, such as by response. `rank` is each row's position in it."""

    def __init__(self, distinct: DistinctPoints, order: np.ndarray) -> None:
        self.rank, self.rank_at_point = np.empty_like(order), np.empty_like(order)
        self.rank[order] = np.arange(len(order))
        self.by_point = order[distinct.of_rows[order].argsort(kind="stable")]
        self.rank_at_point[self.by_point] = ranks_within(distinct.copies)


class _Ties(NamedTuple):
    """Groups of tied points: each entry's `group`, and a group's rows and the rows `before` it."""

    group: np.ndarray
    starts: np.ndarray
    size: np.ndarray
    before: np.ndarray


@dataclass(frozen=True)
class Neighbourhoods:
    """The near `points` of some `queries`, with a row for each query, nearest first.

    `farther` marks the points that do not tie with the one before. It is None where no two tie and
    none has copies. If the queries are the data's `own` points, results are for `rows` of the data,
    and `query_of_row` gives each one's query. A row is then either left out, or with `itself`
    counted in full.
    """

    distinct: DistinctPoints
    queries: np.ndarray
    points: np.ndarray
    farther: np.ndarray | None
    own: Any = None
    rows: Any = None
    query_of_row: Any = field(default_factory=lambda: slice(None))

    def weights(self, k: int, itself: bool) -> tuple[np.ndarray, Any]:
        """Return the weight of one row at each point, and what a row adds to its own weight."""
        if self.farther is None:
            weights = np.zeros(self.points.shape)
            weights[:, self._untied_columns(k, itself)] = 1
            return weights, np.zeros(len(weights))
        ties = self._ties
        weights = ((k - itself - ties.before) / np.maximum(ties.size, 1)).clip(0, 1)[ties.group]
        if self.own is None:
            return weights, None
        weights[self._others == 0] = 0
        return weights, itself - np.sum(weights, axis=1, where=self._is_own)

    def total(self, values: Values, k: int, itself: bool) -> np.ndarray:
        """Add up the values of the k neighbours."""
        if self.farther is None and values.at_points.ndim == 1:
            points = self.points[:, self._untied_columns(k, itself)]
            return np.einsum("ij->i", values.at_points.take(points))[self.query_of_row]
        return self.weighted(values, *self.weights(k, itself))

    def weighted(self, values: Values, weights: np.ndarray, extra: Any) -> np.ndarray:
        """Add up the values under the given weights, which are laid out as those of `weights`."""
        ends = np.arange(0, self.points.size + 1, self.points.shape[1])
        shape = len(self.points), len(self.distinct)
        matrix = sparse.csr_array((weights.ravel(), self.points.ravel(), ends), shape)
        totals = _dense(matrix @ values.at_points)[self.query_of_row]
        if self.own is None or self.farther is None:
            return totals
        return totals + (extra[self.query_of_row] * _dense(values.at_rows[self.rows]).T).T

    def running(self, values: Values, k: int, itself: bool) -> np.ndarray:
        """The totals of the first 1, 2, ... k neighbours, along the second axis."""
        at = _dense(values.at_points[self.points.ravel()])
        own = None if self.own is None else _dense(values.at_rows[self.rows])
        return self.running_sums(at.reshape(*self.points.shape, *at.shape[1:]), own, k, itself)

    def running_sums(self, at: np.ndarray, own: Any, k: int, itself: bool) -> np.ndarray:
        """As `running`, given the sums `at` each entry of `points` and each row's `own` value."""
        if self.farther is None:
            return at[:, self._untied_columns(k, itself)].cumsum(axis=1)[self.query_of_row]
        ties, others, rest = self._ties, k - itself, at.shape[2:]
        sums = np.add.reduceat(at.reshape(-1, *rest), ties.starts)
        means = (sums.T / np.maximum(ties.size, 1)).T
        totals = means[self._groups_by_rank(others)].cumsum(axis=1)[self.query_of_row]
        if self.own is None:
            return totals
        # The sum of the first group includes the row's own value, which is taken out again.
        first = ties.size[ties.group[:, :1]][self.query_of_row]
        part = np.minimum(np.arange(1, others + 1), first) / np.maximum(first, 1)
        totals -= part.reshape(*part.shape, *[1] * len(rest)) * own[:, None]
        return np.concatenate([own[:, None], totals + own[:, None]], axis=1) if itself else totals

    def by_rank(self, at: np.ndarray, k: int) -> np.ndarray:
        """Spread what tied points have in common, such as distance, over the k other rows."""
        if self.farther is None:
            return at[:, self._untied_columns(k, False)][self.query_of_row]
        return at.ravel()[self._ties.starts][self._groups_by_rank(k)][self.query_of_row]

    def picks(self, ranking: Ranking, k: int, itself: bool) -> tuple[np.ndarray, np.ndarray]:
        """Choose k rows, nearest first. Of too many tied rows, take some evenly spaced in rank.

        A choice can fall between two rows, so the lower and the higher are both returned.
        """
        if self.farther is None:
            points = self.points[:, self._untied_columns(k, itself)][self.query_of_row]
            return (rows := self.distinct.rows.take(self.distinct.starts.take(points))), rows
        low, high = self._spaced(ranking, k - itself)
        if itself:
            return np.column_stack([self.rows, low]), np.column_stack([self.rows, high])
        return low, high

    def _spaced(self, ranking: Ranking, k: int) -> tuple[np.ndarray, np.ndarray]:
        ties, group = self._ties, self._ties.group[self.query_of_row]
        counts = np.where(ties.before[group] < k, self._others[self.query_of_row], 0)
        # No more than k of a point's rows are looked at, each standing for its share of them.
        taken = np.minimum(counts, k).ravel()
        entry = np.arange(taken.size).repeat(taken)
        query, share = entry // counts.shape[1], counts.ravel()[entry] / taken[entry]
        position = ((ranks_within(taken) + 0.5) * share + 1e-9).astype(np.intp)
        if self.own is not None:
            is_own = self._is_own[self.query_of_row].ravel()[entry]
            position += is_own & (position >= ranking.rank_at_point[self.rows][query])
        point = self.points[self.query_of_row].ravel()[entry]
        rows = ranking.by_point[self.distinct.starts[point] + position]
        tie = query * counts.shape[1] + (group - group[:, :1]).ravel()[entry]
        order = np.argsort(tie * len(ranking.rank) + ranking.rank[rows])
        rows, reached = rows[order], share[order].cumsum()

        group = self._groups_by_rank(k)[self.query_of_row]
        before, size, used = ties.before[group], ties.size[group], counts.sum(axis=1)
        within = (np.arange(k) - before + 0.5) * size / np.minimum(size, k - before)
        middle = (used.cumsum() - used)[:, None] + before + within
        return rows[reached.searchsorted(middle - 1e-5)], rows[reached.searchsorted(middle + 1e-5)]

    def _untied_columns(self, k: int, itself: bool) -> slice:
        start = int(self.own is not None and not itself)
        return slice(start, start + k)

    @cached_property
    def _is_own(self) -> np.ndarray:
        return self.points == self.own[:, None]

    @cached_property
    def _others(self) -> np.ndarray:
        """The number of rows at each point, less the query's own."""
        copies = self.distinct.copies.take(self.points)
        return copies if self.own is None else copies - self._is_own

    @cached_property
    def _ties(self) -> _Ties:
        assert self.farther is not None
        starts, others = np.flatnonzero(self.farther), self._others
        group = self.farther.cumsum().reshape(self.points.shape) - 1
        before = (others.cumsum(axis=1) - others).take(starts)
        return _Ties(group, starts, np.add.reduceat(others.ravel(), starts), before)

    def _groups_by_rank(self, k: int) -> np.ndarray:
        """The group that fills each of the first k ranks."""
        ties = self._ties
        filled = np.minimum(np.maximum(k - ties.before, 0), ties.size)
        return np.arange(len(filled)).repeat(filled).reshape(len(self.points), k)


def _dense(array: Any) -> np.ndarray:
    return array.toarray() if sparse.issparse(array) else array
