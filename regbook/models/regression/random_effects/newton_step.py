"""A Newton step for several covariance matrices, which must stay positive semidefinite.

The step is in the matrices' own entries. A variance of 0 or a correlation of 1 is then a boundary
that it can land on and leave again, whereas in a Cholesky factor the slope there is always 0.
"""

import numpy as np

_MOST_ROUNDS = 500
_RIDGE = 1e-8


class Coordinates:
    """Symmetric matrices as one vector, whose dot products are those of the matrices' entries."""

    def __init__(self, widths: list[int]) -> None:
        self.directions = [_symmetric_basis(width) for width in widths]
        self._to_entries = [basis.reshape(len(basis), -1) for basis in self.directions]
        ends = np.cumsum([len(basis) for basis in self.directions])
        self._parts = [
            slice(end - len(b), end) for end, b in zip(ends, self.directions, strict=True)
        ]

    def pack(self, matrices: list[np.ndarray]) -> np.ndarray:
        """Return the vector."""
        pairs = zip(self._to_entries, matrices, strict=True)
        return np.concatenate([basis @ matrix.ravel() for basis, matrix in pairs])

    def unpack(self, vector: np.ndarray) -> list[np.ndarray]:
        """Return the matrices."""
        pairs = zip(self.directions, self._parts, strict=True)
        return [basis.T @ vector[part] for basis, part in pairs]

    def is_interior(self, vector: np.ndarray, margin: float = 0) -> bool:
        """Say whether every eigenvalue of every matrix is above the `margin`."""
        return all(np.linalg.eigvalsh(matrix)[0] > margin for matrix in self.unpack(vector))

    def project(self, vector: np.ndarray) -> np.ndarray:
        """The nearest positive semidefinite matrices."""
        axes = map(np.linalg.eigh, self.unpack(vector))
        return self.pack([vectors * np.maximum(values, 0) @ vectors.T for values, vectors in axes])


def newton_target(
    coordinates: Coordinates, start: np.ndarray, gradient: np.ndarray, hessian: np.ndarray
) -> np.ndarray:
    """Minimise the quadratic about `start`, whose `hessian` should have entries of about 1.

    If its own minimum is not positive semidefinite, the alternating direction method of
    multipliers (ADMM) finds the best point that is.
    """
    values, vectors = np.linalg.eigh(hessian)
    values = np.maximum(values, _RIDGE)
    target = start - vectors @ (gradient @ vectors / values)
    if coordinates.is_interior(target):
        return target

    penalty = np.sqrt(max(values[0], 1e-3 * values[-1]) * values[-1])
    inverse = vectors / (values + penalty) @ vectors.T
    target, dual = start, -gradient / penalty
    for _ in range(_MOST_ROUNDS):
        free = start + inverse @ (penalty * (target - start - dual) - gradient)
        before, target = target, coordinates.project(free + dual)
        dual = dual + free - target
        error = np.linalg.norm(free - target) + np.linalg.norm(target - before)
        if error <= 1e-5 * np.linalg.norm(target - start) + 1e-14 * np.linalg.norm(start):
            break
    return target


def _symmetric_basis(width: int) -> np.ndarray:
    rows, columns = np.tril_indices(width)
    basis, each = np.zeros((len(rows), width, width)), np.arange(len(rows))
    basis[each, rows, columns] = basis[each, columns, rows] = np.where(rows == columns, 1, 0.5**0.5)
    return basis
