"""What every fitted model has in common."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from regbook.common.arguments import require_choice
from regbook.common.text import probability_of
from regbook.formula import Design, Rows
from regbook.formula.coding import Coding
from regbook.formula.expressions import Expression
from regbook.formula.gaps import Gaps, rows_note
from regbook.models.base.redundancy import broken_redundancies
from regbook.models.base.summary import Summarised, Summary


def success_notes(design: Design) -> list[str]:
    """Say which class counts as 1, if the response is binary."""
    if design.classes is None:
        return []
    return [f"Models {probability_of(design.y.name, design.classes[1])}"]


def require_interval_options(interval: str | None, alpha: float, weights: Any) -> None:
    """Refuse an option of `predict` that would have no effect."""
    require_choice("interval", interval, (None, "confidence", "prediction"))
    if interval is None and alpha != 0.05:
        raise ValueError('alpha sets the level of an interval. Add interval="confidence".')
    if interval != "prediction" and weights is not None:
        raise ValueError('weights set the spread of new responses. Add interval="prediction".')


class copied_property(cached_property):
    """A pandas object that is computed once and handed out as a copy, which a reader may edit."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        value = super().__get__(instance, owner)
        return value if instance is None else value.copy(deep=False)

    def __set__(self, instance: Any, value: Any) -> None:  # Without this, Python skips `__get__`.
        raise AttributeError(f"{self.attrname} comes from the fit, and cannot be set.")


class Fit(Summarised):
    """A model fitted to a design. `priors` are the classes' true shares, if any were given."""

    title: str
    priors: pd.Series | None = None
    has_probabilities = True
    # What the coefficients are logs of: "" if they are on the response's scale, None if on another.
    ratio_name: Any = ""

    def __init__(self, design: Design) -> None:
        self.design = design

    @property
    def coding(self) -> Coding:
        """How the formula turns a table into columns."""
        return self.design.coding

    @property
    def formula(self) -> str:
        """The model's formula."""
        return self.coding.formula.text

    @property
    def nobs(self) -> int:
        """The number of rows fitted."""
        return len(self.design)

    @property
    def dropped(self) -> int:
        """The number of rows left out for a missing value."""
        return self.design.dropped

    @property
    def gaps(self) -> Gaps:
        """Where those values were missing."""
        return self.design.gaps

    @property
    def classes(self) -> pd.Index | None:
        """The response's classes, or None if it holds numbers."""
        return self.design.classes

    @property
    def kept(self) -> np.ndarray:
        """Mark the columns of the design that the fit uses."""
        return np.ones(len(self.coding.columns), bool)

    @copied_property
    def fittedvalues(self) -> pd.Series:
        """The prediction for each fitted row."""
        return pd.Series(self._predict(self.design)).set_axis(self.design.index)

    @property
    def resid(self) -> pd.Series:
        """The response minus the fitted values."""
        if self.design.y.dtype == "category":
            raise AttributeError("A classifier has no residuals; compare fittedvalues with y.")
        return (self.design.y - np.asarray(self.fittedvalues)).rename(None)

    def predict(
        self, new: Any, *, interval: str | None = None, alpha: float = 0.05, weights: Any = None
    ) -> Any:
        """Predict each row of a DataFrame or a dict of values; an incomplete row gives NaN.

        An `interval` gives the columns estimate, lower and upper, at level 1 - alpha: "confidence"
        is for the mean response, and "prediction" for one new response. After a weighted fit, that
        needs the new rows' `weights`, unless they have the column that held the fitted ones.
        """
        require_interval_options(interval, alpha, weights)
        rows = self._encode(new)
        if interval is None:
            return rows.spread(self._predict(rows))
        noise = self._noise(new, rows, weights) if interval == "prediction" else 0.0
        return rows.spread(self._interval(rows, alpha, noise))

    def refit(self, design: Any) -> Self:
        """Fit the same model, with the same options, to another table.

        It also takes some of this fit's rows or terms, from `design.take` or `design.with_terms`.
        """
        return self._refit(design if isinstance(design, Design) else self.design.reread(design))

    def summary(self) -> Summary:
        """Describe the fit."""
        notes = [rows_note(self), *self._notes()]
        return Summary(f"{self.title}: {self.formula}", self._table(), notes)

    def trial_refit(self, design: Design) -> Self:
        """Refit only to predict or to compare likelihoods, so with no need of standard errors."""
        return self._refit(design)

    def can_predict(self, new: Any) -> np.ndarray:
        """Mark the new rows that are complete, and need no level or effect that the fit lacks."""
        rows = self._encode(new, drop_unseen=True)
        able = rows.complete.copy()
        able[rows.complete] = ~self._broken_redundancies(rows).any(axis=1)
        return able

    def _encode(self, new: Any, *, drop_unseen: bool = False) -> Rows:
        return new if isinstance(new, Rows) else self.design.encode(new, drop_unseen=drop_unseen)

    @property
    def _fitted_columns(self) -> np.ndarray:
        return self.design.x.to_numpy()

    def _broken_redundancies(self, rows: Rows) -> np.ndarray:
        if self.kept.all():
            return np.zeros((len(rows), 0), bool)
        return broken_redundancies(self._fitted_columns, self.kept, rows.x.to_numpy())

    def _require_estimable(self, rows: Rows) -> None:
        is_new = rows is not vars(self).get("design")
        if is_new and (broken := self._broken_redundancies(rows)).any():
            row, column = np.argwhere(broken)[0]
            raise ValueError(
                f"Row {rows.index[row]} cannot be predicted. In the fitted data, "
                f"{rows.coding.columns[~self.kept][column]!r} was constant or followed from other "
                "columns, so its own effect is unknown, and this row breaks that pattern. "
                "Refit without that term."
            )

    @property
    def input_variables(self) -> list[Expression]:
        """The variables that a prediction depends on."""
        return self.design.formula.inputs

    @property
    def estimates(self) -> Any:
        """The coefficients, as one vector with standard errors, if the fit has such."""
        return None

    @property
    def n_parameters(self) -> int:
        """The number of parameters that a hypothesis test counts."""
        return int(self.estimates.kept.sum())

    def _rows(self, new: Any) -> Rows:
        """The new rows, or without any the fitted ones."""
        return self.design if new is None else self._encode(new)

    def _labelled(self, result: Any, rows: Rows) -> Any:
        """Give a Series or DataFrame the labels of `_rows`. Incomplete new rows get NaN."""
        return result.set_axis(rows.index) if rows is self.design else rows.spread(result)

    def _predict(self, rows: Rows) -> Any:
        raise NotImplementedError

    def _interval(self, rows: Rows, alpha: float, noise: Any) -> pd.DataFrame:
        """`noise` is a variance to add to that of each estimate."""
        raise ValueError(
            f"This fit ({self.title}) has no formula for an interval. Use rb.lm(), rb.glm() or "
            "rb.nls(), or measure its errors with rb.cross_validate()."
        )

    def _noise(self, new: Any, rows: Rows, weights: Any) -> Any:
        """The variance of each new response about its mean."""
        raise ValueError(
            "A prediction interval needs normal errors of known spread, as rb.lm() and rb.nls() "
            'assume. For the mean response, ask for interval="confidence".'
        )

    def _refit(self, design: Design) -> Any:
        raise NotImplementedError

    def mean_response(self, new: Any = None) -> np.ndarray:
        """The estimated mean response at new rows, or at the fitted ones."""
        return np.asarray(self.fittedvalues if new is None else self.predict(new), float)

    def mean_and_band(self, new: Any, alpha: float) -> pd.DataFrame:
        """The `estimate` of the mean, with its `lower` and `upper` limits if the fit has them."""
        return pd.DataFrame({"estimate": self.mean_response(new)})

    def ranking_scores(self, new: Any = None) -> np.ndarray:
        """What an ROC curve ranks rows by: the `mean_response`, or a stand-in between 0 and 1."""
        return self.mean_response(new)

    def _table(self) -> pd.DataFrame | None:
        return None

    def _notes(self) -> list[str]:
        return []

    def __getstate__(self) -> dict[str, Any]:
        """Leave `library` out of a pickle. It is made again when asked for."""
        return {name: value for name, value in vars(self).items() if name != "library"}
