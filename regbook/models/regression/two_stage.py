"""Instrumental variables, by two-stage least squares."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design
from regbook.formula.groups_and_instruments import with_instruments
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.least_squares import COLLINEAR, independent, require_room, solve, triangle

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
    return TwoStageFit(formula, *with_instruments(formula, data))


class TwoStageFit(CoefficientFit):
    """A two-stage fit.

    `first_stage_f` has, for each instrumented column, the F statistic of the instruments that are
    not themselves predictors. `scale` is s².
    """

    title = "Two-stage least squares"

    def __init__(self, formula: str, design: Design, instruments: Design) -> None:
        require_room(design, copies=2)
        require_room(instruments, copies=2)
        self._formula, self.instruments = formula, instruments
        x, z, y = design.x.to_numpy(), instruments.x.to_numpy(), design.y.to_numpy()
        self._useful, r = independent(triangle(z, x, y), z.shape[1])
        # The first rows of r hold the parts of x and y that the instruments explain.
        count = self._useful.sum()
        kept, _ = independent(triangle(r[:, count:-1]), x.shape[1])
        names, r = design.x.columns[kept], r[:, count:][:, [*kept, True]]
        explained, unexplained = r[:count], r[count:]
        sizes = np.linalg.norm(r[:, :-1], axis=0)
        instrumented = np.linalg.norm(unexplained[:, :-1], axis=0) > COLLINEAR * sizes
        second_stage = triangle(explained)
        _require_instruments(names[instrumented], abs(np.diag(second_stage))[:-1] / sizes)

        params, unscaled_cov, _ = solve(second_stage)
        self.df_resid = len(y) - len(params)
        self.scale = float(np.sum((r @ [*-params, 1]) ** 2) / self.df_resid)
        strength = _first_stage_f(explained[:, :-1], unexplained[:, :-1], instrumented, len(y))
        self.first_stage_f = pd.Series(strength, names[instrumented])
        labelled = pd.Series(params, names).reindex(design.x.columns)
        super().__init__(design, labelled, self.scale * unscaled_cov, self.df_resid)

    @property
    def formula(self) -> str:
        """The model's formula."""
        return self._formula

    @cached_property
    def library(self) -> Any:
        """The same fit by statsmodels' `IV2SLS`, without the redundant columns."""
        from statsmodels.sandbox.regression.gmm import IV2SLS

        x, z = self.design.x.loc[:, self.kept], self.instruments.x.loc[:, self._useful]
        return IV2SLS(self.design.y, x, z).fit()

    def _notes(self) -> list[str]:
        warning = f" (below {_WEAK}: the instruments are weak, and the intervals unreliable)"
        return [
            f"s = {np.sqrt(self.scale):.4g} on {self.df_resid:,} degrees of freedom",
            *(
                f"Instrumented: {name}, with first-stage F = {f:.4g}{warning * (f < _WEAK)}"
                for name, f in self.first_stage_f.items()
            ),
            *super()._notes(),
        ]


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
    r = triangle(explained[:, ~instrumented], explained[:, instrumented])
    gain = np.sum(r[controls:, controls:] ** 2, axis=0) / (count - controls)
    return gain / (np.sum(unexplained[:, instrumented] ** 2, axis=0) / (rows - count))
