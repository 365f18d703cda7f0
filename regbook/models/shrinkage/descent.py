"""Penalised least squares at one λ after another, by scikit-learn's coordinate descent.

Descent crawls when predictors are nearly collinear. But once the slopes' signs are known, the
minimum solves a linear system, so from there on only the signs are searched for. A penalty so small
that rounding in the cross-products rivals it is left to least angle regression, which forms none.
"""

import numpy as np
from scipy import linalg
from sklearn.linear_model import enet_path

from regbook.formula.limits import require_memory
from regbook.models.shrinkage.lars import compact, exact_slopes

_SWEEPS_IF_TALL, _SWEEPS_IF_WIDE = 100, 2000  # Past these, solving is the quicker.
_ROUNDING = 1e-13
_NEGLIGIBLE = 1e-6  # the share of the penalty that rounding may reach


class PenalisedSquares:
    """The regression of `y` on `z`, with any `weights`."""

    def __init__(self, z: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.weights = np.ones(len(y)) if weights is None else weights
        self._column_means = self.weights @ z / self.weights.sum()
        self._z = z = np.subtract(z, self._column_means, order="F")
        z *= np.sqrt(self.weights)[:, None]
        self._largest_sum_of_squares = np.einsum("ij,ij->j", z, z).max()
        self._gram = z.T @ z if len(z) > z.shape[1] else None
        self._has_crawled = False
        self.set_response(y)

    def set_response(self, y: np.ndarray) -> None:
        """Take another response, which costs far less than other weights would."""
        self._level = self.weights @ y / self.weights.sum()
        self._y = (y - self._level) * np.sqrt(self.weights)
        self._pull = self._y @ self._z

    def improve(self, fit: np.ndarray, penalties: np.ndarray, l1_ratio: float) -> np.ndarray:
        """Return the intercept and slopes at each of some falling penalties, starting at `fit`."""
        slopes, done = np.tile(fit[1:], (len(penalties), 1)), 0
        if not self._has_crawled:
            most = _SWEEPS_IF_WIDE if self._gram is None else _SWEEPS_IF_TALL
            _, found, _, sweeps = enet_path(
                self._z,
                self._y,
                l1_ratio=l1_ratio,
                alphas=penalties,
                precompute=False if self._gram is None else self._gram,
                Xy=self._pull,
                coef_init=slopes[0],
                return_n_iter=True,
                check_input=False,
                tol=1e-12,
                max_iter=most,
            )
            slopes, done = found.T.copy(), [*sweeps, most].index(most)
            self._has_crawled = done < len(penalties)
        totals = penalties * len(self._z)
        for place in range(done, len(penalties)):
            l1, l2 = totals[place] * l1_ratio, totals[place] * (1 - l1_ratio)
            if not self._settle(slopes[place], l1, l2):
                if not l2:  # One path serves the rest.
                    slopes[place:] = exact_slopes(self._z, self._y, totals[place:])
                    break
                slopes[place] = self._with_ridge_as_rows(l1, l2)
            slopes[place + 1 : place + 2] = slopes[place]
        return np.column_stack([self._level - slopes @ self._column_means, slopes])

    def _settle(self, slopes: np.ndarray, l1: float, l2: float) -> bool:
        """Move `slopes` to the minimum of RSS/2 + l1 ‖b‖₁ + l2 ‖b‖²/2; say if they got there."""
        for _ in range(100 + len(slopes)):
            rounding = _ROUNDING * self._largest_sum_of_squares * (1 + abs(slopes).sum())
            if rounding > _NEGLIGIBLE * (l1 + l2):
                break
            fitted = self._z.T @ (self._z @ slopes) if self._gram is None else self._gram @ slopes
            pull = self._pull - fitted - l2 * slopes
            signs = np.where(slopes, np.sign(slopes), np.sign(pull) * (abs(pull) > l1))
            free = np.flatnonzero(signs)
            misses = (pull - l1 * signs)[free]
            if abs(misses).max(initial=0) <= rounding:
                return True
            while len(free):
                step = self._solve(free, l2, misses)
                # Stop where a slope first reaches zero, hold it there, and go on with the rest.
                crosses = ((slopes[free] + step) * signs[free] < 0) & (l1 > 0)
                shares = np.divide(-slopes[free], step, np.full(len(free), np.inf), where=crosses)
                share = min(shares.min(), 1)
                slopes[free] = np.where(shares > share, slopes[free] + share * step, 0)
                if not crosses.any():
                    break
                free, misses = free[shares > share], (1 - share) * misses[shares > share]
        return False

    def _with_ridge_as_rows(self, l1: float, l2: float) -> np.ndarray:
        width = len(self._column_means)
        _require_room(width, 48)
        z, y = compact(self._z, self._y)
        z, y = np.vstack([z, np.sqrt(l2) * np.eye(width)]), np.r_[y, np.zeros(width)]
        return exact_slopes(z, y, np.array([l1]))[0]

    def _solve(self, free: np.ndarray, l2: float, misses: np.ndarray) -> np.ndarray:
        _require_room(len(free), 24)
        if self._gram is None:
            curvature = (columns := self._z[:, free]).T @ columns
        else:
            curvature = self._gram.take(free, 0).take(free, 1)
        # A trace more keeps it invertible, as when two dummies coincide.
        curvature.flat[:: len(free) + 1] += l2 + 10 * _ROUNDING * self._largest_sum_of_squares
        return linalg.lapack.dposv(curvature.T, misses, overwrite_a=True)[1]


def _require_room(width: int, bytes_each: int) -> None:
    what = f"An elastic net of {width:,} nearly collinear predictors"
    require_memory(bytes_each * width**2, what, "Give larger lambdas, or use fewer predictors.")
