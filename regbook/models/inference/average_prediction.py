"""Regression function averaging."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from regbook.formula.gaps import rows_note
from regbook.models.base.coefficients import require_alpha
from regbook.models.base.summary import Summarised, Summary
from regbook.models.inference.any_fit import LinearPredictorFit, as_fit
from regbook.models.inference.linear_combination import linear_combination

__all__ = ["average_prediction"]


@dataclass(frozen=True, repr=False)
class Average(Summarised):
    """A mean prediction, with the parts of its standard error that come from the fit and the rows.

    `df` is Welch and Satterthwaite's degrees of freedom for the two together.
    """

    estimate: float
    se_from_fit: float
    se_from_rows: float
    df: float
    title: str
    note: str

    @property
    def se(self) -> float:
        """The standard error. The two parts add as variances do."""
        return float(np.hypot(self.se_from_fit, self.se_from_rows))

    def conf_int(self, alpha: float = 0.05) -> pd.Series:
        """Return an interval at level 1 - alpha, from Student's t."""
        radius = self.se * special.stdtrit(self.df, 1 - require_alpha(alpha) / 2)
        return pd.Series({"lower": self.estimate - radius, "upper": self.estimate + radius})

    def summary(self) -> Summary:
        """Give the estimate, its 95% interval and the sources of its error."""
        row = {"estimate": self.estimate, "std. error": self.se, **self.conf_int()}
        parts = f"{self.se_from_fit:.4g} from the fit, {self.se_from_rows:.4g} from the rows"
        notes = [f"95% interval, averaging over {self.note}", f"Standard error: {parts}"]
        return Summary(self.title, pd.DataFrame(row, ["mean"]), notes)


def average_prediction(
    fit: LinearPredictorFit, new: Any, *, cov: pd.DataFrame | None = None
) -> Average:
    """Average an `lm` or `glm` fit's predictions over the rows of `new` (Sections 7.5 and 7.8.2).

    The rows count as a random sample from a population, whose mean response is wanted. By the
    delta method the variance is g'Vg + s²/r: g is the mean gradient of the r predictions, s² their
    variance, and V the coefficients' covariance, or `cov`. For `lm` this is the book's `rfase`. It
    takes the model to be right.

    >>> people = rb.load("lalonde")
    >>> fit = rb.lm("re78 ~ age + educ", people.query("treat == 1"))
    >>> round(average_prediction(fit, people.query("treat == 0")).estimate)
    6490
    """
    fit = as_fit(fit, LinearPredictorFit, "For the average alone, use fit.predict(new).mean().")
    fit.require_estimates()
    rows = fit.design.encode(new)
    if len(rows) < 2:
        raise ValueError(f"An average needs at least 2 complete rows; got {len(rows)}.")
    predictions = fit.mean_response(rows)[rows.complete]
    gradient = np.where(fit.kept, fit.mean_slope(rows) @ rows.x.to_numpy() / len(rows), 0)
    from_fit = float(linear_combination(fit, gradient, cov=cov)["std. error"])
    from_rows = float(predictions.std(ddof=1) / np.sqrt(len(rows)))
    share = np.sin(np.arctan2(from_rows, from_fit)) ** 2
    doubt = share**2 / (len(rows) - 1) + (1 - share) ** 2 / (fit.df_inference or np.nan)
    df = 1 / doubt if doubt else np.inf
    title, note = f"Average prediction: {fit.formula}", rows_note(rows)
    return Average(float(predictions.mean()), from_fit, from_rows, float(df), title, note)
