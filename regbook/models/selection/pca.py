"""Principal components."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, Rows, design
from regbook.formula.gaps import rows_note
from regbook.formula.limits import require_memory
from regbook.formula.standardising import Standardiser, require_varying
from regbook.models.base.least_squares import qr_factor
from regbook.models.base.summary import Summarised, Summary

__all__ = ["pca"]


def pca(data: pd.DataFrame, scale: bool = False) -> "Components":
    """Find the principal components of all the columns: R's `prcomp` (Sections 8.7 and 9.9.3).

    The columns are centred, and with `scale=True` divided by their standard deviations. Every
    variance has the divisor n - 1. A component's sign is arbitrary, so R's may differ: here its
    largest loading is positive. Rows with a missing value are left out and counted.

    >>> pca(rb.load("iris").iloc[:, :4], scale=True).variance_share.round(2).tolist()
    [0.73, 0.23, 0.04, 0.01]
    """
    return Components(design("~ .", data, response=None), scale)


class Components(Summarised):
    """Components PC1, PC2, ..., with standard deviations `sdev` and a column of `loadings` each.

    A row's score is its values, less `means` and divided by `units`, times the loadings.
    """

    def __init__(self, design: Design, scale: bool = False) -> None:
        for variable, levels in design.coding.levels.items():
            if levels.dtype != bool:
                raise ValueError(
                    f"Principal components need numbers, and {variable.label!r} holds classes, "
                    f"such as {levels.tolist()[0]!r}. Drop it, or code it with pd.get_dummies()."
                )
        self.design, self.is_scaled = design, scale
        labels = [variable.label for variable in design.formula.predictors]
        self.nobs, self.dropped, width = len(design), design.dropped, len(labels)
        what = f"The components of {self.nobs:,} rows and {width:,} columns"
        require_memory(8 * width * (3 * self.nobs + 6 * min(width, self.nobs)), what, "Use fewer.")
        x = design.predictors.set_axis(labels, axis=1)
        if not np.ptp(x.to_numpy(), axis=0).any():
            raise ValueError("No column varies, so there are no components. Give differing rows.")
        if scale:
            require_varying(x)
        self._standardise = Standardiser(x.to_numpy(), scale=scale)
        self.means = pd.Series(self._standardise.means, x.columns)
        self.units = pd.Series(self._standardise.spreads, x.columns)
        z = self._standardise(x.to_numpy())
        _, singular, axes = np.linalg.svd(
            qr_factor(z) if len(z) > width else z, full_matrices=False
        )
        # Rounding lets the first of two equal loadings decide, whatever their last digits.
        axes *= np.sign(axes[np.arange(len(axes)), abs(axes).round(10).argmax(axis=1)])[:, None]
        names = [f"PC{number}" for number in range(1, len(axes) + 1)]
        self.sdev = pd.Series(singular / np.sqrt(self.nobs - 1), names, name="std. deviation")
        self.loadings = pd.DataFrame(axes.T, x.columns, names)

    @property
    def variance_share(self) -> pd.Series:
        """Each component's share of the total variance."""
        return (self.sdev**2 / np.sum(self.sdev**2)).rename("share of variance")

    @property
    def cumulative_share(self) -> pd.Series:
        """The share of the total variance in the components up to each."""
        return self.variance_share.cumsum().rename("cumulative share")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The components' values on the complete rows."""
        return self._scores(self.design).set_axis(self.design.index)

    def predict(self, new: Any) -> pd.DataFrame:
        """Score new rows, with the fitted means and scales; an incomplete row gives NaN."""
        rows = self.design.encode(new)
        return rows.spread(self._scores(rows))

    def summary(self) -> Summary:
        """Give each component's standard deviation and share of the variance."""
        shares = [self.variance_share.round(4), self.cumulative_share.round(4)]
        kind = "standardised" if self.is_scaled else "centred"
        title = f"Principal components of {len(self.means):,} {kind} columns"
        table = pd.concat([self.sdev, *shares], axis=1)
        return Summary(title, table, [rows_note(self.design)])

    def _scores(self, rows: Rows) -> pd.DataFrame:
        scores = rows.alike(
            self._standardise(rows.predictors.to_numpy()) @ self.loadings.to_numpy()
        )
        return pd.DataFrame(scores, columns=self.sdev.index, copy=False)
