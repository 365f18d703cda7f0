"""What every fitted model has in common."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, Rows
from regbook.formula.coding import Coding
from regbook.formula.rows import encode
from regbook.models.base.summary import Summarised, Summary
from regbook.text import probability_of


def rows_note(used: int, dropped: int) -> str:
    """Say how many rows a result rests on, and how many were left out."""
    return f"{used:,} rows" + f" ({dropped:,} more left out for missing values)" * bool(dropped)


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
    """A model fitted to a design. A subclass gives `title` and `_predict`."""

    title: str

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

    @copied_property
    def fittedvalues(self) -> pd.Series:
        """The prediction for each fitted row."""
        return pd.Series(self._predict(self.design)).set_axis(self.design.index)

    @property
    def resid(self) -> pd.Series:
        """The response minus the fitted values."""
        if isinstance(self.design.y.dtype, pd.CategoricalDtype):
            raise AttributeError("A classifier has no residuals; compare fittedvalues with y.")
        return (self.design.y - np.asarray(self.fittedvalues)).rename(None)

    def predict(self, new: Any) -> pd.Series:
        """Predict each row of a DataFrame or a dict of values; an incomplete row gives NaN."""
        rows = encode(self.coding, new)
        return rows.spread(self._predict(rows))

    def summary(self) -> Summary:
        """Describe the fit."""
        notes = [rows_note(self.nobs, self.dropped), *self._notes()]
        return Summary(f"{self.title}: {self.formula}", self._table(), notes)

    def _predict(self, rows: Rows) -> Any:
        raise NotImplementedError

    def _table(self) -> pd.DataFrame | None:
        return None

    def _notes(self) -> list[str]:
        return []
