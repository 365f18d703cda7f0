"""Classifiers that rest on linear functions of the predictors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from regbook.formula import Design, Rows
from regbook.models.base.classifier import Classifier
from regbook.models.base.least_squares import independent, qr_factor, require_room
from regbook.models.base.priors import Priors
from regbook.models.base.redundancy import redundancy_notes


class LinearClassifier(Classifier):
    """A classifier whose `params` have a row for each predictor, and a column for each function."""

    params: pd.DataFrame
    classes: pd.Index

    def __init__(self, design: Design, priors: Priors | None = None) -> None:
        if not design.formula.intercept:
            raise ValueError(
                "This classifier needs its intercept, which carries the class shares. "
                f'Remove the "- 1" or "+ 0" from {design.formula.text!r}.'
            )
        require_room(design, copies=5)
        super().__init__(design, priors)
        if len(self.classes) < 2:
            raise ValueError("A classifier needs rows from at least two classes.")
        self._within_limits(design)

    @cached_property
    def kept(self) -> np.ndarray:
        """Mark the columns of the design that do not follow from the ones before."""
        x = self.design.x.to_numpy()
        return independent(qr_factor(x), x.shape[1])[0]

    @property
    def _log_reweighting(self) -> np.ndarray:
        """log(true share / sample share), for each class."""
        true = self.shares if self.priors is None else self.priors
        return np.log(true.to_numpy() / self.shares.to_numpy())

    def _x(self, rows: Rows) -> np.ndarray:
        """Return the rows' design matrix, unless they break a redundancy of the fitted rows."""
        self._require_estimable(rows)
        return rows.x.to_numpy()

    def _refit(self, design: Design) -> "LinearClassifier":
        return type(self)(design, self.priors)

    def _table(self) -> pd.DataFrame | None:
        return self.params if self.params.shape[1] <= 8 else None

    def _notes(self) -> list[str]:
        return [*redundancy_notes(self.coding.columns[~self.kept]), *super()._notes()]


class LogOddsClassifier(LinearClassifier):
    """A model in which the log odds of each class against the first are linear: (5.18)."""

    def _set_params(self, log_odds: np.ndarray) -> None:
        """Label the sample's coefficients, and move the intercepts to suit the priors."""
        self.params = pd.DataFrame(log_odds, self.design.x.columns, self.classes[1:])
        self.params.iloc[0] += self._log_reweighting[1:] - self._log_reweighting[0]

    def _probabilities(self, rows: Rows) -> np.ndarray:
        with_baseline = np.pad(self.params.fillna(0).to_numpy(), [(0, 0), (1, 0)])
        return special.softmax(rows.alike(self._x(rows) @ with_baseline), axis=1)

    def _notes(self) -> list[str]:
        baseline = f"Coefficients are of the log odds against {self.classes[0]}."
        return [baseline, *super()._notes()]


def separation_note(separated: Sequence[bool] | pd.Series) -> list[str]:
    """Say how many of a classifier's logits have no finite estimate, if any."""
    note = (
        f"In {sum(separated):,} of the {len(separated):,} logits a plane separates some or all "
        "of the rows by class. Those logits still predict, but their coefficients mean nothing."
    )
    return [note] if any(separated) else []
