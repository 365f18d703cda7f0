"""Taking a formula fit from statsmodels wherever one of ours will do."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.discrete.discrete_model as discrete
from statsmodels.base.wrapper import ResultsWrapper
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, WLS

from regbook.formula import Design, Rows
from regbook.formula.from_statsmodels import design_of
from regbook.models.base.coefficients import CoefficientFit, matrix_root
from regbook.models.base.fit import Fit
from regbook.models.classification.multinomial import MultinomialFit
from regbook.models.regression.families import FAMILIES, LINKS, Family
from regbook.models.regression.generalized import GeneralizedFit
from regbook.models.regression.linear import LinearFit
from regbook.models.regression.nonlinear import NonlinearFit

LinearPredictorFit = LinearFit | GeneralizedFit  # The mean is a function of x'β.
LinearisedFit = LinearPredictorFit | NonlinearFit  # These have a `working` least squares.

_WANTED: dict[Any, str] = {
    Fit: 'a fitted model, such as rb.lm("y ~ x", data)',
    CoefficientFit: "a fit with coefficients and their standard errors, as from rb.lm or rb.glm",
    LinearisedFit: "a fit from rb.lm, rb.glm or rb.nls",
    LinearPredictorFit: "a fit from rb.lm or rb.glm",
}
_DISCRETE = {
    discrete.Logit: ("binomial", "logit"),
    discrete.Probit: ("binomial", "probit"),
    discrete.Poisson: ("poisson", "log"),
}


def as_fit(given: Any, kind: Any, cure: str = "") -> Any:
    """Return a fit of ours, of the `kind` that the caller needs, or say what that is."""
    fit = _adopted(given) if isinstance(given, ResultsWrapper) else given
    if not isinstance(fit, kind):
        raise TypeError(
            f"This takes {_WANTED[kind]}, or the like from statsmodels' formula interface; "
            f"got {type(given).__name__}. {cure}".rstrip()
        )
    return fit


def _adopted(results: Any) -> Fit:
    """Fit the same columns again, as our own model if there is one, and check that it agrees."""
    model = results.model
    if getattr(model.data, "model_spec", None) is None:
        raise TypeError(
            "This statsmodels fit has no formula, so its columns cannot be traced to a table. "
            'Fit it as in smf.ols("y ~ x", data).fit().'
        )
    fit = _same_model(results)
    theirs = np.asarray(results.predict())
    ours = fit.predict_proba() if isinstance(fit, MultinomialFit) else fit.mean_response()
    if not np.allclose(ours, theirs, rtol=1e-4, atol=1e-4 * theirs.std()):
        raise ValueError(
            "This statsmodels fit is not at the optimum of its model: it may be penalised, or not "
            "have converged. Fit it again with rb.lm(), rb.glm() or the like."
        )
    return fit if isinstance(fit, _OtherFit) else _with_their_errors(fit, results)


def _with_their_errors(fit: Any, results: Any) -> Fit:
    """Take statsmodels' covariance, wherever it was asked for another than the model's own."""
    name = getattr(results, "cov_type", "nonrobust")
    if name == "nonrobust":
        if np.isclose(
            results.scale, getattr(fit, "scale", 1), rtol=1e-4, atol=1e-12, equal_nan=True
        ):
            return _tested_as(fit, results)
        name = f"for a dispersion of {results.scale:.4g}"
    if not fit.kept.all():
        raise ValueError("This statsmodels fit has redundant columns. Refit without them.")
    return fit.with_errors(
        name, matrix_root(np.asarray(results.cov_params())), _df_inference(results)
    )


def _tested_as(fit: Any, results: Any) -> Fit:
    """Where a dispersion is estimated, statsmodels' `GLM` tests by z, and ours by t."""
    fit.estimates.df_inference = _df_inference(results)
    return fit


def _same_model(results: Any) -> Fit:
    model, kind = results.model, type(results.model)
    offsets = [getattr(model, name, None) for name in ("offset", "exposure")]
    offset: Any = sum(part for part in offsets if part is not None)
    rows = design_of(model, _weights(model), offset if np.ndim(offset) else None)
    if kind in (OLS, WLS):
        return LinearFit(rows)
    if kind is discrete.MNLogit:
        labels = model.data.orig_endog.squeeze()
        classes = np.unique(labels) if labels.ndim == 1 else labels.columns
        y = pd.Series(pd.Categorical.from_codes(model.endog, classes), rows.index, name=rows.y.name)
        return MultinomialFit(replace(rows, y=y, classes=y.cat.categories))
    family = Family(*_DISCRETE[kind]) if kind in _DISCRETE else _family(results)
    if family is not None:
        with suppress(ValueError):  # statsmodels takes responses that we refuse, such as rates.
            return GeneralizedFit(rows, family, allow_separation=True)
    return _OtherFit(rows, results)


def _weights(model: Any) -> np.ndarray | None:
    if type(model) is GLM:
        weights = model.iweights * model.n_trials
    else:
        weights = model.weights if type(model) is WLS else np.ones(1)
    return None if (weights == 1).all() else np.asarray(weights, float)


def _family(results: Any) -> Family | None:
    """Find our name for the family and link of a `GLM`, if we have them."""
    model = results.model
    if type(model) is not GLM:
        return None
    discrete = results.scale == 1
    link = next((name for name, kind in LINKS.items() if type(model.family.link) is kind), "")
    for name, kind in FAMILIES.items():
        suits = type(model.family) is kind.library and kind.discrete == discrete
        if suits and link in kind.links and (discrete or (model.freq_weights == 1).all()):
            return Family(name, link, 1 / model.family.alpha if "negative" in name else None)
    return None


def _df_inference(results: Any) -> float:
    if not results.use_t:
        return np.inf
    return float(getattr(results, "df_resid_inference", results.df_resid))


class _OtherFit(CoefficientFit):
    """A model that we have no counterpart of. statsmodels' result predicts for it."""

    has_intervals, ratio_name = False, None

    def __init__(self, design: Design, results: Any) -> None:
        self.library, self.title = results, f"statsmodels' {type(results.model).__name__}"
        width = design.x.shape[1]
        params = pd.Series(np.asarray(results.params)[:width], design.x.columns)
        cov = np.asarray(results.cov_params())[:width, :width]
        super().__init__(design, params, cov, _df_inference(results))

    def _predict(self, rows: Rows) -> np.ndarray:
        new = None if rows is self.design else rows.x.to_numpy()
        return rows.alike(np.asarray(self.library.predict(new, transform=False)))
