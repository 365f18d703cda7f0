"""Generalised linear models."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special
from statsmodels.genmod.generalized_linear_model import GLM

from regbook.common.arguments import require_choice
from regbook.common.quiet import quietly
from regbook.common.text import some_of
from regbook.formula import Design, Rows, design
from regbook.models.base.basis import Basis
from regbook.models.base.classifier import Classifier
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import require_interval_options, success_notes
from regbook.models.base.information import aic, bic
from regbook.models.base.least_squares import Working, require_room
from regbook.models.base.library import NoLibraryError, library_model, require_same_estimates
from regbook.models.regression.families import Family
from regbook.models.regression.likelihood import Likelihood
from regbook.models.regression.maximising import maximise

__all__ = ["glm"]


def glm(
    formula: str,
    data: pd.DataFrame,
    *,
    family: str = "binomial",
    link: str | None = None,
    weights: Any = None,
    allow_separation: bool = False,
) -> "GeneralizedFit":
    """Fit link(μ) = x'β by maximum likelihood: R's `glm` and `glm.nb` (Sections 4.2 to 4.4).

    | `family`              | variance  | links, the default first              |
    | --------------------- | --------- | ------------------------------------- |
    | `"binomial"`          | μ(1 - μ)  | logit, probit, cloglog, log, identity |
    | `"quasibinomial"`     | φμ(1 - μ) | the same                              |
    | `"poisson"`           | μ         | log, identity, sqrt                   |
    | `"quasipoisson"`      | φμ        | the same                              |
    | `"negative_binomial"` | μ + μ²/θ  | the same                              |
    | `"gaussian"`          | φ         | identity, log, inverse                |
    | `"gamma"`             | φμ²       | inverse, log, identity                |

    A binomial response is 0/1, true/false or two classes, of which the second counts as 1; or
    `cbind(successes, failures)`; or a share, with the numbers of trials as `weights`. The formula
    may hold an `offset()`.

    Unlike R's, the default family is the binomial, `predict` gives the mean, and `conf_int` is
    Wald's. A fit that does not converge is an error. So is separation, in which some coefficients
    grow without limit; `allow_separation=True` returns such a fit, for its predictions.
    The Gaussian with another link, and the gamma or negative binomial with an identity or sqrt
    link, can have several maxima. As in R, the one found may not be the highest.

    >>> glm("Diab ~ Gluc", rb.load("pima")).predict({"Gluc": 150}).round(2).tolist()
    [0.58]
    """
    rules = Family(family, link)
    response: Any = "trials" if rules.high == 1 else "number"
    rows = design(formula, data, response=response, weights=weights, allow_offset=True)
    return GeneralizedFit(rows, rules, allow_separation)


class SeparationError(ValueError):
    """The likelihood has no maximum, because some rows can be fitted perfectly."""


class GeneralizedFit(CoefficientFit, Classifier):
    """A fitted generalised linear model.

    `scale` is the dispersion φ, and `theta` the negative binomial's θ. `unbounded` names the
    coefficients that grow without limit under separation; they have no standard errors.
    """

    aic, bic = property(aic), property(bic)

    def __init__(self, design: Design, rules: Family, allow_separation: bool = False) -> None:
        design = rules.checked(design)
        require_room(design, copies=3)
        basis, ones = Basis(design.x.to_numpy()), np.ones(len(design))
        weights = ones if design.weights is None else design.weights
        likelihood = Likelihood(rules, basis.x, design.y.to_numpy(), weights, design.offset * ones)
        likelihood, maximum, self.steps = maximise(likelihood)
        self._asked, self._rules, self._point = rules, likelihood.family, maximum.point
        self._null = replace(likelihood, x=np.empty((len(design), 0)))
        self.family, self.link, self.theta = rules.name, rules.link, self._rules.theta
        self.n_variances = int(self.family not in ("binomial", "poisson"))
        self.allow_separation = allow_separation
        self.title = f"Generalised linear model ({self.family}, {self.link} link)"
        self.deviance = float(self._point.deviances.sum())
        self.df_resid = len(design) - len(basis.r)
        self.pearson_chi2 = float(self._point.pearson @ self._point.pearson)
        self.scale = 1.0 if rules.discrete else self.pearson_chi2 / (self.df_resid or np.nan)

        names, unbounded = design.x.columns, _unbounded(maximum.runaway, basis)
        self.unbounded = names[basis.kept][unbounded].tolist()
        self.separated = bool(self.unbounded)
        root = basis.restore(linalg.solve_triangular(maximum.r, np.eye(len(basis.r))))
        root[unbounded] = np.nan
        params = pd.Series(basis.params(self._point.params), names)
        df_inference = np.inf if rules.discrete else self.df_resid
        self._root = np.sqrt(self.scale) * root
        super().__init__(design, params, self._root @ self._root.T, df_inference)
        if self.separated and not self.allow_separation:
            raise SeparationError(
                f"{self._separation()} Drop such a predictor or merge its rare levels; or, if you "
                "need only predictions, pass allow_separation=True."
            )

    def predict(
        self,
        new: Any,
        *,
        scale: str = "response",
        interval: str | None = None,
        alpha: float = 0.05,
        weights: Any = None,
    ) -> Any:
        """Predict the mean at each new row, or with `scale="link"` the linear predictor.

        `interval="confidence"` gives the columns estimate, lower and upper. The interval is made on
        the scale of the link, so it stays within the means that the family allows.
        """
        require_choice("scale", scale, ("response", "link"))
        require_interval_options(interval, alpha, weights)
        if interval is None:
            rows = self._encode(new)
            return rows.spread(self._linear(rows) if scale == "link" else self._predict(rows))
        linear = super().predict(new, interval=interval, alpha=alpha, weights=weights)
        if scale == "link":
            return linear
        ends = self._rules.mean_range(*linear.to_numpy().T)
        return linear.assign(estimate=self._rules.mean(linear["estimate"].to_numpy()), **ends)

    @property
    def linear_predictor(self) -> pd.Series:
        """x'β, plus any offset, at each fitted row."""
        return self._by_row(self._point.linear)

    @property
    def working_weights(self) -> pd.Series:
        """Each row's weight in the last least-squares step."""
        return self._by_row(self._point.root**2)

    @property
    def resid_working(self) -> pd.Series:
        """The residuals on the scale of the link."""
        return self._by_row(self._point.pearson / self._point.root)

    @property
    def resid_pearson(self) -> pd.Series:
        """The residuals, each divided by its standard deviation at dispersion 1."""
        return self._by_row(self._point.pearson)

    @property
    def resid_deviance(self) -> pd.Series:
        """The signed square root of each row's part of the deviance."""
        return self._by_row(np.copysign(np.sqrt(self._point.deviances), self._point.pearson))

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with only the intercept and the offset, where the formula has them."""
        return self._deviance_with(np.arange(len(self.kept)) < self.design.formula.intercept)[0]

    @cached_property
    def llf(self) -> float:
        """The log-likelihood, as R's `logLik` has it. A quasi family has none, and gives NaN."""
        y, weights, mean = self._null.y, self._null.weights, self._point.mean
        if self.family.startswith("quasi"):
            return np.nan
        if self.family == "binomial":
            shares = y % 1 > 0  # A perfect fit to a 0 or a 1 has likelihood 1.
            trials, y = weights[shares], y[shares]
            ways = -np.log1p(trials) - special.betaln(trials * y + 1, trials * (1 - y) + 1)
            perfect = ways - trials * (special.entr(y) + special.entr(1 - y))
            return float(perfect.sum() - self.deviance / 2)
        if self.deviance == 0 and not self._rules.discrete:
            return np.inf
        if self.family == "gaussian":
            spread = np.log(2 * np.pi * self.deviance / self.nobs / weights)
            return float(-np.sum(spread + 1) / 2)
        scale = 1.0 if self._rules.discrete else self.deviance / weights.sum()
        return float(self._rules.library.loglike(y, mean, freq_weights=weights, scale=scale))

    @cached_property
    def library(self) -> Any:
        """statsmodels' result for this model, as from `smf.glm`. It takes θ as known."""
        rows, rules, y, options = self.design, self._rules, self.design.y, {}
        if rows.formula.offsets:
            raise NoLibraryError(
                "A fit with an offset has no .library, since statsmodels would leave the offset "
                "out of every prediction for new rows. Call smf.glm(formula, data, family=..., "
                "offset=...).fit(), and give predict() the new rows' offset= too."
            )
        if self.family.startswith("quasi"):
            raise NoLibraryError(
                f"A {self.family} fit has no .library, since statsmodels would report a likelihood "
                "and an AIC that do not exist. Call smf.glm(formula, data, family=...)"
                '.fit(scale="X2", use_t=True), and ignore its llf, aic and bic.'
            )
        if self.family == "binomial" and (y % 1).any():  # Only counts give it the right likelihood.
            y = pd.DataFrame({y.name: y, "failures": 1 - y}).mul(rows.weights, axis=0)
        elif rows.weights is not None:
            options["var_weights"] = rows.weights
        with quietly():
            model = library_model(self, GLM, y, family=rules.library, **options)
            dispersion = {} if rules.discrete else {"scale": "X2", "use_t": True}
            results = model.fit(self.params.to_numpy(), **dispersion)
            require_same_estimates(self, results)
        return results

    @property
    def ratio_name(self) -> str | None:
        """What the coefficients are logs of."""
        if self.link != "log":
            return {"logit": "odds ratio", "identity": ""}.get(self.link)
        if self.family in ("gaussian", "gamma"):
            return "ratio of means"
        return "risk ratio" if self._rules.high == 1 else "rate ratio"

    def _by_row(self, values: np.ndarray) -> pd.Series:
        return pd.Series(values, self.design.index)

    def _refit(self, design: Design) -> "GeneralizedFit":
        return GeneralizedFit(design, self._asked, self.allow_separation)

    @property
    def misfit(self) -> float:
        """Deviances at different θ cannot be compared, so there -2 log-likelihood stands in."""
        return -2 * self.llf if self.theta else self.deviance

    def misfit_with(self, columns: np.ndarray) -> tuple[float, int]:
        """The χ² misfit of a fit to the marked columns alone, and its number of coefficients."""
        deviance, count = self._deviance_with(columns)
        return deviance / self.scale, count

    def _deviance_with(self, columns: np.ndarray) -> tuple[float, int]:
        """The deviance, at this θ, with only the marked columns; and how many of them count."""
        x = self.design.x.to_numpy()[:, columns]
        if not x.any():
            point = self._null.at(np.empty(0))
            return (float(point.deviances.sum()) if point else np.inf), 0
        x = Basis(x).x
        return float(maximise(replace(self._null, x=x)).maximum.point.deviances.sum()), x.shape[1]

    def _require_classes(self, purpose: str) -> pd.Index:
        """A share of trials is a chance of 1."""
        if self.classes is None and self._rules.high == 1:
            return pd.Index([0, 1])
        return super()._require_classes(purpose)

    def trial_refit(self, design: Design) -> "GeneralizedFit":
        """Refit only to compare or to predict, which a separated fit can do."""
        return GeneralizedFit(design, self._asked, allow_separation=True)

    def _predict(self, rows: Rows) -> np.ndarray:
        return self._rules.mean(self._linear(rows))

    def working(self) -> Working:
        """The least-squares problem at the optimum, on which the diagnostics build."""
        self.require_estimates()
        x = self.design.x.to_numpy()[:, self.kept]
        return Working(x, self._point.pearson / self._point.root, self._point.root**2)

    def deviance_residuals(self) -> np.ndarray:
        """The signed roots of the rows' parts of the deviance."""
        return self.resid_deviance.to_numpy()

    def mean_slope(self, rows: Rows) -> np.ndarray:
        """The rate at which each row's mean changes with its linear predictor."""
        return self._rules.library.link.inverse_deriv(self._linear(rows))

    def _separation(self) -> str:
        return (
            f"Separation: the model can predict {self.design.y.name!r} perfectly in some rows, so "
            "the likelihood has no maximum and these coefficients grow without limit: "
            f"{some_of(map(repr, self.unbounded), 8)}."
        )

    def _notes(self) -> list[str]:
        measures = [f"Deviance {self.deviance:.5g} on {self.df_resid:,} degrees of freedom"]
        if not np.isnan(self.aic):
            measures.append(f"AIC {self.aic:.5g}")
        if not self._rules.discrete:
            measures.append(f"dispersion {self.scale:.4g}")
        if self.theta:
            measures.append(f"θ = {self.theta:.4g}")
        notes, mean = [*success_notes(self.design), "; ".join(measures)], self._point.mean
        if self.separated:
            notes.append(f"{self._separation()} Their values mean nothing.")
        elif self._rules.high == 1 and (certain := np.sum(np.minimum(mean, 1 - mean) < 1e-14)):
            notes.append(
                f"Fitted probabilities of 0 or 1 to 14 decimals: {certain:,}. The fit did converge."
            )
        return [*notes, *super()._notes()]


def _unbounded(runaway: np.ndarray | None, basis: Basis) -> np.ndarray:
    """Mark the coefficients that take part in a runaway direction, in any units."""
    if runaway is None:
        return np.zeros(len(basis.r), bool)
    return np.linalg.norm(basis.restore(runaway), axis=1) * np.linalg.norm(basis.r, axis=0) > 1e-6
