"""Nonlinear least squares."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

from regbook.formula import Design, Rows
from regbook.formula.limits import require_memory
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.least_squares import solve, triangle
from regbook.models.regression.curves import Curve

__all__ = ["nls"]

_MOST_TRIALS = 1000
_FAR = 1e100
_BLOCK = 2**15  # Rows at a time: few enough for the working arrays to stay in the cache.


def nls(
    formula: str, data: pd.DataFrame, *, start: Mapping[str, float], weights: Any = None
) -> "NonlinearFit":
    """Fit a nonlinear regression function: R's `nls` and `nlsLM` (Sections 4.1 and 4.5).

    Minimises Σ wᵢ (yᵢ - g(xᵢ, b))² by Levenberg and Marquardt's method, with exact derivatives.
    The right side of the formula is g, in ordinary arithmetic. The names in `start` are the
    parameters, with a first guess at each; other names are columns, or `pi`.

    A search that does not end at a minimum is an error. The minimum may still be a local one, so
    try several starts. The standard errors assume equal variances; see `robust_cov`.

    >>> fit = nls("mpg ~ a * exp(b * wt)", rb.load("mtcars"), start={"a": 40, "b": 0})
    >>> fit.params.round(2).tolist()
    [49.66, -0.29]
    """
    curve = Curve(formula, data, start, weights)
    return NonlinearFit(curve, curve.design)


class NonlinearFit(CoefficientFit):
    """A nonlinear least-squares fit. `ssr` is its residual sum of squares and `scale` is s².

    `jacobian` holds the derivatives of g at the estimates, and `library` is SciPy's result for the
    same problem condensed to a few rows.
    """

    title = "Nonlinear least squares"

    def __init__(self, curve: Curve, design: Design) -> None:
        self.curve, self.df_resid = curve, len(design) - len(curve.names)
        _require_start(curve, design)
        y = design.y.to_numpy()
        root = np.ones(len(y)) if design.weights is None else np.sqrt(design.weights)

        def of_block(params: np.ndarray, block: slice) -> np.ndarray:
            value, *slopes = curve.with_slopes(params, design, block)
            columns = [*slopes, value - y[block]]
            if design.weights is not None:
                columns = [root[block] * column for column in columns]
            return triangle(*columns)

        @lru_cache(maxsize=2)
        def condensed(*params: float) -> np.ndarray:
            """The slopes and the misses as a triangle, which gives the search the same steps."""
            blocks = (slice(start, start + _BLOCK) for start in range(0, len(y), _BLOCK))
            r = triangle(np.vstack([of_block(np.array(params), block) for block in blocks]))
            if not np.isfinite(r).all():  # Where g is undefined, a huge miss turns the search back.
                r[:] = _FAR
            return r

        limits = {"ftol": 1e-13, "xtol": 1e-15, "gtol": 1e-15, "max_nfev": _MOST_TRIALS}
        with np.errstate(all="ignore"):
            self.library = found = optimize.least_squares(
                lambda params: condensed(*params)[:, -1],
                curve.start,
                lambda params: condensed(*params)[:, :-1],
                method="lm",
                x_scale="jac",
                **limits,
            )
        params = pd.Series(found.x, curve.names)
        unscaled_cov = _at_minimum(params, found.jac, found.fun, root * y)
        self.ssr = float(found.fun @ found.fun)
        self.scale = self.ssr / self.df_resid
        self.jacobian = pd.DataFrame(curve.jacobian(found.x, design), design.index, curve.names)
        super().__init__(design, params, self.scale * unscaled_cov, self.df_resid)

    @property
    def formula(self) -> str:
        """The model's formula."""
        return self.curve.text

    def _predict(self, rows: Rows) -> np.ndarray:
        return self.curve.at(self.params.to_numpy(), rows)

    def _notes(self) -> list[str]:
        return [f"s = {np.sqrt(self.scale):.4g} on {self.df_resid:,} degrees of freedom"]


def _require_start(curve: Curve, design: Design) -> None:
    rows, width = len(design), len(curve.names)
    if rows <= width:
        raise ValueError(
            f"A fit needs more complete rows than parameters; got {rows:,} against {width}."
        )
    require_memory(48 * rows * width, f"A fit to {rows:,} rows", "Use a sample of them.")
    broken = ~np.isfinite(curve.with_slopes(curve.start, design)).all(axis=0)
    if broken.any():
        raise ValueError(
            f"At this start, the formula or its slope is infinite or undefined in row "
            f"{design.index[broken.argmax()]}. Try another start."
        )


def _at_minimum(
    params: pd.Series, slopes: np.ndarray, misses: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """Return (H'H)⁻¹, if one more Gauss-Newton step would change next to nothing."""
    where = ", ".join(f"{name} = {value:.4g}" for name, value in params.items())
    with np.errstate(all="ignore"):
        r = triangle(slopes, misses)
        if np.isfinite(r).all():
            step, unscaled_cov, _ = solve(r)
            if np.isnan(step).any() or not np.isfinite(unscaled_cov).all():
                lost = np.isnan(step) if np.isnan(step).any() else np.isinf(np.diag(unscaled_cov))
                raise ValueError(
                    f"The search stopped at {where}, where {params.index[lost.argmax()]!r} has no "
                    "effect of its own on the fit. Try another start. If every start ends so, the "
                    "data cannot tell the parameters apart: use fewer."
                )
            if r[:-1, -1] @ r[:-1, -1] <= 1e-10 * r[-1, -1] ** 2 + 1e-24 * (y @ y):
                return unscaled_cov
    raise ValueError(
        f"The fit did not converge: the search stopped at {where}, which is not a minimum. Try "
        "another start, and check that the curve can take the shape of the data."
    )
