"""Minimising the check loss Σ ρ(yᵢ - xᵢ'b) exactly, where ρ(r) is τr above 0 and (τ - 1)r below.

This is a linear programme, solved here in its dual form by HiGHS. Only the rows near the fit enter
it one by one. Those above are summed into one row and those below into another, which changes
nothing so long as each stays on its side (the idea is Portnoy and Koenker's).
"""

import numpy as np
from scipy import linalg, optimize

from regbook.models.base.least_squares import triangle
from regbook.threads import one_blas_thread

_FEW_ROWS = 400
_TILT = 1e-5  # Enough to be felt by the solver, whose tolerance is 1e-7.


def check_loss(residuals: np.ndarray, tau: float) -> float:
    """The total loss of some residuals."""
    return float(residuals @ (tau - (residuals < 0)))


class QuantileSolver:
    """Solves for any τ. `x` has independent columns, which it makes uncorrelated and of size 1."""

    @one_blas_thread()
    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        r = triangle(x)
        self._r = r * np.sign(np.diag(r))[:, None] / np.sqrt(len(x))
        self.x, self._y = linalg.solve_triangular(self._r, x.T, trans="T").T, y
        self._reach = np.maximum(np.linalg.norm(self.x, axis=1), 1e-8)

    def solve(self, tau: float, near: np.ndarray | None = None) -> tuple[np.ndarray, bool]:
        """The coefficients, and whether no others do as well. `near` is a guess at them.

        Of many minimisers, take the point midway between two extreme ones, as the median of an
        even number of values does.
        """
        b = self._rough(tau) if near is None else self._r @ near
        for _ in range(3):  # Again, if the guess was so poor as to spoil the precision.
            before = self._spread(b)
            b, unique = self._exact(tau, b)
            if self._spread(b) > before / 1000:
                break
        if not unique:
            tilt = _TILT * np.cos(np.arange(len(b)))
            one, other = (self._exact(tau, b, sign * tilt)[0] for sign in (1, -1))
            unique = np.abs(one - other).max() <= 1e-7 * self._spread(b)
            b = (one + other) / 2
        return self.to_coefficients(b), bool(unique)

    def to_coefficients(self, values: np.ndarray) -> np.ndarray:
        """Take a vector, or each column of a matrix, back to the original columns' units."""
        return linalg.solve_triangular(self._r, values)

    def _spread(self, b: np.ndarray) -> float:
        sizes = np.abs(self._y - self.x @ b)
        sizes = sizes[sizes > 1e-13 * np.abs(self._y)]
        return float(np.median(sizes)) if len(sizes) else 1.0

    def _rough(self, tau: float) -> np.ndarray:
        """Least squares on tamed responses, corrected by the quantile fit to a sample of rows."""
        count, width = self.x.shape
        tamed = self._y.clip(*np.quantile(self._y, [0.1, 0.9]))
        b, step = self.x.T @ tamed / count, count // self.band()
        if step < 2:
            return b
        spread = self._spread(b)
        rest = (self._y - self.x @ b)[::step] / spread
        return b + spread * _programme(self.x[::step], rest, tau, np.zeros(width))[0]

    def band(self) -> int:
        """How many of the rows nearest a guess first enter the programme one by one."""
        count, width = self.x.shape
        return max(int((count * width) ** (2 / 3)), _FEW_ROWS)

    def _exact(
        self, tau: float, guess: np.ndarray, tilt: np.ndarray | None = None
    ) -> tuple[np.ndarray, bool]:
        spread, size = self._spread(guess), self.band()
        rest = (self._y - self.x @ guess) / spread
        distance = np.abs(rest) / self._reach
        single = np.zeros(len(rest), bool)
        while True:
            single |= distance <= np.quantile(distance, min(size / len(rest), 1))
            sides = np.array([~single & (rest > 0), ~single & (rest <= 0)], float)
            x, y = np.vstack([self.x[single], sides @ self.x]), np.r_[rest[single], sides @ rest]
            step, unique = _programme(x, y, tau, 0 * guess if tilt is None else tilt)
            crossed = ~single & (np.sign(rest) * (rest - self.x @ step) < 1e-9)
            if not crossed.any():
                return guess + spread * step, unique
            if crossed.sum() < size / 4:
                single |= crossed
            else:
                size *= 2


def _programme(
    x: np.ndarray, y: np.ndarray, tau: float, tilt: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Maximise y'a subject to X'a = tilt and τ - 1 ≤ a ≤ τ. The multipliers are the coefficients.

    They are certainly unique if as many of the a lie strictly inside their bounds.
    """
    bounds, options = (tau - 1, tau), {"presolve": False}
    result = optimize.linprog(
        -y, A_eq=x.T, b_eq=tilt, bounds=bounds, method="highs-ds", options=options
    )
    if not result.success:
        raise ValueError(
            "The quantile fit could not be found. Look for wild values in the data, or choose a "
            f"tau further from 0 and 1. The solver said: {result.message}"
        )
    inside = (result.x > tau - 1 + 1e-7) & (result.x < tau - 1e-7) & x.any(axis=1)
    return -result.eqlin.marginals, bool(inside.sum() >= x.shape[1])
