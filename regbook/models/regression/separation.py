"""The test for separation, in which some rows are fitted ever better as coefficients grow."""

import numpy as np
from scipy import optimize

from regbook.models.base.least_squares import independent, qr_factor


def runaway_directions(x: np.ndarray, certain: np.ndarray, rising: np.ndarray) -> np.ndarray | None:
    """Return, as columns, the directions in which the coefficients have no limit, if there are any.

    Such a direction leaves alone every row but the `certain`, which a search has fitted almost
    perfectly. Of those it moves none the wrong way: up if the row is `rising`, and otherwise down.
    """
    if not certain.any():
        return None
    if certain.all():
        return np.eye(x.shape[1])
    r = qr_factor(x[~certain])
    free = np.linalg.svd(r)[2][independent(r, len(r))[0].sum() :].T
    if not free.size:
        return None
    moves = np.where(rising[certain, None], x[certain] @ free, -x[certain] @ free)
    sizes = np.linalg.norm(moves, axis=1, keepdims=True)
    moves = (moves / sizes)[sizes[:, 0] > 1e-7 * sizes.max()]
    best = optimize.linprog(-moves.sum(axis=0), -moves, np.zeros(len(moves)), bounds=(-1, 1))
    return free if best.success and best.fun < -1e-5 else None
