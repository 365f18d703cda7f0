"""Tests of whole terms, and of one model against a larger one."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, stats

from regbook.common.progress import progress
from regbook.formula.parse import term_label
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import Fit
from regbook.models.base.normal_errors import NormalErrorsFit
from regbook.models.inference.any_fit import as_fit
from regbook.models.inference.nesting import nested_within, require_same_rows
from regbook.models.regression.linear import LeastSquaresFit
from regbook.models.regression.nonlinear import NonlinearFit

__all__ = ["anova"]

_RATIO = "likelihood ratio"


def anova(fit: Any, other: Any = None) -> pd.DataFrame:
    """Test each term of a fit, as `car::Anova` does; or two nested fits, as R's `anova` does.

    A term is tested given all the others, except those that contain it, as `a:b` contains `a`. So
    the order of the terms does not matter. The test is F for least squares, and the likelihood
    ratio for `glm` and `multinomial`. Other fits, and those from `robust`, get Wald's test.

    Two fits must be to the same rows, and the comparison is in the last row. It is an F test where
    a `glm` estimates its dispersion. Mixed models are refitted by maximum likelihood.

    >>> anova(rb.lm("mpg ~ wt + factor(cyl)", rb.load("mtcars")))["p-value"].round(4).tolist()
    [0.0002, 0.0028]
    """
    fit = _testable(fit)
    return _each_term(fit) if other is None else _two_fits(fit, _testable(other))


def _testable(given: Any) -> Any:
    fit = as_fit(given, Fit)
    as_fit(fit.estimates or fit, CoefficientFit, "To compare other models, use rb.compare().")
    if isinstance(fit, LeastSquaresFit) and fit.is_exact:
        raise ValueError(
            f"{fit.formula!r} fits exactly, so there is no error to test against. Drop any "
            "predictor that is made from the response, or use more rows."
        )
    return fit


def _has_likelihood(fit: Fit) -> bool:
    """With other standard errors than its own, a fit's likelihood is not to be trusted."""
    return hasattr(type(fit), "misfit") and not fit.estimates.errors


def _each_term(fit: Any) -> pd.DataFrame:
    if isinstance(fit, NonlinearFit):
        raise ValueError("A curve has no terms. Fit a simpler one too: rb.anova(small, large).")
    coding, name, df_resid = fit.coding, "Wald", fit.estimates.df_inference
    by_refitting = _has_likelihood(fit) and hasattr(fit, "misfit_with")
    if by_refitting:
        name, df_resid = ("", df_resid) if isinstance(fit, NormalErrorsFit) else (_RATIO, np.inf)
    elif not fit.kept.all():
        redundant = fit.params.index[~fit.kept][0]
        raise ValueError(f"Wald's test needs every coefficient. Refit without {redundant!r}.")

    @cache
    def without(terms: frozenset[str]) -> tuple[float, int]:
        """How badly the model does without some terms, as a χ², and its coefficients then."""
        gone = coding.columns.isin([name for term in terms for name in coding.term_columns[term]])
        if by_refitting:
            return fit.misfit_with(~gone)
        return _wald(fit, np.eye(len(gone))[gone]), int(np.sum(~gone))

    terms, found = coding.formula.terms, {}
    for term in progress(terms, label="Terms"):
        above = frozenset(term_label(other) for other in terms if set(term) < set(other))
        (worse, fewer), (better, more) = without(above | {term_label(term)}), without(above)
        found[term_label(term)] = _test(worse - better, more - fewer, df_resid)
    return _table(found, name, df_resid)


def _wald(fit: CoefficientFit, combinations: np.ndarray) -> float:
    """The χ² for some combinations of the coefficients all being 0, or NaN if it is unknown."""
    if not len(combinations):
        return 0.0
    root, model_errors = fit.cov_root(), np.sqrt(np.diag(fit.model_cov))
    weights = abs(combinations) * model_errors
    unknown = np.isnan(root).any(axis=1)
    root = combinations @ np.nan_to_num(root)
    sizes, values = np.linalg.norm(root, axis=1), combinations @ fit.params.dropna().to_numpy()
    rounding = 1e-7 * weights.max(axis=1)
    if (weights[:, unknown].sum(axis=1) > rounding).any() or (sizes < rounding).any():
        return np.nan
    whitened, _, rank, _ = np.linalg.lstsq(root / sizes[:, None], values / sizes, rcond=1e-7)
    if rank < len(combinations):
        raise ValueError(
            f"These standard errors cannot test {len(combinations):,} coefficients at once. That "
            "needs more clusters than coefficients: test fewer, or use the plain fit."
        )
    return float(whitened @ whitened)


def _two_fits(*fits: Any) -> pd.DataFrame:
    small, large = sorted(fits, key=lambda fit: fit.n_parameters)
    if _kind(small) != _kind(large):
        raise ValueError(
            f"A test needs two fits of one kind; got {_kind(small)} and {_kind(large)}. To choose "
            "between kinds, use rb.compare()."
        )
    order = require_same_rows(small, large)
    df = large.n_parameters - small.n_parameters
    spanned = nested_within(small, large, order)
    if not df:
        raise ValueError("Neither fit has more parameters. Choose by aic, or with rb.compare().")
    if small.estimates.errors not in ("", large.estimates.errors):
        raise ValueError("The test uses the larger fit's standard errors. Make that one robust.")
    df_resid = large.estimates.df_inference
    if _has_likelihood(large):
        name, dispersion = (_RATIO, 1) if np.isinf(df_resid) else ("", large.scale)
        gain = (small.misfit - large.misfit) / dispersion
    else:
        if spanned is None or small.design.formula.offsets != large.design.formula.offsets:
            raise ValueError("Wald's test needs two linear formulas, with the same offset.")
        sizes = np.linalg.norm(large.design.x.to_numpy()[:, large.kept], axis=0)
        name = "Wald"
        gain = _wald(large, linalg.null_space((spanned * sizes[:, None]).T, 0).T * sizes)
    labels = [small.formula, large.formula + " " * (small.formula == large.formula)]
    return _table(dict(zip(labels, [(), _test(gain, df, df_resid)], strict=True)), name, df_resid)


def _kind(fit: Any) -> str:
    return fit.title.partition(", by ")[0]  # REML or not, a mixed model is refitted.


def _test(chi_square: float, df: int, df_resid: float) -> tuple[float, ...]:
    if not df:
        return (0,)
    chi_square = np.maximum(chi_square, 0)
    if np.isinf(df_resid):
        return df, chi_square, stats.chi2.sf(chi_square, df)
    return df, chi_square / df, stats.f.sf(chi_square / df, df, df_resid)


def _table(found: dict[str, tuple[float, ...]], name: str, df_resid: float) -> pd.DataFrame:
    """The corner of the table names the test."""
    statistic = "test" if np.isinf(df_resid) else f"F test, {df_resid:,.0f} residual df"
    columns = pd.Index(["df", "statistic", "p-value"], name=f"{name} {statistic}".strip())
    lines = [[*line, *[np.nan] * (3 - len(line))] for line in found.values()]
    table = pd.DataFrame(lines, list(found), columns, float)
    if (table["statistic"].isna() & (table["df"] > 0)).any():
        table.index.name = "(NaN if a coefficient rests on one cluster)"
    return table if table["df"].hasnans else table.astype({"df": int})
