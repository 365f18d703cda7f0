"""Fits that have coefficients: their standard errors, tests and intervals."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from regbook.common.arguments import require_share
from regbook.formula import Design, Rows
from regbook.models.base.fit import Fit
from regbook.models.base.redundancy import redundancy_notes


def require_alpha(alpha: float) -> float:
    """Return the chance that an interval misses. A confidence level in its place is refused."""
    if require_share("alpha", alpha) > 0.5:
        raise ValueError(
            f"alpha is the chance of a miss, at most 0.5; got {alpha!r}. For a level of "
            f"{100 * alpha:g}%, give alpha={1 - alpha:.6g}."
        )
    return float(alpha)


def matrix_root(cov: np.ndarray) -> np.ndarray:
    """Return R such that RR' is a covariance matrix, whatever the units of its variables."""
    sizes = np.sqrt(np.diag(cov)) + 1e-300
    values, vectors = np.linalg.eigh(cov / sizes / sizes[:, None])
    return sizes[:, None] * vectors * np.sqrt(values.clip(0))


class CoefficientFit(Fit):
    """A fit with estimates `params`, NaN for a redundant column, and their covariance.

    Tests and intervals use Student's t on `df_inference` degrees of freedom; infinity makes it
    the normal distribution. `separated` is true if some, the `unbounded`, grow without limit.
    """

    separated = False
    unbounded: Sequence[str] = ()
    has_intervals = True
    averages = "geometric means"  # What exp() of a prediction is, if the response is a log.
    errors = ""  # The kind of standard errors, where they are not the model's own.
    _robust: Callable[[Any], Any] | None = None
    _root: np.ndarray | None = None

    def __init__(
        self, design: Design, params: pd.Series, cov: np.ndarray, df_inference: float = np.inf
    ) -> None:
        self.design = design
        self._set_estimates(params, cov, df_inference)

    def _set_estimates(self, params: pd.Series, cov: np.ndarray, df_inference: float) -> None:
        self._params = params
        self.df_inference = self.model_df = df_inference
        self._cov = self.model_cov = cov

    def with_errors(
        self, name: str, root: np.ndarray, df_inference: float, robust: Callable | None = None
    ) -> Self:
        """Return a copy whose covariance is `root @ root.T`. `robust` does the same to a refit."""
        other = copy(self)
        vars(other).pop("library", None)
        other.errors, other.df_inference, other._robust = name, df_inference, robust
        other._root, other._cov = root, root @ root.T
        return other

    def refit(self, design: Any) -> Self:
        """Fit the same model, with the same options and kind of errors, to another table."""
        again = super().refit(design)
        return again if self._robust is None else self._robust(again)

    @property
    def params(self) -> pd.Series:
        """The estimated coefficients."""
        return self._params.copy(deep=False)

    @property
    def kept(self) -> np.ndarray:
        """Mark the coefficients that could be estimated."""
        return ~np.isnan(self._params.to_numpy())

    def cov_params(self) -> pd.DataFrame:
        """Return the estimated covariance matrix of the coefficients: R's `vcov`."""
        names = self.params.index
        estimated = pd.DataFrame(self._cov, names[self.kept], names[self.kept])
        return estimated.reindex(index=names, columns=names)

    @property
    def bse(self) -> pd.Series:
        """The coefficients' standard errors."""
        names = self.params.index
        return pd.Series(np.sqrt(np.diag(self._cov)), names[self.kept]).reindex(names)

    @property
    def tvalues(self) -> pd.Series:
        """Each coefficient divided by its standard error."""
        return self.params / self.bse

    @property
    def pvalues(self) -> pd.Series:
        """The two-sided p-value of each coefficient against zero."""
        return 2 * special.stdtr(self.df_inference, -self.tvalues.abs())

    def multiplier(self, alpha: float = 0.05) -> float:
        """Return the number of standard errors that an interval at level 1 - alpha reaches out."""
        return float(special.stdtrit(self.df_inference, 1 - require_alpha(alpha) / 2))

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Return Wald intervals, estimate ± multiplier × standard error, at level 1 - alpha."""
        radius = self.multiplier(alpha) * self.bse
        return pd.DataFrame({"lower": self.params - radius, "upper": self.params + radius})

    def cov_root(self) -> np.ndarray:
        """R, where RR' is the covariance. It keeps its digits if columns are nearly collinear."""
        return matrix_root(self._cov) if self._root is None else self._root

    @property
    def estimates(self) -> "CoefficientFit":
        """This fit, whose coefficients are one vector already."""
        return self

    def mean_and_band(self, new: Any, alpha: float) -> pd.DataFrame:
        """The `estimate` of the mean, with its `lower` and `upper` limits."""
        if not self.has_intervals:
            return super().mean_and_band(new, alpha)
        return self.predict(new, interval="confidence", alpha=alpha)

    def _interval(self, rows: Rows, alpha: float, noise: Any) -> pd.DataFrame:
        if not self.has_intervals:
            return super()._interval(rows, alpha, noise)
        self.require_estimates()
        centre, slopes = self._linearised(rows)
        radius = self.multiplier(alpha) * np.sqrt(
            np.sum((slopes @ self.cov_root()) ** 2, 1) + noise
        )
        return pd.DataFrame(
            {"estimate": centre, "lower": centre - radius, "upper": centre + radius}
        )

    def _linearised(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """What an interval is built around, and its slopes with respect to the coefficients."""
        return self._linear(rows), rows.x.to_numpy()[:, self.kept]

    def _predict(self, rows: Rows) -> Any:
        return self._linear(rows)

    def _linear(self, rows: Rows) -> np.ndarray:
        self._require_estimable(rows)
        return rows.alike(rows.x.to_numpy() @ self.params.fillna(0).to_numpy()) + rows.offset

    def require_estimates(self) -> None:
        """Refuse a fit that is separated."""
        if self.separated:
            raise ValueError(
                "This fit is separated, so some coefficients have no estimate or standard error. "
                "Drop the predictor that separates, or merge its rare levels."
            )

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "estimate": self.params,
                "std. error": self.bse,
                "z" if np.isinf(self.df_inference) else "t": self.tvalues.round(2),
                "p-value": self.pvalues.map(_p_value, na_action="ignore"),
            }
        )

    def _notes(self) -> list[str]:
        notes = redundancy_notes(
            n for n in self.params.index[~self.kept] if n not in self.unbounded
        )
        return [f"Standard errors: {self.errors}", *notes] if self.errors else notes


def _p_value(p: float) -> str:
    return "< 1e-15" if p < 1e-15 else f"{p:.2g}"
