"""How much each row moves a fit, without refitting."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula.gaps import rows_note
from regbook.models.base.summary import Summarised, Summary
from regbook.models.inference.any_fit import LinearPredictorFit, as_fit
from regbook.models.inference.lone_rows import describe_lone_row
from regbook.models.inference.sandwich import orthonormal

__all__ = ["influence"]


def influence(fit: Any) -> "Influence":
    """Find what deleting each row would do to an `lm` or `glm`: R's `influence` (Section 6.8.1).

    Deleting row i takes (X'WX)⁻¹ xᵢ wᵢ rᵢ / (1 - hᵢ) from the coefficients, where hᵢ is its
    leverage (Section 6.16.2). For `lm` that is exact. For `glm` it is one Newton step towards the
    refit; R takes that step with deviance residuals, so its changes differ somewhat.

    >>> rb.influence(rb.lm("mpg ~ wt", rb.load("mtcars"))).dfbeta.iloc[16].round(3).to_dict()
    {'Intercept': -1.461, 'wt': 0.525}
    """
    return Influence(fit)


class Influence(Summarised):
    """Measures of influence, with an entry for each fitted row.

    `leverage`, `cooks_distance` and the `studentised` residuals are as in R. Where a row alone
    decides a coefficient, so that its leverage is 1, the other measures are NaN.
    """

    def __init__(self, fit: Any) -> None:
        fit = as_fit(fit, LinearPredictorFit)
        x, residuals = (working := fit.working()).weighted()
        q, inverse = orthonormal(x, working.r)
        leverage = np.einsum("ij,ij->i", q, q)
        left_out = residuals / np.where(leverage < 1 - 1e-9, 1 - leverage, np.nan)
        self._q, self._inverse, self._left_out = q, inverse, left_out

        self.fit, index = fit, fit.design.index
        self.leverage = pd.Series(leverage, index, name="leverage")
        distances = left_out**2 * self.leverage / (fit.scale * x.shape[1])
        self.cooks_distance = distances.rename("Cook's distance")
        self.studentised = pd.Series(
            _studentised(fit, residuals, left_out, leverage), index, name="studentised residual"
        )

    @cached_property
    def dfbeta(self) -> pd.DataFrame:
        """The coefficients of the full fit minus those of the fit without the row."""
        changes, names = (self._inverse @ self._q.T * self._left_out).T, self.fit.params.index
        table = pd.DataFrame(changes, self.leverage.index, names[self.fit.kept], copy=False)
        return table.reindex(columns=names)

    @cached_property
    def scaled(self) -> pd.DataFrame:
        """`dfbeta`, divided by the full fit's standard errors."""
        return self.dfbeta / self.fit.bse

    @cached_property
    def largest(self) -> pd.Series:
        """The largest absolute value in each row of `scaled`."""
        return self.scaled.abs().max(axis=1).rename("largest change (standard errors)")

    def summary(self) -> Summary:
        """List the five rows whose deletion would move some coefficient furthest."""
        table = pd.concat([self.largest, self.leverage, self.cooks_distance], axis=1)
        worst = np.argsort(-self.largest.to_numpy(), kind="stable")[:5]
        table = table.iloc[worst].map(lambda size: float(f"{size:.4g}"))
        sizes = self.scaled.iloc[worst].abs().fillna(-1)
        table.insert(1, "in", sizes.idxmax(axis=1).to_numpy())
        notes = [f"The most influential of {rows_note(self.fit)}"]
        if len(alone := np.flatnonzero(self.dfbeta.isna().all(axis=1))):
            first = describe_lone_row(self.fit.design, alone[0])
            notes.append(f"Rows that alone decide a coefficient: {len(alone):,}, first {first}")
        return Summary(f"Influence: {self.fit.formula}", table, notes)


@np.errstate(invalid="ignore", divide="ignore")
def _studentised(
    fit: LinearPredictorFit, pearson: np.ndarray, left_out: np.ndarray, leverage: np.ndarray
) -> np.ndarray:
    """R's `rstudent`: each residual, in standard deviations that were estimated without its row."""
    deviance = fit.deviance_residuals()
    sizes = np.copysign(np.sqrt(deviance**2 + leverage * pearson * left_out), deviance)
    if not fit.n_variances:
        return sizes
    rest = (deviance @ deviance - deviance**2 / (1 - leverage)).clip(0)
    return sizes / np.sqrt(rest / (fit.df_resid - 1))
