"""Sandwich covariance matrices, which do not assume that the model's variances are right."""

import numpy as np
import pandas as pd
from scipy import linalg

from regbook.arguments import require_choice
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.least_squares import triangle
from regbook.models.regression.generalized import GeneralizedFit
from regbook.models.regression.linear import LinearFit
from regbook.models.regression.nonlinear import NonlinearFit
from regbook.threads import one_blas_thread

__all__ = ["robust_cov"]


def robust_cov(fit: CoefficientFit, kind: str = "HC3") -> pd.DataFrame:
    """Estimate the coefficients' covariance by Eicker and White: R's `vcovHC` (3.3.3, 4.5.2).

    It is (A'A)⁻¹ A' diag(e²) A (A'A)⁻¹, where A and e are the weighted design and residuals of an
    `lm`, or of the last least-squares step of a `glm` or `nls`. "HC3" first divides each residual
    by one minus its leverage; "HC0" does not. A redundant column gets NaN.

    >>> fit = rb.lm("mpg ~ wt", rb.load("mtcars"))
    >>> robust_cov(fit).loc["wt", "wt"].round(3).item()
    0.545
    """
    require_choice("kind", kind, ("HC3", "HC0"))
    x, residuals = linearised(fit)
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


def linearised(fit: CoefficientFit) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted design, less its redundant columns, and the weighted residuals."""
    if not isinstance(fit, LinearFit | GeneralizedFit | NonlinearFit):
        raise TypeError(f"This takes a fit from rb.lm, rb.glm or rb.nls; got {type(fit).__name__}.")
    if isinstance(fit, GeneralizedFit):
        if fit.separated:
            raise ValueError("This fit is separated, so its coefficients have no covariance.")
        weights, residuals = fit.working_weights.to_numpy(), fit.resid_working
    else:
        weights, residuals = fit.design.weights, fit.resid
    x = fit.jacobian if isinstance(fit, NonlinearFit) else fit.design.x.loc[:, fit.kept]
    root = np.ones(fit.nobs) if weights is None else np.sqrt(weights)
    return x.to_numpy() * root[:, None], residuals.to_numpy() * root


@one_blas_thread()
def orthonormal(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Q and R⁻¹, where x = QR. A row's leverage is the squared length of its row of Q."""
    inverse = linalg.solve_triangular(triangle(x), np.eye(x.shape[1]))
    return x @ inverse, inverse
