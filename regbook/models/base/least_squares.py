"""The R factor of a QR decomposition: R's rule for redundant columns, and one-pass fits."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from regbook.common.threads import one_blas_thread
from regbook.formula import Design
from regbook.formula.coding import Coding
from regbook.formula.limits import require_memory

COLLINEAR = 1e-7
_BLOCK_CELLS = 2**17


class Solution(NamedTuple):
    """Coefficients with NaN where redundant, (X'X)⁻¹ of the others, and the residual squares."""

    params: np.ndarray
    unscaled_cov: np.ndarray
    rss: float


class Working(NamedTuple):
    """The least-squares problem that `lm`, `glm` or `nls` solves at its optimum.

    `x` holds the slopes of the predictions, and the `residuals` are on the same scale. `r` is the
    QR factor of the weighted `x`, if the fit has it already.
    """

    x: np.ndarray
    residuals: np.ndarray
    weights: np.ndarray | None
    r: np.ndarray | None = None

    def weighted(self) -> tuple[np.ndarray, np.ndarray]:
        """Return `x` and the residuals, each row multiplied by the root of its weight."""
        if self.weights is None:
            return self.x, self.residuals
        root = np.sqrt(self.weights)
        return self.x * root[:, None], self.residuals * root


@one_blas_thread()
def qr_factor(*columns: np.ndarray) -> np.ndarray:
    """Return the square R of the QR decomposition of the columns set side by side.

    R has the same cross-products as the columns, so it stands in for them in any least squares.
    """
    width = sum(1 if part.ndim == 1 else part.shape[1] for part in columns)
    step = max(_BLOCK_CELLS // width, 8 * width)
    r = np.zeros((width, width), order="F")
    for start in range(0, len(columns[0]), step):
        block = np.vstack([part[start : start + step].T for part in columns]).T
        r = linalg.lapack.dtpqrt(0, min(width, 16), r, block, overwrite_a=1, overwrite_b=1)[0]
    return r


def independent(r: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Mark those of the first `count` columns that the ones before do not explain.

    Also return the QR factor without the others.
    """
    sizes = np.linalg.norm(r, axis=0)
    kept = np.ones(count, bool)
    place = 0
    for column in range(count):
        if abs(r[place, place]) > COLLINEAR * sizes[column]:
            place += 1
        else:
            kept[column] = False
            r = linalg.qr_delete(np.eye(len(r)), r, place, which="col", check_finite=False)[1][:-1]
    return kept, r


@one_blas_thread()
def solve(r: np.ndarray) -> Solution:
    """Regress the last column of a `qr_factor` on the others."""
    kept, r = independent(r, len(r) - 1)
    inverse = linalg.solve_triangular(r[:-1, :-1], np.eye(len(r) - 1))
    params = np.full(len(kept), np.nan)
    params[kept] = linalg.solve_triangular(r[:-1, :-1], r[:-1, -1])
    return Solution(params, inverse @ inverse.T, float(r[-1, -1] ** 2))


def require_enough_rows(coding: Coding, rows: int) -> None:
    """Refuse more coefficients than rows."""
    width = len(coding.columns)
    if width > rows:
        widest, columns = max(coding.term_columns.items(), key=lambda item: len(item[1]))
        culprit = f"{widest!r} alone takes {len(columns):,}. " if len(columns) > 1 else ""
        raise ValueError(
            f"The formula has {width:,} coefficients, and the data only {rows:,} complete rows. "
            f"{culprit}Use fewer predictors, or rb.ridge_trace() or rb.lasso_path()."
        )


def require_room(design: Design, copies: int = 1) -> None:
    """Refuse more coefficients than rows, or `copies` of a design matrix too large to hold."""
    rows, width = len(design), len(design.coding.columns)
    require_enough_rows(design.coding, rows)
    require_memory(
        8 * width * (copies * rows + 4 * width),
        f"A fit of {width:,} coefficients to {rows:,} rows",
        design.coding.cure,
    )


def split_by_cell(
    numbers: list[np.ndarray], cells: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return 1 and the means for each cell, and each row's departures, all times √weight."""
    sizes = np.bincount(cells, weights)
    means = np.ones((len(sizes), 1 + len(numbers)))
    departures = np.empty((len(cells), len(numbers)), order="F")
    for j, x in enumerate(numbers):
        # Measuring from the first value keeps the sums accurate where x is far from zero.
        shifted = np.subtract(x, x[0], out=departures[:, j])
        mean = np.bincount(cells, shifted if weights is None else shifted * weights) / sizes
        shifted -= mean[cells]
        means[:, 1 + j] = x[0] + mean
    if weights is not None:
        departures *= np.sqrt(weights)[:, None]
    return means * np.sqrt(sizes)[:, None], departures
