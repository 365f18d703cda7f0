"""Instrumental variables, by two-stage least squares."""

from typing import NoReturn

import numpy as np
import pandas as pd
from statsmodels.sandbox.regression.gmm import IV2SLS

from regbook.common.threads import one_blas_thread
from regbook.formula import Design
from regbook.formula.groups_and_instruments import with_instruments
from regbook.models.base.basis import Basis
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.least_squares import COLLINEAR, qr_factor, require_room
from regbook.models.base.library import NoLibraryError
from regbook.models.base.summary import spread_note

__all__ = ["two_stage"]

_WEAK = 10  # Staiger and Stock's rule of thumb for the first stage's F.


def two_stage(formula: str, data: pd.DataFrame) -> "TwoStageFit":
    """Fit "y ~ x | z" with z as the instrument for x: R's `ivmodel` and `ivreg` (Section 7.4.1).

    Minimises |P(y - Xb)|², where P projects on the instruments. A predictor that needs no
    instrument goes on both sides of the bar, as in "y ~ x + age | z + age". The residuals, and so
    the standard errors, use the observed predictors and not the first stage's fitted values.

    >>> two_stage("wage ~ educ | nearc4", rb.load("schooling")).params.round(1).tolist()
    [-849.5, 107.6]
    """
    return TwoStageFit(with_instruments(formula, data))


class TwoStageFit(CoefficientFit):
    """A two-stage fit.

    `first_stage_f` has, for each instrumented column, the F statistic of the instruments that are
    not themselves predictors. `scale` is s².
    """

    title = "Two-stage least squares"

    @one_blas_thread()
    def __init__(self, design: Design) -> None:
        assert design.companion is not None
        self.instruments = design.companion
        require_room(design, copies=5)
        require_room(self.instruments, copies=3)
        x, z = Basis(design.x.to_numpy()), Basis(self.instruments.x.to_numpy())
        names = design.x.columns[x.kept]
        along = z.x.T @ x.x / len(design)
        explained = along @ x.r
        unexplained = np.linalg.norm((x.x - z.x @ along) @ x.r, axis=0) / np.sqrt(len(design))
        sizes = np.linalg.norm(x.r, axis=0)
        instrumented = unexplained > COLLINEAR * sizes
        _require_instruments(names[instrumented], abs(np.diag(qr_factor(explained))) / sizes)

        results = IV2SLS(design.y.to_numpy(), x.x, z.x).fit()
        self.df_resid, self.scale = int(results.df_resid), float(results.scale)
        strength = _first_stage_f(explained, unexplained, instrumented, len(design))
        self.first_stage_f = pd.Series(strength, names[instrumented])
        params = pd.Series(x.params(results.params), design.x.columns)
        super().__init__(design, params, x.cov(results.cov_params()), self.df_resid)

    @property
    def library(self) -> NoReturn:
        """There is none: `IV2SLS` treats much as if it were ordinary least squares."""
        raise NoLibraryError(
            "A two-stage fit has no .library, since statsmodels' result has the robust errors, AIC "
            "and comparisons of ordinary least squares, which are wrong here. For its estimates "
            "and tests, call statsmodels.sandbox.regression.gmm.IV2SLS(fit.design.y, fit.design.x, "
            "fit.instruments.x).fit()."
        )

    def _refit(self, design: Design) -> "TwoStageFit":
        return TwoStageFit(design)

    def _notes(self) -> list[str]:
        notes = [spread_note(self.scale, self.df_resid)]
        weak = f" (below {_WEAK}: the instruments are weak, and the intervals unreliable)"
        for name, f in self.first_stage_f.items():
            notes.append(f"Instrumented: {name}, with first-stage F = {f:.4g}")
            if f < _WEAK:
                notes[-1] += weak
        return [*notes, *super()._notes()]


def _require_instruments(instrumented: pd.Index, shares: np.ndarray) -> None:
    """`shares` measures what the instruments explain of each column, beyond the ones before."""
    if instrumented.empty:
        raise ValueError(
            "The instruments reproduce every predictor exactly, so this is ordinary least squares. "
            "After the bar, replace the doubtful predictor by its instrument; or use rb.lm()."
        )
    if shares.min() <= COLLINEAR:
        raise ValueError(
            f"There are too few instruments for {', '.join(map(repr, instrumented))}: each needs "
            "one of its own that is correlated with it. Repeat after the bar any predictor that "
            'needs none, as in "y ~ x + age | z + age".'
        )


def _first_stage_f(
    explained: np.ndarray, unexplained: np.ndarray, instrumented: np.ndarray, rows: int
) -> np.ndarray:
    """Compare what the outside instruments add to each column's first stage with what is left."""
    count, controls = len(explained), np.sum(~instrumented)
    r = qr_factor(explained[:, ~instrumented], explained[:, instrumented])
    gain = np.sum(r[controls:, controls:] ** 2, axis=0) / (count - controls)
    return gain / (unexplained[instrumented] ** 2 / (rows - count))
