"""The multinomial logit."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from statsmodels.discrete.discrete_model import MNLogit

from regbook.common.quiet import quietly
from regbook.formula import Design, design
from regbook.formula.limits import require_memory
from regbook.models.base.basis import Basis
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.information import aic, bic
from regbook.models.base.library import NoLibraryError, library_model, require_agreement
from regbook.models.base.priors import Priors
from regbook.models.classification.linear_classifier import LogOddsClassifier
from regbook.models.classification.logits import multinomial_logit

__all__ = ["multinomial"]


def multinomial(
    formula: str, data: pd.DataFrame, *, priors: Priors | None = None
) -> "MultinomialFit":
    """Fit a multinomial logit by maximum likelihood: nnet's `multinom` (Section 5.7).

    The model is log[P(Y = i | x) / P(Y = first class | x)] = x'bᵢ, with no penalty. `params` has
    a column for each bᵢ, where R prints a row. The search runs to the maximum; R's often stops
    short. `priors`, the true class shares, moves only the intercepts (Section 5.8.2.2).

    >>> fit = multinomial("Species ~ Sepal.Length", rb.load("iris"))
    >>> fit.params.loc["Sepal.Length"].round(2).to_dict()
    {'versicolor': 4.82, 'virginica': 6.85}
    """
    return MultinomialFit(design(formula, data, response="classes"), priors)


class MultinomialFit(LogOddsClassifier):
    """A fitted multinomial logit. `separated` is true if some coefficients have no finite estimate.

    `bse`, `tvalues` and `pvalues` are laid out like `params`. They, `llf` and `aic` describe the
    sample as it was drawn, whatever the priors.
    """

    title, ratio_name = "Multinomial logit", "odds ratio"
    n_variances = 0
    aic, bic = property(aic), property(bic)

    def __init__(self, design: Design, priors: Priors | None = None) -> None:
        super().__init__(design, priors)
        size = design.x.shape[1] * (len(self.classes) - 1)
        what = f"A multinomial logit of {size:,} coefficients on {self.nobs:,} rows"
        cells = size**2 + self.nobs * len(self.classes)
        require_memory(48 * cells, what, "Use fewer classes or predictors, or rb.lda().")
        logit = multinomial_logit(Basis(design.x.to_numpy()), self.codes)
        self.llf, self.separated = logit.llf, logit.separated
        self._set_params(logit.params)
        labels = pd.MultiIndex.from_product([self.params.columns, self.params.index])
        stacked = pd.Series(self.params.to_numpy().ravel("F"), labels)
        self._stacked = CoefficientFit(design, stacked, logit.cov)
        self._stacked.separated = self.separated

    @property
    def deviance(self) -> float:
        """Minus twice the log-likelihood."""
        return -2 * self.llf

    misfit = deviance

    @property
    def bse(self) -> pd.DataFrame:
        """The coefficients' standard errors."""
        return self._like_params(self._stacked.bse)

    @property
    def tvalues(self) -> pd.DataFrame:
        """Each coefficient divided by its standard error."""
        return self._like_params(self._stacked.tvalues)

    @property
    def pvalues(self) -> pd.DataFrame:
        """The two-sided p-value of each coefficient against zero."""
        return self._like_params(self._stacked.pvalues)

    def cov_params(self) -> pd.DataFrame:
        """Return the coefficients' covariance matrix, labelled by class and predictor."""
        return self._stacked.cov_params()

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Return Wald intervals at level 1 - alpha, labelled by class and predictor."""
        return self._stacked.conf_int(alpha)

    @cached_property
    def library(self) -> Any:
        """statsmodels' result for this model, as from `smf.mnlogit`, with the classes in order."""
        if self.priors is not None:
            raise NoLibraryError("statsmodels cannot correct for priors. Fit without them.")
        params, bse = self.params.to_numpy(), self.bse.to_numpy()
        with quietly():
            model = library_model(self, MNLogit)
            results = model.fit(params.ravel("F"), disp=False)
            require_agreement([params, bse], [results.params, results.bse], 1e-4 * bse)
        return results

    @property
    def estimates(self) -> CoefficientFit:
        """The coefficients as one vector, class after class."""
        return self._stacked

    def with_errors(self, name: str, root: np.ndarray, df_inference: float) -> Self:
        """Return a copy whose covariance is `root @ root.T`."""
        other = copy(self)
        other._stacked = self._stacked.with_errors(name, root, df_inference)
        return other

    def misfit_with(self, columns: np.ndarray) -> tuple[float, int]:
        """The χ² misfit of a fit to the marked columns alone, and its number of coefficients."""
        x = Basis(self.design.x.to_numpy()[:, columns])
        return -2 * multinomial_logit(x, self.codes).llf, len(x.r) * (len(self.classes) - 1)

    def _like_params(self, stacked: pd.Series) -> pd.DataFrame:
        table = stacked.to_numpy().reshape(self.params.shape, order="F")
        return pd.DataFrame(table, self.params.index, self.params.columns)

    def _table(self) -> pd.DataFrame:
        return self._stacked._table()

    def _notes(self) -> list[str]:
        warning = (
            "A plane separates some or all of the rows by class. The fit still predicts, but "
            "some coefficients have no finite estimate: do not interpret or test them."
        )
        fit = f"Deviance {self.deviance:.2f}, AIC {self.aic:.2f}"
        notes = [fit, *super()._notes()]
        return [*notes, warning] if self.separated else notes
