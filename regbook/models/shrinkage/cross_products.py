"""A quicker way to the eigenvalues that `ridge.py` gets from an SVD. It exists only for speed."""

import numpy as np


def quick_axes(z: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the eigenvalues and eigenvectors of Z'Z/n, from the smaller of Z'Z and ZZ'.

    Cross-products lose twice as many digits as an SVD, so return None if Z is nearly collinear.
    """
    rows, columns = z.shape
    is_wide = columns >= rows
    values, vectors = np.linalg.eigh((z @ z.T if is_wide else z.T @ z) / rows)
    if is_wide:  # Centring leaves ZZ' one eigenvalue of 0.
        values, vectors = values[1:], vectors[:, 1:]
    if values[0] <= 1e-6 * values[-1]:
        return None
    return values, z.T @ vectors / np.sqrt(rows * values) if is_wide else vectors
