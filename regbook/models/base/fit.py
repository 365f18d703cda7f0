"""What every fitted model has in common."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from regbook.arguments import require_choice
from regbook.formula import Design, Rows
from regbook.formula.coding import Coding
from regbook.formula.expressions import Expression
from regbook.formula.rows import encode
from regbook.models.base.summary import Summarised, Summary
from regbook.text import probability_of


def rows_note(used: int, dropped: int) -> str:
    """Say how many rows a result rests on, and how many were left out."""
    if not dropped:
        return f"{used:,} rows"
    return f"{used:,} rows ({dropped:,} more left out for missing values)"


def dropped_note(rows: Rows) -> str:
    """Return `rows_note` if any rows were left out, and nothing otherwise."""
    return rows_note(len(rows), rows.dropped) if rows.dropped else ""


def success_notes(design: Design) -> list[str]:
    """Say which class counts as 1, if the response is binary."""
    if design.classes is None:
        return []
    return [f"Models {probability_of(design.y.name, design.classes[1])}"]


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
    _ratio: Any = ""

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
        rows = self._encode(new)
        if interval is None:
            return rows.spread(self._predict(rows))
        require_choice("interval", interval, ("confidence", "prediction"))
        noise = self._noise(new, rows, weights) if interval == "prediction" else 0.0
        return rows.spread(self._interval(rows, alpha, noise))

    def refit(self, design: Any) -> Self:
        """Fit the same model, with the same options, to another table.

        It also takes some of this fit's rows or terms, from `design.take` or `design.with_terms`.
        """
        return self._refit(design if isinstance(design, Design) else self.design.reread(design))

    def summary(self) -> Summary:
        """Describe the fit."""
        notes = [rows_note(self.nobs, self.dropped), *self._notes()]
        return Summary(f"{self.title}: {self.formula}", self._table(), notes)

    def _encode(self, new: Any) -> Rows:
        return self.design.encode(new)

    def _can_predict(self, new: Any) -> np.ndarray:
        """Mark the new rows that are complete, and need no level or effect that the fit lacks."""
        rows = encode(self.coding, new, drop_unseen=True)
        able = rows.complete.copy()
        able[rows.complete] = self._is_estimable(rows)
        return able

    def _is_estimable(self, rows: Rows) -> np.ndarray:
        return np.ones(len(rows), bool)

    @property
    def _variables(self) -> list[Expression]:
        """The variables that a prediction depends on."""
        return self.design.formula.inputs

    @property
    def _estimates(self) -> Any:
        """The coefficients, in one line and with standard errors, if the fit has such."""
        return None

    @property
    def _size(self) -> int:
        """The number of parameters that a test counts."""
        return int(self._estimates.kept.sum())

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

    def _means(self, new: Any = None) -> np.ndarray:
        """The estimated mean response at new rows, or at the fitted ones."""
        return np.asarray(self.fittedvalues if new is None else self.predict(new), float)

    def _mean_and_band(self, new: Any, alpha: float) -> pd.DataFrame:
        """The `estimate` of the mean, with its `lower` and `upper` limits if the fit has them."""
        return pd.DataFrame({"estimate": self._means(new)})

    def _ranking(self, new: Any = None) -> np.ndarray:
        """What an ROC curve ranks rows by: the `_means`, or a stand-in between 0 and 1."""
        return self._means(new)

    def _table(self) -> pd.DataFrame | None:
        return None

    def _notes(self) -> list[str]:
        return []

    def __getstate__(self) -> dict[str, Any]:
        """Leave `library` out of a pickle. It is made again when asked for."""
        return {name: value for name, value in vars(self).items() if name != "library"}
