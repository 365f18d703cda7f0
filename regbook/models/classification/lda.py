"""Fisher's linear discriminant analysis."""

import numpy as np
import pandas as pd
from scipy import linalg, special

from regbook.formula import Design, Rows, design
from regbook.models.base.least_squares import COLLINEAR, qr_factor
from regbook.models.base.priors import Priors
from regbook.models.classification.linear_classifier import LogOddsClassifier

__all__ = ["lda"]


def lda(
    formula: str, data: pd.DataFrame, *, priors: Priors | None = None, leave_one_out: bool = False
) -> "DiscriminantFit":
    """Classify by normal densities that share a covariance matrix: MASS's `lda` (Section 5.6).

    The pooled covariance has divisor n - m for m classes, as in R; scikit-learn's has n. `params`
    holds the log odds against the first class, (5.12), where R prints discriminant directions.
    `priors` gives the true class shares, if not the sample's.

    With `leave_one_out=True`, R's `CV=TRUE`, `fittedvalues` and `predict_proba()` judge each row
    by the means and covariance of the others. As in R, the class shares stay those of all rows.

    >>> iris = rb.load("iris")
    >>> int((lda("Species ~ .", iris, leave_one_out=True).fittedvalues != iris["Species"]).sum())
    3
    """
    return DiscriminantFit(design(formula, data, response="classes"), priors, leave_one_out)


class DiscriminantFit(LogOddsClassifier):
    """A fitted LDA, with the class `means` and the pooled `covariance`."""

    title = "Linear discriminant analysis"

    def __init__(
        self, design: Design, priors: Priors | None = None, leave_one_out: bool = False
    ) -> None:
        super().__init__(design, priors)
        self.leave_one_out = bool(leave_one_out)
        if not design.formula.terms or not self.kept[1:].any():
            raise ValueError(f"LDA needs a predictor that varies; got {self.formula!r}.")
        self.means = design.predictors.groupby(self.codes).mean().set_axis(self.classes)
        self._centres = self.means.to_numpy()[:, self.kept[1:]]
        self._df = self.nobs - len(self.classes)
        self._root = self._within_class_qr_factor()

        slopes = self._df * linalg.cho_solve(
            (self._root, False), (self._centres - self._centres[0]).T
        )
        midpoints = (self._centres + self._centres[0]).T / 2
        intercepts = np.log(self.counts / self.counts[0]) - (slopes * midpoints).sum(axis=0)
        log_odds = np.full((len(self.kept), len(self.classes)), np.nan)
        log_odds[self.kept] = np.vstack([intercepts, slopes])
        self._set_params(log_odds[:, 1:])
        self._left_out = self._leave_each_out() if self.leave_one_out else None

    @property
    def covariance(self) -> pd.DataFrame:
        """The pooled within-class covariance matrix of the predictors that are not redundant."""
        names = self.means.columns[self.kept[1:]]
        return pd.DataFrame(self._root.T @ self._root / self._df, names, names)

    def _refit(self, design: Design) -> "DiscriminantFit":
        return DiscriminantFit(design, self.priors, self.leave_one_out)

    def _deviations(self) -> np.ndarray:
        return self.design.predictors.to_numpy()[:, self.kept[1:]] - self._centres[self.codes]

    def _within_class_qr_factor(self) -> np.ndarray:
        """Return R such that R'R is the within-class sums of squares and products."""
        width = self._centres.shape[1]
        if self._df < width:
            raise ValueError(
                f"LDA with {width:,} predictors and {len(self.classes):,} classes needs at least "
                f"{width + len(self.classes):,} rows; got {self.nobs:,}. Use fewer predictors."
            )
        root = qr_factor(self._deviations())
        between = self.counts @ (self._centres - self.shares.to_numpy() @ self._centres) ** 2
        flat = np.diag(root) ** 2 <= COLLINEAR**2 * (between + (root**2).sum(axis=0))
        if flat.any():
            raise ValueError(
                f"Within each class, {self.means.columns[self.kept[1:]][flat.argmax()]!r} is "
                "constant or follows from the predictors before it, so it gives the class away. "
                "LDA needs some spread within the classes: leave it out."
            )
        return root

    def _leave_each_out(self) -> np.ndarray:
        """Each row's probabilities from a fit to the others, with no refitting.

        Leaving out a row that lies d from the mean of its class, of size c, takes c/(c - 1) dd'
        from the sums of squares. The Sherman-Morrison formula gives the new inverse.
        """
        if self.counts.min() == 1:
            raise ValueError(
                f"The class {self.classes.tolist()[self.counts.argmin()]!r} has one row, so that "
                "row cannot be left out. Drop the class, or merge it with another."
            )
        whiten = linalg.lapack.dtrtri(self._root)[0]
        d, centres = self._deviations() @ whiten, (self._centres - self._centres[0]) @ whiten
        stretch = (self.counts / (self.counts - 1))[self.codes]
        remaining = 1 - stretch * (d**2).sum(axis=1)
        if remaining.min() < 1e-9:
            raise ValueError(
                f"Row {self.design.index[remaining.argmin()]} cannot be left out: without it, a "
                "predictor has no spread of its own within the classes. Drop the row, or any "
                "level that only it has."
            )
        distances = np.empty((self.nobs, len(centres)))
        for code, centre in enumerate(centres):
            own = (self.codes == code)[:, None]
            gap = np.where(own, stretch[:, None] * d, d + centres[self.codes] - centre)
            along = (gap * d).sum(axis=1)
            distances[:, code] = (gap**2).sum(axis=1) + stretch * along**2 / remaining
        log_priors = np.log(self.counts) + self._log_reweighting
        scores = log_priors - (self._df - 1) * distances / 2
        return special.softmax(self.design.alike(scores), axis=1)

    def _probabilities(self, rows: Rows) -> np.ndarray:
        if rows is self.design and self._left_out is not None:
            return self._left_out
        return super()._probabilities(rows)

    def _notes(self) -> list[str]:
        left_out = ["A fitted value leaves out the row itself."] if self.leave_one_out else []
        return [*super()._notes(), *left_out]
