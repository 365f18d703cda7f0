"""Each query's nearest points, from a library: their exact distances in order, and their numbers.

With each list comes a radius. Every point nearer than that is on the list.
"""

import numpy as np
from scipy.spatial import KDTree

Lists = tuple[np.ndarray, np.ndarray, np.ndarray]  # distances, points, complete_within


class ByTree:
    """SciPy's k-d tree."""

    def __init__(self, points: np.ndarray) -> None:
        self._tree = KDTree(points, 32, compact_nodes=False, balanced_tree=False)

    def nearest(self, queries: np.ndarray, length: int) -> Lists:
        """Return lists of this length."""
        distances, points = self._tree.query(queries, range(1, length + 1))
        return distances, points, distances[:, -1]


class ByProducts:
    """scikit-learn's matrix products, for so many predictors that a tree would visit every point.

    They lose digits, so the distances to the points that they choose are worked out again.
    """

    def __init__(self, points: np.ndarray) -> None:
        from sklearn.neighbors import NearestNeighbors

        self._points, self._centre = points, points.mean(axis=0)
        self._brute = NearestNeighbors(algorithm="brute").fit(points - self._centre)

    def nearest(self, queries: np.ndarray, length: int) -> Lists:
        """Return lists of this length."""
        rough, points = self._brute.kneighbors(centred := queries - self._centre, length)
        gaps = (self._points.take(column, axis=0) - queries for column in points.T)
        distances = np.sqrt([np.vecdot(gap, gap) for gap in gaps]).T
        last, size = rough[:, -1], np.sqrt(np.vecdot(centred, centred))
        error = (queries.shape[1] + 10) * 2.0**-51 * (2 * size + last) ** 2
        complete_within = np.sqrt(np.maximum(last**2 - error, 0))
        return *by_distance(distances, points), complete_within


def by_distance(distances: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort each row of both arrays by the distances."""
    order = distances.argsort(axis=1, kind="stable")
    order += points.shape[1] * np.arange(len(points))[:, None]
    return distances.take(order), points.take(order)
