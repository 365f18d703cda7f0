"""Factors of S + I, where S is the Schur complement of a mixed model's crossed terms.

Each takes A₂₂ and F, of which S = A₂₂ - F'F. It raises `LinAlgError` if rounding ruins it.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

_BLAS_SPEEDUP = 100  # of a multiplication in a dense product, over one in a sparse product
_CHUNK_CELLS = 2**21
_COMPLEX_STEP = 1e-30


class DenseFactor:
    """For groups that mix freely, as users and films do."""

    def __init__(self, a22: sparse.csr_array, f: sparse.csr_array) -> None:
        self._f, self._schur = f, a22.toarray()  # The identity is added only to its copy.
        self._schur -= _cross_product(f, f)
        m = self._schur.copy().T
        m[np.diag_indices_from(m)] += 1
        self._lower = linalg.cholesky(m, lower=True, overwrite_a=True, check_finite=False)
        self.log_det = 2 * np.log(self._lower.diagonal()).sum()

    def solve(self, b: np.ndarray) -> np.ndarray:
        """Return (S + I)⁻¹b."""
        return linalg.cho_solve((self._lower, True), b, check_finite=False)

    def own_trace(self, rows: slice, columns: slice) -> float:
        """Return the trace of this part of (S + I)⁻¹S."""
        return np.einsum("ij,ij", self._inverse[rows], self._schur[columns])

    def weighted_trace(self, weights: sparse.csr_array) -> float:
        """Return the trace of (S + I)⁻¹F'WF."""
        return np.vdot(self._inverse, _cross_product(self._f, weights @ self._f))

    @cached_property
    def _inverse(self) -> np.ndarray:
        inverse = linalg.lapack.dpotri(self._lower, lower=True)[0].T
        inverse += np.triu(inverse, 1).T
        return inverse


class SparseFactor:
    """For groups that meet only their neighbours, as schools do when pupils move between them."""

    def __init__(self, a22: sparse.csr_array, f: sparse.csr_array) -> None:
        self._f, self._schur = f, (a22 - f.T @ f).tocsr()
        self._identity = sparse.eye_array(a22.shape[0], format="csr")
        self._lu = _without_pivoting(self._schur + self._identity)
        if not ((pivots := self._lu.U.diagonal()) > 0).all():
            raise np.linalg.LinAlgError("The matrix is not positive definite.")
        self.log_det = np.log(pivots).sum()

    def solve(self, b: np.ndarray) -> np.ndarray:
        """Return (S + I)⁻¹b."""
        return self._lu.solve(b)

    def own_trace(self, rows: slice, columns: slice) -> float:
        """Return the trace of this part of (S + I)⁻¹S."""
        return self._trace(self._identity[rows].T @ self._schur[columns])

    def weighted_trace(self, weights: sparse.csr_array) -> float:
        """Return the trace of (S + I)⁻¹F'WF."""
        return self._trace(self._f.T @ (weights @ self._f))

    def _trace(self, d: sparse.sparray) -> float:
        """The trace of (S + I)⁻¹D is the slope of log |S + I + tD| at t = 0.

        An imaginary step in t finds that slope with no subtraction, and so to full precision.
        """
        stepped = self._schur + self._identity + 1j * _COMPLEX_STEP * d
        return np.angle(_without_pivoting(stepped).U.diagonal()).sum() / _COMPLEX_STEP


def _without_pivoting(m: sparse.sparray) -> Any:
    try:
        return splu(m.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    except RuntimeError as error:  # This is how SuperLU reports a singular matrix.
        raise np.linalg.LinAlgError(str(error)) from None


def _cross_product(one: sparse.csr_array, other: sparse.csr_array) -> np.ndarray:
    """Return `one`' `other`, dense. Rows with many entries go to BLAS, a chunk at a time."""
    width = one.shape[1]
    is_full = np.diff(one.indptr) > width / np.sqrt(_BLAS_SPEEDUP)
    product = (other[~is_full].T @ one[~is_full]).T.toarray(order="C")
    full, step = np.flatnonzero(is_full), max(_CHUNK_CELLS // width, 1)
    for start in range(0, len(full), step):
        rows = full[start : start + step]
        chunk = one[rows].toarray()
        product += chunk.T @ (chunk if other is one else other[rows].toarray())
    return product
