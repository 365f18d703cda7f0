"""The knots of the LASSO's path, by least angle regression (Efron and others, 2004).

scikit-learn's `lars_path` leaves the path when two predictors tie, as dummies often do, and its
stopping rules depend on the units of the data.
"""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from regbook.models.base.least_squares import COLLINEAR, qr_factor

_ROUNDING = 1e-11


class _Active:
    """The predictors now in the model, the signs of their slopes, and their QR decomposition."""

    def __init__(self, x: np.ndarray) -> None:
        self.x, self.members, self.signs = x, np.empty(0, int), np.empty(0)
        self._q = np.empty((len(x), min(x.shape)), order="F")
        self._r = np.empty((0, 0), order="F")

    def add(self, column: int, sign: float) -> bool:
        """Add a column, unless it follows from those already in."""
        q, size = self._q[:, : len(self.members)], len(self.members)
        rest, along = self.x[:, column], np.zeros(size)
        for _ in range(2):  # The second pass removes what rounding left in the first.
            part = q.T @ rest
            rest, along = rest - q @ part, along + part
        length = np.linalg.norm(rest)
        if length <= COLLINEAR * np.linalg.norm(self.x[:, column]):
            return False
        r = np.zeros((size + 1, size + 1), order="F")
        r[:size, :size], r[:size, size], r[size, size] = self._r, along, length
        self._q[:, size], self._r = rest / length, r
        self.members, self.signs = np.append(self.members, column), np.append(self.signs, sign)
        return True

    def drop(self, place: int) -> None:
        """Remove the member at `place`."""
        size = len(self.members) - 1
        q, r = linalg.qr_delete(self._q[:, : size + 1], self._r, place, 1, "col", False, False)
        self._q[:, :size], self._r = q[:, :size], np.asfortranarray(r[:size])
        self.members, self.signs = np.delete(self.members, place), np.delete(self.signs, place)

    def direction(self) -> tuple[np.ndarray, np.ndarray]:
        """Return how the members' slopes and the fitted values grow as λ falls by 1."""
        half = linalg.blas.dtrsv(self._r, self.signs, trans=1)
        return linalg.blas.dtrsv(self._r, half), self._q[:, : len(half)] @ half


def knots(x: np.ndarray, y: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """Yield λ and the b that minimises ½‖y - xb‖² + λ‖b‖₁, wherever the path bends, down to λ = 0.

    Each predictor in the model has |x'(y - xb)| = λ. Another enters when its own value reaches λ,
    and one leaves when its slope reaches zero.
    """
    pull, slopes, active = x.T @ y, np.zeros(x.shape[1]), _Active(x)
    if (abs(pull) <= _ROUNDING * np.linalg.norm(x, axis=0) * np.linalg.norm(y)).all():
        yield 0.0, slopes
        return
    first = int(abs(pull).argmax())
    penalty, barred = float(abs(pull[first])), np.zeros(len(slopes), bool)
    active.add(first, np.sign(pull[first]))
    yield (last := penalty), slopes.copy()
    while penalty:
        growth, fitted = active.direction()
        easing = x.T @ fitted
        entry = np.minimum(_time(penalty - pull, 1 - easing), _time(penalty + pull, 1 + easing))
        entry[active.members] = entry[barred] = np.inf
        leaving = _time(active.signs * slopes[active.members], -active.signs * growth, 0)
        fall = min(entry.min(), leaving.min())
        fall = penalty if fall > penalty * (1 - _ROUNDING) else fall
        slopes[active.members] += fall * growth
        pull, penalty = pull - fall * easing, penalty - fall
        if fall == leaving.min():
            slopes[active.members[leaving.argmin()]], barred[:] = 0, False
            active.drop(int(leaving.argmin()))
        elif penalty and not active.add(column := int(entry.argmin()), np.sign(pull[column])):
            barred[column] = True
            continue
        if last - penalty > _ROUNDING * penalty:  # Predictors that tie share a knot.
            yield (last := penalty), slopes.copy()


def _time(gap: np.ndarray, speed: np.ndarray, slowest: float = _ROUNDING) -> np.ndarray:
    """Return how far λ must fall to close each gap; infinity for one that is not closing."""
    return np.divide(np.maximum(gap, 0), speed, np.full(len(gap), np.inf), where=speed > slowest)


def exact_slopes(x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Return a row of slopes for each λ, following the path only as far as the least."""
    found = []
    for knot in knots(*compact(x, y)):
        found.append(knot)
        if knot[0] <= penalties.min():
            break
    bends, slopes = map(np.array, zip(*found, strict=True))
    return between(bends, slopes, penalties)


def compact(z: np.ndarray, d: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Replace many rows by p + 1 that have the same cross-products."""
    if len(z) <= z.shape[1] + 1:
        return z, d
    r = qr_factor(z, d)
    return r[:, :-1], r[:, -1]


def between(bends: np.ndarray, slopes: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Interpolate the slopes between the knots, whose λ are `bends`, in falling order."""
    place = np.interp(-penalties, -bends, np.arange(len(bends)))
    before, after = slopes[np.floor(place).astype(int)], slopes[np.ceil(place).astype(int)]
    return before + (place % 1)[:, None] * (after - before)
