"""A mixed model's deviance and its derivatives, given the variances as ratios to the residual's.

Each group's effects are Λu, where u has covariance σ²I, so that ΛΛ' holds the ratios. For a given
Λ, finding β and u is a penalised least squares, as in lme4. This gives lme4's standard errors, from
which those of statsmodels' `MixedLM` can be 40% away, and it holds at a variance of 0.

Below, V = I + ZΛΛ'Z' is the covariance of y over σ², and Py = V⁻¹(y - Xβ) are the residuals.
"""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from regbook.formula.values import an_example_of_each, joint_codes
from regbook.models.base.basis import Basis
from regbook.models.base.least_squares import qr_factor, split_by_cell
from regbook.models.regression.random_effects.blocks import Block
from regbook.models.regression.random_effects.cholesky import Cholesky
from regbook.models.regression.random_effects.elimination import plan_elimination

# A ratio of 0 is raised to this, which changes no digit and lets the derivatives divide by Λ.
_LEAST_RATIO = 1e-40


class Profile:
    """The data, in the form that every `Point` needs.

    `columns` are the basis, and then the response less its least-squares fit, `shift`.
    """

    def __init__(self, basis: Basis, y: np.ndarray, blocks: list[Block], *, reml: bool) -> None:
        self.basis, self.blocks, self.reml = basis, blocks, reml
        self.plan = plan_elimination(blocks)
        self.df = len(y) - reml * basis.x.shape[1]
        self.shift = basis.x.T @ y / len(y)
        self.columns = np.column_stack([basis.x, y - basis.x @ self.shift])
        self.within = np.empty((0, self.columns.shape[1]))
        values = np.hstack([block.z for block in blocks])
        places = np.hstack([p[b.codes] for p, b in zip(self.plan.places, blocks, strict=True)])
        if all(block.effects == ["Intercept"] for block in blocks):
            # Rows that share all their groups count only by their mean and the spread about it.
            cells = joint_codes([block.codes for block in blocks])
            between, departures = split_by_cell(list(self.columns.T), cells, None)
            self.within, self.columns = qr_factor(departures), between[:, 1:]
            rows = an_example_of_each(cells)
            values, places = values[rows] * between[:, :1], places[rows]
        self.z = _from_rows(values, places)
        self.zz, self.z_columns = (self.z.T @ self.z).tocsr(), self.z.T @ self.columns

    def for_each_group(self, matrices: list[np.ndarray]) -> sparse.csr_array:
        """The block diagonal matrix that repeats each term's matrix for each of its groups."""
        terms = sorted(zip(self.plan.places, matrices, strict=True), key=lambda term: term[0][0, 0])
        values = np.concatenate([np.tile(matrix.ravel(), len(p)) for p, matrix in terms])
        columns = np.concatenate([np.tile(p, p.shape[1]).ravel() for p, _ in terms])
        counts = np.concatenate([[0], *(np.full(p.size, p.shape[1]) for p, _ in terms)])
        return sparse.csr_array((values, columns, counts.cumsum()))


class Point:
    """The best fit where each term's effects have the covariance `scale` times its `ratios`.

    `deviance` is -2 log-likelihood. Its derivatives are by the entries of the `ratios`.
    """

    def __init__(self, profile: Profile, ratios: list[np.ndarray]) -> None:
        self._profile, self.ratios = profile, ratios
        # Λ lies along the principal axes, so that a tiny variance is never added to a large one.
        axes = [np.linalg.eigh(ratio) for ratio in ratios]
        self.roots = [vectors * np.sqrt(np.maximum(values, 0)) for values, vectors in axes]
        lambdas = [vectors * np.sqrt(np.maximum(values, _LEAST_RATIO)) for values, vectors in axes]
        self._inverses = [(root / np.sum(root**2, axis=0)).T for root in lambdas]
        root = profile.for_each_group(lambdas)
        transposed = root.T.tocsr()
        self._a = transposed @ profile.zz @ root
        self._factor = Cholesky(self._a, profile.plan)

        shrunk = self._factor.solve(transposed @ profile.z_columns)
        residuals = profile.columns - profile.z @ (root @ shrunk)
        r = qr_factor(np.vstack([profile.within, residuals, shrunk]))
        self._r_inverse = linalg.solve_triangular(r[:-1, :-1], np.eye(len(r) - 1))
        self._beta, self.scale = self._r_inverse @ r[:-1, -1], float(r[-1, -1] ** 2 / profile.df)
        self._u, self._shrunk_x = shrunk[:, -1] - shrunk[:, :-1] @ self._beta, shrunk[:, :-1]

        deviance = profile.df * (np.log(2 * np.pi * self.scale) + 1) + self._factor.log_det
        if profile.reml:
            deviance += 2 * np.log(abs(np.diag(r)[:-1]) * np.diag(profile.basis.r)).sum()
        self.deviance = float(deviance)

    @property
    def params(self) -> np.ndarray:
        """β, for the basis's kept columns."""
        return self._profile.basis.restore(self._profile.shift + self._beta)

    @property
    def cov(self) -> np.ndarray:
        """The covariance matrix of `params`."""
        root = self._profile.basis.restore(self._r_inverse)
        return self.scale * root @ root.T

    @property
    def effects(self) -> list[np.ndarray]:
        """Each term's predicted effects, with a row for each group."""
        return [
            self._u[p] @ r.T for p, r in zip(self._profile.plan.places, self.roots, strict=True)
        ]

    @cached_property
    def observed(self) -> list[np.ndarray]:
        """For each term, the sums of squares and products over its groups of Z'Py / σ."""
        return [scores.T @ scores / self.scale for scores in self._scores]

    @cached_property
    def expected(self) -> list[np.ndarray]:
        """What the model expects of `observed`: the same sums of Z'V⁻¹Z, or for REML of Z'PZ."""
        traces = self._factor.block_traces()
        if self._profile.reml:
            for trace, places in zip(traces, self._profile.plan.places, strict=True):
                trace -= np.einsum("gip,gjp->ij", self._fixed[places], self._fixed[places])
        return [m.T @ trace @ m for m, trace in zip(self._inverses, traces, strict=True)]

    @property
    def gradient(self) -> list[np.ndarray]:
        """The deviance's derivative, as a symmetric matrix for each term."""
        return [e - o for e, o in zip(self.expected, self.observed, strict=True)]

    def average_information(self, directions: list[np.ndarray]) -> np.ndarray:
        """The mean of the deviance's observed and expected Hessians, in which the traces cancel.

        `directions` has a stack of symmetric matrices for each term. Where one changes V by D, and
        another by E, their entry is y'PDPEPy / σ², less what re-estimating σ² takes up.
        """
        working, column = np.zeros((len(self._u), sum(map(len, directions)))), 0
        for term, places in enumerate(self._profile.plan.places):
            for direction in directions[term]:  # DPy is ZΛ times this column.
                working[places, column] = self._scores[term] @ direction @ self._inverses[term].T
                column += 1
        by_beta, by_scale = self._fixed.T @ working, self._u @ working
        products = (self._a @ working).T @ self._factor.solve(working) - by_beta.T @ by_beta
        products -= np.outer(by_scale, by_scale) / (self.scale * self._profile.df)
        return (products + products.T) / (2 * self.scale)

    @cached_property
    def _scores(self) -> list[np.ndarray]:
        """Z'Py, with a row for each group."""
        places = self._profile.plan.places
        return [self._u[p] @ inverse for p, inverse in zip(places, self._inverses, strict=True)]

    @cached_property
    def _fixed(self) -> np.ndarray:
        """C such that CC' = Λ'Z'(V⁻¹ - P)ZΛ, which is the part that estimating β takes up."""
        return self._shrunk_x @ self._r_inverse


def _from_rows(values: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    pointers = np.arange(0, values.size + 1, values.shape[1])
    return sparse.csr_array((values.ravel(), columns.ravel(), pointers))
