"""The choice of λ along a path, by held-out error."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from regbook.formula.gaps import rows_note
from regbook.models.base.one_standard_error import near_the_least
from regbook.models.base.summary import Summarised, Summary

if TYPE_CHECKING:
    from regbook.models.shrinkage.penalty_path import PenalisedFit, PenaltyPath


@dataclass(frozen=True, repr=False)
class PenaltyChoice(Summarised):
    """The held-out `errors` of a path, by λ, and their standard errors `se`."""

    path: "PenaltyPath"
    method: str
    errors: pd.Series
    se: pd.Series

    @property
    def best(self) -> float:
        """The λ of least error."""
        return float(self.errors.idxmin())

    @property
    def within_one_se(self) -> float:
        """The largest λ whose error is within a standard error of the least."""
        return float(near_the_least(self.errors, self.se).max())

    @cached_property
    def fit(self) -> "PenalisedFit":
        """The fit to all the rows at the best λ."""
        return self.path.at(self.best)

    @cached_property
    def fit_within_one_se(self) -> "PenalisedFit":
        """The fit to all the rows at `within_one_se`."""
        return self.path.at(self.within_one_se)

    def summary(self) -> Summary:
        """Give the two usual choices of λ, and say if the best may lie beyond those tried."""
        chosen = {"least error": self.best, "largest within one s.e.": self.within_one_se}
        table = self.errors.loc[list(chosen.values())].reset_index().set_axis(list(chosen))
        notes = [rows_note(self.path.design)]
        if self.best and self.best in (self.errors.index.min(), self.errors.index.max()):
            notes.append("The least error is at an end of the range of λ tried.")
        return Summary(f"{self.path.method}, {self.method}: {self.path.formula}", table, notes)
