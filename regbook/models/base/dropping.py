"""The residual sum of squares of a least-squares fit with columns dropped or added, unrefitted."""

import numpy as np
from scipy import linalg

from regbook.models.base.least_squares import COLLINEAR, independent, qr_factor


class Dropping:
    """The fit of `y` to `x`, which has `size` coefficients, for the columns `kept`, and `rss`."""

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        r = qr_factor(x, y)
        self.kept = kept = independent(r, x.shape[1])[0]
        if not kept.all():
            r = qr_factor(x[:, kept], x[:, ~kept], y)
        self.size = size = int(kept.sum())
        self.rss = float(r[size:, -1] @ r[size:, -1])
        self._spare, self._y = r[:size, size:-1], r[:size, -1]
        self._lengths = np.linalg.norm(self._spare, axis=0)
        # Each of its rows is at right angles to all the kept columns but one.
        self._inverse = linalg.solve_triangular(r[:size, :size], np.eye(size), check_finite=False)

    def without(self, gone: np.ndarray) -> tuple[int, float]:
        """Return the size and the RSS without the marked columns. A redundant one may step in."""
        rows, stay = self._inverse[gone[self.kept]], ~gone[~self.kept]
        lost = rows / np.linalg.norm(rows) if len(rows) == 1 else np.linalg.qr(rows.T)[0].T
        regained, rise = added(lost @ self._spare[:, stay], lost @ self._y, self._lengths[stay])
        return self.size - len(rows) + regained, self.rss + rise


def added(x: np.ndarray, y: np.ndarray, lengths: np.ndarray) -> tuple[int, float]:
    """Regress residuals on residual columns, whose first `lengths` tell which are redundant.

    Return the number of coefficients and the RSS.
    """
    size = 0
    while x.size and (useful := np.linalg.norm(x, axis=0) > COLLINEAR * lengths).any():
        x, lengths = x[:, useful], lengths[useful]
        unit, size = x[:, 0] / np.linalg.norm(x[:, 0]), size + 1
        x, lengths = x[:, 1:], lengths[1:]
        x, y = x - np.outer(unit, unit @ x), y - unit * (unit @ y)
    return size, float(y @ y)
