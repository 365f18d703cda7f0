"""Sandwich covariance matrices, which do not assume that the model's variances are right."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg
from statsmodels.stats.sandwich_covariance import S_crosssection, S_hac_simple

from regbook.common.arguments import require_choice, require_whole
from regbook.common.text import some_of
from regbook.common.threads import one_blas_thread
from regbook.formula.group_labels import group_codes
from regbook.models.base.least_squares import qr_factor
from regbook.models.base.summary import few_groups_note
from regbook.models.inference.any_fit import LinearisedFit, as_fit
from regbook.models.inference.lone_rows import describe_lone_row
from regbook.models.regression.linear import LinearFit

__all__ = ["robust", "robust_cov"]

# For each kind, the power of one minus its leverage that a residual is divided by.
_POWERS = {"HC0": 0, "HC1": 0, "HC2": 0.5, "HC3": 1}


def robust(
    fit: Any, kind: str | None = None, *, cluster: Any = None, lags: int | None = None
) -> Any:
    """Return the same fit with sandwich standard errors, in its summary, tests and intervals.

    Alone, they allow for unequal variances: `kind` is "HC3" (the default), "HC2", "HC1" or "HC0",
    as in R's `vcovHC`. `cluster`, a column's name or a label for each row, also lets the rows of a
    cluster be alike, as `vcovCL` does; tests then use t on one less than the number of clusters.
    `lags` lets a row be like that many before it, in the table's order, as `NeweyWest` does with
    `prewhite=FALSE`. The fit is from `lm`, `glm` or `nls`.

    >>> robust(rb.lm("mpg ~ wt", rb.load("mtcars"))).bse.round(2).tolist()
    [2.43, 0.74]
    """
    fit = as_fit(fit, LinearisedFit)
    if [kind, cluster is not None or None, lags].count(None) < 2:
        raise ValueError("Give only one of kind, cluster and lags.")
    x, residuals = (working := fit.working()).weighted()
    q, inverse = orthonormal(x, working.r)
    df_inference, unknown = fit.model_df, np.zeros(len(inverse), bool)
    if cluster is not None:
        codes = group_codes(fit.design, cluster, "cluster")
        meat, name, df_inference = _clustered(fit, q * residuals[:, None], codes, cluster)
        if (unknown := _fixed_by_one_cluster(q, inverse, codes)).any():
            name += "; NaN where a coefficient rests on one cluster, so that its spread is unknown"
    elif lags is not None:
        require_whole("lags", lags, 0, len(x) - 1)
        meat, name = S_hac_simple(q * residuals[:, None], lags), f"Newey-West, {lags:,} lags"
    else:
        kind = "HC3" if kind is None else kind
        meat, name = _by_row(fit, q, residuals, kind), f"sandwich, {kind}"
    values, vectors = np.linalg.eigh(meat)
    root = inverse @ vectors * np.sqrt(values.clip(0))
    root[unknown] = np.nan
    return fit.with_errors(
        name, root, df_inference, partial(robust, kind=kind, cluster=cluster, lags=lags)
    )


def robust_cov(fit: Any, kind: str | None = None, **options: Any) -> pd.DataFrame:
    """Estimate the coefficients' covariance by Eicker and White: R's `vcovHC` (3.3.3, 4.5.2).

    It is (A'A)⁻¹ A' diag(e²) A (A'A)⁻¹, where A and e are the weighted design and residuals of an
    `lm`, or of the last least-squares step of a `glm` or `nls`. "HC3", the default, first divides
    each residual by one minus its leverage. The options are as for `robust`.

    >>> fit = rb.lm("mpg ~ wt", rb.load("mtcars"))
    >>> robust_cov(fit).loc["wt", "wt"].round(3).item()
    0.545
    """
    return robust(fit, kind, **options).cov_params()


def _by_row(fit: LinearisedFit, q: np.ndarray, residuals: np.ndarray, kind: str) -> np.ndarray:
    require_choice("kind", kind, _POWERS)
    room = 1 - np.einsum("ij,ij->i", q, q)
    if len(alone := np.flatnonzero(room < 1e-9)) and kind != "HC0":
        first, *rest = (describe_lone_row(fit.design, position) for position in alone[:4])
        others = f" The same goes for row {some_of(rest, 2)}." if rest else ""
        raise ValueError(
            f"Row {first} has leverage 1: it alone fixes a coefficient, so its variance cannot "
            f"be estimated.{others} Merge a rare level with another, or leave the row out."
        )
    scores = q * (residuals / room ** _POWERS[kind])[:, None]
    return scores.T @ scores * (len(q) / fit.df_resid if kind == "HC1" else 1)


def _clustered(
    fit: LinearisedFit, scores: np.ndarray, codes: np.ndarray, cluster: Any
) -> tuple[np.ndarray, str, int]:
    count = int(codes.max()) + 1
    correction = count / (count - 1)
    if isinstance(fit, LinearFit):
        correction *= (fit.nobs - 1) / (fit.df_resid or np.nan)
    name = f"{count:,} clusters" + (f" by {cluster}" if isinstance(cluster, str) else "")
    name += few_groups_note(count)
    return correction * S_crosssection(scores, codes), name, count - 1


def _fixed_by_one_cluster(q: np.ndarray, inverse: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Mark the coefficients that use a direction in which one cluster has leverage 1.

    A cluster's own dummy is one. Its residuals sum to 0 there, and so show none of its spread.
    """
    shares = np.zeros(len(inverse))
    for code in np.flatnonzero(np.bincount(codes, np.einsum("ij,ij->i", q, q)) > 1 - 1e-8):
        _, singular, directions = np.linalg.svd(q[codes == code], full_matrices=False)
        shares += np.sum((inverse @ directions[singular > 1 - 1e-8].T) ** 2, axis=1)
    return shares > 1e-12 * np.sum(inverse**2, axis=1)


@one_blas_thread()
def orthonormal(x: np.ndarray, r: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Return Q and R⁻¹, where x = QR. A row's leverage is the squared length of its row of Q."""
    inverse = linalg.solve_triangular(qr_factor(x) if r is None else r, np.eye(x.shape[1]))
    return (inverse.T @ x.T).T, inverse  # Stored by columns, as later steps read it.
