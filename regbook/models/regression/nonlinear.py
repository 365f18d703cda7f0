"""Nonlinear least squares."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

from regbook.common.threads import one_blas_thread
from regbook.formula import Design, Rows
from regbook.formula.limits import require_memory
from regbook.models.base.least_squares import Working, qr_factor, solve
from regbook.models.base.normal_errors import NormalErrorsFit
from regbook.models.base.summary import spread_note
from regbook.models.regression.curves import Curve

__all__ = ["nls"]

_MOST_TRIALS, _TRIALS_A_ROUND = 6000, 1000
_FAR = 1e100


def nls(
    formula: str, data: pd.DataFrame, *, start: Mapping[str, float], weights: Any = None
) -> "NonlinearFit":
    """Fit a nonlinear regression function: R's `nls` and `nlsLM` (Sections 4.1 and 4.5).

    Minimises Σ wᵢ (yᵢ - g(xᵢ, b))² by SciPy's Levenberg-Marquardt method.
    The right side of the formula is g, in ordinary arithmetic. The names in `start` are the
    parameters, with a first guess at each; other names are columns, or `pi`.

    A search that does not end at a minimum is an error. The minimum may still be a local one, so
    try several starts. The standard errors assume equal variances; see `robust`.

    >>> fit = nls("mpg ~ a * exp(b * wt)", rb.load("mtcars"), start={"a": 40, "b": 0})
    >>> fit.params.round(2).tolist()
    [49.66, -0.29]
    """
    curve = Curve(formula, data, start, weights)
    return NonlinearFit(curve, curve.design)


class NonlinearFit(NormalErrorsFit):
    """A nonlinear least-squares fit. `ssr` is its residual sum of squares and `scale` is s².

    `jacobian` holds the derivatives of g at the estimates.
    """

    title, ratio_name = "Nonlinear least squares", None

    def __init__(self, curve: Curve, design: Design) -> None:
        self.curve, self.df_resid = curve, len(design) - len(curve.names)
        _require_start(curve, design)
        self._found, slopes, unscaled_cov = _minimise(curve, design)
        self.ssr = float(self._found.fun @ self._found.fun)
        self.scale = self.ssr / self.df_resid
        self._log_weights = 0 if design.weights is None else np.log(design.weights).sum()
        self.jacobian = pd.DataFrame(slopes, design.index, curve.names)
        params = pd.Series(self._found.x, curve.names)
        super().__init__(design, params, self.scale * unscaled_cov, self.df_resid)

    @property
    def library(self) -> optimize.OptimizeResult:
        """SciPy's result from `least_squares`."""
        return self._found

    @np.errstate(all="ignore")
    def can_reproduce(self, values: np.ndarray, hints: pd.Series) -> bool:
        """Search for parameters at which the curve has these values. `hints` are some to try."""

        def misses(params: np.ndarray) -> np.ndarray:
            return np.nan_to_num(self.curve.at(params, self.design) - values, nan=_FAR).clip(
                -_FAR, _FAR
            )

        hinted = hints.reindex(self.params.index)
        starts = [hinted.fillna(0), hinted.fillna(1), hinted.fillna(self.params), self.params]
        options = {"method": "lm", "x_scale": "jac", "ftol": 1e-13, "xtol": 1e-13, "gtol": 1e-13}
        searches = (optimize.least_squares(misses, start, **options) for start in starts)
        return any(found.fun @ found.fun <= 1e-8 * self.ssr for found in searches)

    def _refit(self, design: Design) -> "NonlinearFit":
        return NonlinearFit(self.curve, design)

    def _predict(self, rows: Rows) -> np.ndarray:
        return self.curve.at(self.params.to_numpy(), rows).copy()

    def _linearised(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        params = self.params.to_numpy()
        steps = self.curve.steps(params, self.design)
        return self._predict(rows), self.curve.jacobian(params, rows, steps)

    def working(self) -> Working:
        """The least-squares problem at the optimum, on which the diagnostics build."""
        return Working(self.jacobian.to_numpy(), self.resid.to_numpy(), self.design.weights)

    def _notes(self) -> list[str]:
        spread = spread_note(self.scale, self.df_resid)
        return [spread, *super()._notes()]


@one_blas_thread()
@np.errstate(all="ignore")
def _minimise(curve: Curve, rows: Design) -> tuple[optimize.OptimizeResult, np.ndarray, np.ndarray]:
    """Return SciPy's result, the slopes H at the minimum, and (H'WH)⁻¹.

    The steps for the derivatives suit the place where a search starts. So a search that stops
    short starts again from there, with new ones.
    """
    y = rows.y.to_numpy()
    root = np.ones(len(y)) if rows.weights is None else np.sqrt(rows.weights)

    def misses(params: np.ndarray) -> np.ndarray:
        found = root * (curve.at(params, rows) - y)
        # Where g is undefined, a huge miss turns the search back.
        return found if np.isfinite(found @ found) else np.full(len(y), _FAR)

    def slopes(params: np.ndarray) -> np.ndarray:
        return root[:, None] * curve.jacobian(params, rows, steps)

    params, steps = curve.start, curve.steps(curve.start, rows)
    options = {"ftol": 1e-13, "xtol": 1e-15, "gtol": 1e-15, "method": "lm", "x_scale": "jac"}
    for spent in range(0, _MOST_TRIALS, _TRIALS_A_ROUND):
        most = min(_TRIALS_A_ROUND, _MOST_TRIALS - spent)
        found = optimize.least_squares(misses, params, slopes, max_nfev=most, **options)
        params, steps = found.x, curve.steps(found.x, rows)
        at_end = slopes(params)
        r = qr_factor(at_end, found.fun)
        if not np.isfinite(r).all():
            break
        unscaled_cov = _require_effects(curve.names, params, r)
        # At a minimum, one more Gauss-Newton step would change next to nothing.
        if r[:-1, -1] @ r[:-1, -1] <= 1e-10 * r[-1, -1] ** 2 + 1e-24 * np.sum((root * y) ** 2):
            return found, at_end / root[:, None], unscaled_cov
    raise ValueError(
        f"The fit did not converge: the search stopped at {_where(curve.names, params)}, "
        "which is not a minimum. Try another start, and check that the curve can take the shape "
        "of the data."
    )


def _require_start(curve: Curve, design: Design) -> None:
    rows, width = len(design), len(curve.names)
    if rows <= width:
        raise ValueError(
            f"A fit needs more complete rows than parameters; got {rows:,} against {width}."
        )
    require_memory(48 * rows * width, f"A fit to {rows:,} rows", "Use a sample of them.")
    broken = ~np.isfinite(curve.at(curve.start, design))
    if not broken.any():
        broken = ~np.isfinite(curve.jacobian(curve.start, design)).all(axis=1)
    if broken.any():
        raise ValueError(
            f"At this start, the formula or its slope is infinite or undefined in row "
            f"{design.index[broken.argmax()]}. Try another start."
        )


def _require_effects(names: list[str], params: np.ndarray, r: np.ndarray) -> np.ndarray:
    """Return (H'WH)⁻¹ from the QR factor of the slopes and misses, if it has one."""
    step, unscaled_cov, _ = solve(r)
    lost = np.isnan(step) if np.isnan(step).any() else ~np.isfinite(np.diag(unscaled_cov))
    if lost.any():
        raise ValueError(
            f"The search stopped at {_where(names, params)}, where {names[lost.argmax()]!r} has "
            "no effect of its own on the fit. Try another start. If every start ends so, the data "
            "cannot tell the parameters apart: use fewer."
        )
    return unscaled_cov


def _where(names: list[str], params: np.ndarray) -> str:
    return ", ".join(f"{name} = {value:.4g}" for name, value in zip(names, params, strict=True))
