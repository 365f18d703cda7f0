"""Minimising the check loss Σ ρ(yᵢ - xᵢ'b) exactly, where ρ(r) is τr above 0 and (τ - 1)r below.

statsmodels' `QuantReg` comes close, and SciPy's linear programme finishes from there. `QuantReg`
alone stops short of the minimum and cannot tell whether it is unique. scikit-learn's
`QuantileRegressor` is exact, but gives the programme every row, which is slow on a long table.

Here only the rows near the fit enter one by one. Those above are summed into one row and those
below into another, which changes nothing so long as each stays on its side (Portnoy and Koenker).
"""

import numpy as np
from scipy import optimize
from statsmodels.regression.quantile_regression import QuantReg

from regbook.common.quiet import quietly
from regbook.models.base.basis import Basis

_FEW_ROWS = 400
_ROUGH_STEPS = 20
_TILT = 1e-5  # Enough to be felt by the solver, whose tolerance is 1e-7.


def check_loss(residuals: np.ndarray, tau: float) -> float:
    """The total loss of some residuals."""
    return float(residuals @ (tau - (residuals < 0)))


class QuantileSolver:
    """Solves for any τ."""

    def __init__(self, basis: Basis, y: np.ndarray) -> None:
        self.basis, self.x, self._y = basis, basis.x, y
        self._reach = np.maximum(np.linalg.norm(self.x, axis=1), 1e-8)

    def solve(self, tau: float, near: np.ndarray | None = None) -> tuple[np.ndarray, bool]:
        """The coefficients, and whether no others do as well. `near` is a guess at them.

        Of many minimisers, take the point midway between two extreme ones, as the median of an
        even number of values does.
        """
        b = self._rough(tau) if near is None else self.basis.r @ near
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
        return self.basis.restore(b), bool(unique)

    def _spread(self, b: np.ndarray) -> float:
        sizes = np.abs(self._y - self.x @ b)
        sizes = sizes[sizes > 1e-13 * np.abs(self._y)]
        return float(np.median(sizes)) if len(sizes) else 1.0

    @quietly()
    def _rough(self, tau: float) -> np.ndarray:
        """`QuantReg` has absolute tolerances, and one wild response can hold it back."""
        low, middle, high = np.quantile(self._y, [0.05, 0.5, 0.95])
        unit = high - low or 1.0
        tamed = self._y.clip(middle - 100 * unit, middle + 100 * unit) / unit
        return unit * QuantReg(tamed, self.x, hasconst=False).fit(tau, max_iter=_ROUGH_STEPS).params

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
