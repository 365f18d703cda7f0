"""The Cholesky factor of M = A + I, where A = Λ'Z'ZΛ has a row for each random effect.

    M = [M₁₁ M₁₂]  =  LL',   L = [L₁   0]
        [M₂₁ M₂₂]                [F'  L₂]

M₁₁ holds the staged terms of the `Plan`. There even L₁⁻¹ is sparse, so it is what is stored.
Then F = L₁⁻¹M₁₂, and L₂ is the factor of the Schur complement M₂₂ - F'F.
"""

from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from regbook.models.regression.random_effects.crossed import DenseFactor, SparseFactor
from regbook.models.regression.random_effects.elimination import Plan


class Cholesky:
    """The factor of `a` + I, and its `log_det`. Raises `LinAlgError` if rounding ruins it."""

    def __init__(self, a: sparse.csr_array, plan: Plan) -> None:
        self._plan, self.log_det = plan, 0.0
        self._inverse = sparse.csr_array((0, 0))
        for stage in plan.stages:
            self._eliminate(a, stage)
        self._split = split = self._inverse.shape[0]
        self._has_crossed = split < a.shape[0]
        self._a11 = a[:split, :split] if self._has_crossed else a
        if self._has_crossed:
            self._f = self._inverse @ a[:split, split:]
            factor = SparseFactor if plan.is_banded else DenseFactor
            self._crossed = factor(a[split:, split:], self._f)
            self.log_det += self._crossed.log_det

    def solve(self, b: np.ndarray) -> np.ndarray:
        """Return M⁻¹b."""
        forward = self._inverse @ b[: self._split]
        if not self._has_crossed:
            return self._inverse.T @ forward
        rest = self._crossed.solve(b[self._split :] - self._f.T @ forward)
        return np.vstack([self._inverse.T @ (forward - self._f @ rest), rest])

    def block_traces(self) -> list[np.ndarray]:
        """For each term, sum its groups' diagonal blocks of M⁻¹A.

        That is I - M⁻¹, but the subtraction would lose every digit near a variance of 0.
        """
        left, right = self._inverse.tocsc(), (self._inverse @ self._a11).tocsc()

        def trace(i: slice, j: slice) -> float:
            if i.start >= self._split:
                i, j = (slice(s.start - self._split, s.stop - self._split, s.step) for s in (i, j))
                return self._crossed.own_trace(i, j)
            total = left[:, i].multiply(right[:, j]).sum()
            if self._has_crossed:
                total -= self._crossed.weighted_trace(_folded(left[:, i] @ left[:, j].T))
            return total

        traces = []
        for places in self._plan.places:
            width = places.shape[1]
            effects = [slice(first, places[-1, -1] + 1, width) for first in places[0]]
            traces.append(sums := np.empty((width, width)))
            for i, j in combinations_with_replacement(range(width), 2):
                sums[i, j] = sums[j, i] = trace(effects[i], effects[j])
        return traces

    def _eliminate(self, a: sparse.csr_array, stage: list[np.ndarray]) -> None:
        """Extend L₁⁻¹ by one term, whose Schur complement is block diagonal."""
        start = self._inverse.shape[0]
        own = slice(start, start + sum(members.size for members in stage))
        if start == 0:
            self._inverse, self.log_det = _inverse_factor(a[own, own], stage)
            return
        f = self._inverse @ a[:start, own]
        inverse, log_det = _inverse_factor(a[own, own] - f.T @ f, stage)
        below = -inverse @ (f.T @ self._inverse)
        self._inverse = sparse.block_array([[self._inverse, None], [below, inverse]], format="csr")
        self.log_det += log_det


def _inverse_factor(a: sparse.csr_array, stage: list[np.ndarray]) -> tuple[sparse.csr_array, float]:
    """Return L⁻¹ and log |LL'|, where LL' = `a` + I is block diagonal."""
    parts, log_det = [], 0.0
    for members in stage:
        count, size = members.shape
        rows, columns = (members[:, index].ravel() for index in np.tril_indices(size))
        lower = np.tri(size, dtype=bool)
        blocks = np.zeros((count, size, size))
        blocks[:, lower] = a[rows, columns].reshape(count, -1)
        factors = np.linalg.cholesky(blocks + np.eye(size))
        log_det += 2 * np.log(factors.diagonal(axis1=1, axis2=2)).sum()
        parts.append((_invert_triangles(factors)[:, lower].ravel(), rows, columns))
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((values, (rows, columns)), a.shape), log_det


def _invert_triangles(factors: np.ndarray) -> np.ndarray:
    """Invert a stack of lower triangular matrices, by forward substitution in all at once."""
    inverses = np.zeros_like(factors)
    for i in range(factors.shape[1]):
        inverses[:, i, :i] = -np.einsum("gj,gjk->gk", factors[:, i, :i], inverses[:, :i, :i])
        inverses[:, i, i] = 1
        inverses[:, i] /= factors[:, i, i, None]
    return inverses


def _folded(weights: sparse.sparray) -> sparse.csr_array:
    """The lower triangular matrix with the same quadratic form. Times F, it keeps F's zeros."""
    return (sparse.tril(weights) + sparse.triu(weights, 1).T).tocsr()
