"""Generalised linear models."""

import warnings
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special
from statsmodels.genmod import generalized_linear_model as sm
from statsmodels.tools.sm_exceptions import DomainWarning

from regbook.arguments import require_choice
from regbook.formula import Design, Rows, design
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import success_notes
from regbook.models.base.least_squares import independent, require_room, triangle
from regbook.models.regression.families import Family
from regbook.models.regression.reweighting import Likelihood, Maximum
from regbook.threads import one_blas_thread

__all__ = ["glm"]

_MOST_ROUNDS = 100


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

    A binomial response is 0/1, true/false or two classes, of which the second counts as 1; or a
    share, with the numbers of trials as `weights`. The formula may hold an `offset()`.

    Unlike R's, the default family is the binomial, `predict` gives the mean, and `conf_int` is
    Wald's. A fit that does not converge is an error. So is separation, in which some coefficients
    grow without limit; `allow_separation=True` returns such a fit, for its predictions.

    >>> glm("Diab ~ Gluc", rb.load("pima")).predict({"Gluc": 150}).round(2).tolist()
    [0.58]
    """
    response: Any = "either" if Family(family, link).high == 1 else "number"
    rows = design(formula, data, response=response, weights=weights, allow_offset=True)
    return GeneralizedFit(rows, family, link, allow_separation)


class SeparationError(ValueError):
    """The likelihood has no maximum, because some rows can be fitted perfectly."""


class GeneralizedFit(CoefficientFit):
    """A fitted generalised linear model.

    `scale` is the dispersion φ, and `theta` the negative binomial's θ. `unbounded` names the
    coefficients that grow without limit under separation; they have no standard errors.
    """

    @one_blas_thread()
    def __init__(
        self,
        design: Design,
        family: str = "binomial",
        link: str | None = None,
        allow_separation: bool = False,
    ) -> None:
        rules = Family(family, link)
        design = rules.checked(design)
        require_room(design, copies=3)
        x, ones = design.x.to_numpy(), np.ones(len(design))
        kept, r = independent(triangle(x), x.shape[1])
        if not kept.any():
            raise ValueError("Every predictor is 0 in every row. Keep the intercept.")
        weights = ones if design.weights is None else design.weights
        data = (x if kept.all() else x[:, kept], design.y.to_numpy(), weights, design.offset * ones)
        self._likelihood, maximum = _maximise(Likelihood(rules, *data))
        self._point, self._rules, self.steps = maximum.point, self._likelihood.family, maximum.steps
        self.family, self.link, self.allow_separation = family, self._rules.link, allow_separation
        self.title = f"Generalised linear model ({family}, {self.link} link)"
        self.theta = self._rules.theta
        self.deviance, self.df_resid = float(self._point.deviances.sum()), len(design) - len(r)
        self.pearson_chi2 = float(self._point.pearson @ self._point.pearson)
        self.scale = 1.0 if self._rules.discrete else self.pearson_chi2 / (self.df_resid or np.nan)

        names, unbounded = design.x.columns, _unbounded(maximum.runaway, r)
        self.unbounded = names[kept][unbounded].tolist()
        inverse = linalg.solve_triangular(maximum.r, np.eye(len(r)))
        inverse[unbounded] = np.nan
        self._unscaled_cov = inverse @ inverse.T
        params = pd.Series(self._point.params, names[kept]).reindex(names)
        df_inference = np.inf if self._rules.discrete else self.df_resid
        super().__init__(design, params, self.scale * self._unscaled_cov, df_inference)
        if self.separated and not allow_separation:
            raise SeparationError(
                f"{self._separation()} Drop such a predictor or merge its rare levels; or, if you "
                "need only predictions, pass allow_separation=True."
            )

    def refit(self, design: Design) -> "GeneralizedFit":
        """Fit the same kind of model to other rows or terms, from `design.take` or `with_terms`."""
        return GeneralizedFit(design, self.family, self.link, self.allow_separation)

    def predict(self, new: Any, *, scale: str = "response") -> pd.Series:
        """Predict the mean at each new row, or with `scale="link"` the linear predictor."""
        require_choice("scale", scale, ("response", "link"))
        rows = self.design.encode(new)
        return rows.spread(super()._predict(rows) if scale == "link" else self._predict(rows))

    @property
    def separated(self) -> bool:
        """Whether some coefficients grow without limit."""
        return bool(self.unbounded)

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
        point = self._likelihood.at(np.zeros(self.kept.sum()))
        if self.design.formula.intercept:
            point = replace(self._likelihood, x=np.ones((self.nobs, 1))).maximise().point
        return float(point.deviances.sum()) if point else np.inf

    @cached_property
    def llf(self) -> float:
        """The log-likelihood, as R's `logLik` has it. A quasi family has none, and gives NaN."""
        y, weights, mean = self._likelihood.y, self._likelihood.weights, self._point.mean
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

    @property
    def aic(self) -> float:
        """R's `AIC()`, which counts an estimated φ or θ as a parameter."""
        return 2 * self._parameters - 2 * self.llf

    @property
    def bic(self) -> float:
        """R's `BIC()`."""
        return np.log(self.nobs) * self._parameters - 2 * self.llf

    @cached_property
    def library(self) -> Any:
        """The same fit as statsmodels' own results, without the redundant columns."""
        given, x = self._likelihood, self.design.x.loc[:, self.kept]
        with warnings.catch_warnings(action="ignore", category=DomainWarning):
            model = sm.GLM(
                self.design.y, x, self._rules.library, given.offset, var_weights=given.weights
            )
        model.df_model, model.df_resid = x.shape[1] - 1, self.df_resid
        model.mu, model.scale, model.weights = self._point.mean, self.scale, self._point.root**2
        use_t = not self._rules.discrete
        results = sm.GLMResults(
            model, self._point.params, self._unscaled_cov, self.scale, use_t=use_t
        )
        results.method, results.converged = "IRLS", not self.separated
        results.fit_history = {"iteration": self.steps}
        return sm.GLMResultsWrapper(results)

    @property
    def _parameters(self) -> int:
        return int(self.kept.sum()) + (self.family not in ("binomial", "poisson"))

    def _by_row(self, values: np.ndarray) -> pd.Series:
        return pd.Series(values, self.design.index)

    def _predict(self, rows: Rows) -> np.ndarray:
        return self._rules.mean(super()._predict(rows))

    def _separation(self) -> str:
        shown = ", ".join(map(repr, self.unbounded[:8])) + ", ..." * (len(self.unbounded) > 8)
        return (
            f"Separation: the model can predict {self.design.y.name!r} perfectly in some rows, so "
            f"the likelihood has no maximum and these coefficients grow without limit: {shown}."
        )

    def _notes(self) -> list[str]:
        notes, mean = success_notes(self.design), self._point.mean
        notes.append(
            f"Deviance {self.deviance:.5g} on {self.df_resid:,} degrees of freedom"
            + f"; AIC {self.aic:.5g}" * (not np.isnan(self.aic))
            + f"; dispersion {self.scale:.4g}" * (not self._rules.discrete)
            + (f"; θ = {self.theta:.4g}" if self.theta else "")
        )
        if self.separated:
            notes.append(f"{self._separation()} Their values mean nothing.")
        elif self._rules.high == 1 and (certain := np.sum(np.minimum(mean, 1 - mean) < 1e-14)):
            notes.append(
                f"Fitted probabilities of 0 or 1 to 14 decimals: {certain:,}. The fit did converge."
            )
        return [*notes, *super()._notes()]


def _maximise(likelihood: Likelihood) -> tuple[Likelihood, Maximum]:
    """Find the coefficients. For the negative binomial, take turns with θ, from a Poisson fit."""
    name, link = likelihood.family.name, likelihood.family.link
    if name != "negative_binomial":
        return likelihood, likelihood.maximise()
    maximum = replace(likelihood, family=Family("poisson", link)).maximise()
    for _ in range(_MOST_ROUNDS):
        theta, before = likelihood.best_theta(maximum.point.mean), likelihood.family.theta
        likelihood = replace(likelihood, family=Family(name, link, theta))
        maximum = likelihood.maximise(maximum.point.params)
        if maximum.steps <= 1 or (before and abs(theta / before - 1) < 1e-8):
            return likelihood, maximum
    raise ValueError('The estimate of θ did not converge. Try family="quasipoisson".')


def _unbounded(runaway: np.ndarray | None, r: np.ndarray) -> np.ndarray:
    """Mark the coefficients that take part in a runaway step, in any units."""
    if runaway is None:
        return np.zeros(len(r), bool)
    return abs(runaway) * np.linalg.norm(r, axis=0) > 1e-3 * np.linalg.norm(r @ runaway)
