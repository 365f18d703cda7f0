"""Sandwich covariance matrices, which do not assume that the model's variances are right."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from regbook.arguments import require_choice
from regbook.models.base.least_squares import triangle
from regbook.models.base.linearised import LinearisedFit
from regbook.models.inference.any_fit import as_fit
from regbook.threads import one_blas_thread

__all__ = ["robust_cov"]


def robust_cov(fit: Any, kind: str = "HC3") -> pd.DataFrame:
    """Estimate the coefficients' covariance by Eicker and White: R's `vcovHC` (3.3.3, 4.5.2).

    It is (A'A)⁻¹ A' diag(e²) A (A'A)⁻¹, where A and e are the weighted design and residuals of an
    `lm`, or of the last least-squares step of a `glm` or `nls`. "HC3" first divides each residual
    by one minus its leverage; "HC0" does not. A redundant column gets NaN.

    >>> fit = rb.lm("mpg ~ wt", rb.load("mtcars"))
    >>> robust_cov(fit).loc["wt", "wt"].round(3).item()
    0.545
    """
    require_choice("kind", kind, ("HC3", "HC0"))
    fit = as_fit(fit, LinearisedFit)
    x, residuals = fit._working().weighted()
    q, inverse = orthonormal(x)
    if kind == "HC3":
        room = 1 - np.einsum("ij,ij->i", q, q)
        if room.min() < 1e-9:
            raise ValueError(
                f"Row {fit.design.index[room.argmin()]} has leverage 1: it alone fixes a "
                "coefficient, as the only row of a level does, so its variance cannot be "
                "estimated. Merge that level with another, or leave the row out."
            )
        residuals = residuals / room
    effects = (q * residuals[:, None]) @ inverse.T
    names = fit.params.index
    estimated = pd.DataFrame(effects.T @ effects, names[fit.kept], names[fit.kept])
    return estimated.reindex(index=names, columns=names)


@one_blas_thread()
def orthonormal(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Q and R⁻¹, where x = QR. A row's leverage is the squared length of its row of Q."""
    inverse = linalg.solve_triangular(triangle(x), np.eye(x.shape[1]))
    return x @ inverse, inverse
