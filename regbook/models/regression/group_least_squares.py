"""Generalised least squares for a mixed model, given its variances as ratios to the residual's.

It is a penalised least squares, as in lme4. This gives lme4's standard errors, from which those of
statsmodels' `MixedLM` can be 40% away, and it holds at a variance of 0, where `MixedLM` does not.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from regbook.common.threads import one_blas_thread
from regbook.formula.values import joint_codes
from regbook.models.base.least_squares import qr_factor


class Block(NamedTuple):
    """One random term. `codes` number its groups, and `z @ units` are its effects' columns."""

    name: str
    effects: list[str]
    codes: np.ndarray
    z: np.ndarray
    units: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of groups, and of effects in each."""
        return int(self.codes.max()) + 1, len(self.effects)


class Point(NamedTuple):
    """The best fit where each block's effects have the covariance `scale * root @ root.T`.

    `deviance` is -2 log-likelihood.
    """

    roots: list[np.ndarray]
    params: np.ndarray
    cov: np.ndarray
    scale: float
    effects: list[np.ndarray]
    deviance: float


class Profile:
    """`columns` are independent predictors and then the response."""

    @one_blas_thread()
    def __init__(self, columns: np.ndarray, blocks: list[Block], *, reml: bool) -> None:
        self.blocks, self.reml = blocks, reml
        self.df = len(columns) - reml * (columns.shape[1] - 1)
        rows, sizes = np.arange(len(columns)), np.ones(len(columns))
        self._within = np.empty((0, columns.shape[1]))
        if all(block.effects == ["Intercept"] for block in blocks):
            # Rows that share all their groups count only by their mean and the spread about it.
            cells = joint_codes([block.codes for block in blocks])
            rows, sizes = np.unique(cells, return_index=True)[1], np.bincount(cells).astype(float)
            means = np.column_stack([np.bincount(cells, column) / sizes for column in columns.T])
            self._within = qr_factor(columns - means[cells])
            columns = means * np.sqrt(sizes)[:, None]
        self._columns = columns
        self._z = [block.z[rows] * np.sqrt(sizes)[:, None] for block in blocks]
        self._starts = np.cumsum([0, *(np.prod(block.shape) for block in blocks)])
        self._places = np.hstack(
            [
                start + block.codes[rows, None] * block.shape[1] + np.arange(block.shape[1])
                for start, block in zip(self._starts, blocks, strict=False)
            ]
        )

    def at(self, roots: list[np.ndarray]) -> Point:
        """Fit the coefficients, the random effects and Var(ε)."""
        values = np.hstack([z @ root for z, root in zip(self._z, roots, strict=True)])
        pointers = np.arange(0, values.size + 1, values.shape[1])
        z = sparse.csr_array((values.ravel(), self._places.ravel(), pointers))
        squares = z.T @ z
        penalty = 1 + 1e-15 * squares.diagonal()  # Beside a huge ratio, 1 would round away.
        factor = splu(squares + sparse.diags_array(penalty, format="csc"), "MMD_AT_PLUS_A", 0)
        shrunk = factor.solve(z.T @ self._columns)
        r = qr_factor(np.vstack([self._within, self._columns - z @ shrunk, shrunk]))
        inverse = linalg.solve_triangular(r[:-1, :-1], np.eye(len(r) - 1), check_finite=False)
        params, scale = inverse @ r[:-1, -1], r[-1, -1] ** 2 / self.df
        deviance = self.df * (np.log(2 * np.pi * scale) + 1) + np.log(factor.U.diagonal()).sum()
        if self.reml:
            deviance += np.log(np.diag(r)[:-1] ** 2).sum()
        parts = np.split(shrunk[:, -1] - shrunk[:, :-1] @ params, self._starts[1:-1])
        effects = [u.reshape(-1, len(root)) @ root.T for u, root in zip(parts, roots, strict=True)]
        cov = scale * inverse @ inverse.T
        return Point(roots, params, cov, float(scale), effects, float(deviance))
