"""Tests of whole terms, and of one model against a larger one."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, stats

from regbook.formula.coding import Coding
from regbook.formula.parse import term_label
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import Fit
from regbook.models.base.least_squares import solve, triangle
from regbook.models.base.normal_errors import NormalErrorsFit
from regbook.models.classification.multinomial import MultinomialFit
from regbook.models.inference.any_fit import as_fit
from regbook.models.inference.nesting import nested_within, require_same_rows
from regbook.models.regression.generalized import GeneralizedFit
from regbook.models.regression.linear import LeastSquaresFit
from regbook.models.regression.mixed import MixedFit
from regbook.models.regression.nonlinear import NonlinearFit

__all__ = ["anova"]

# From the labels of some terms, how badly the model does without them, as a χ², and its number of
# coefficients then.
Misfit = Callable[[frozenset[str]], tuple[float, int]]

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
    if isinstance(fit, MultinomialFit):
        return fit
    return as_fit(fit, CoefficientFit, "To compare other models, use rb.compare().")


def _each_term(fit: Any) -> pd.DataFrame:
    if isinstance(fit, NonlinearFit):
        raise ValueError("A curve has no terms. Fit a simpler one too: rb.anova(small, large).")
    name, misfit, df_resid = _measure(fit)
    misfit, terms, found = cache(misfit), fit.coding.formula.terms, {}
    for term in terms:
        above = frozenset(term_label(other) for other in terms if set(term) < set(other))
        (worse, fewer), (better, more) = misfit(above | {term_label(term)}), misfit(above)
        found[term_label(term)] = _test(worse - better, more - fewer, df_resid)
    return _table(found, name, df_resid)


def _measure(fit: Any) -> tuple[str, Misfit, float]:
    """Name the test, and give its measure and the second degrees of freedom of its F."""

    def left(terms: frozenset[str]) -> np.ndarray:
        return _columns_without(fit.coding, terms)

    def squares(terms: frozenset[str]) -> tuple[float, int]:
        found = solve(triangle(fit._triangle[:, np.append(left(terms), True)]))
        return found.rss / fit.scale, len(found.unscaled_cov)

    def deviance(terms: frozenset[str]) -> tuple[float, int]:
        found, count = fit._deviance_with(left(terms))
        return found / fit.scale, count

    def class_deviance(terms: frozenset[str]) -> tuple[float, int]:
        part = fit._trial(fit.design.with_terms(fit.design.term_columns.keys() - terms))
        return part.deviance, _parameters(part)

    def wald(terms: frozenset[str]) -> tuple[float, int]:
        kept = left(terms)
        return _wald(fit, np.eye(len(kept))[~kept]), int(kept.sum())

    if isinstance(fit, MultinomialFit):
        return _RATIO, class_deviance, np.inf
    if isinstance(fit, LeastSquaresFit) and not fit.errors:
        return "", squares, fit.df_resid
    if isinstance(fit, GeneralizedFit) and not fit.errors:
        return _RATIO, deviance, np.inf
    if not fit.kept.all():
        redundant = fit.params.index[~fit.kept][0]
        raise ValueError(f"Wald's test needs every coefficient. Refit without {redundant!r}.")
    return "Wald", wald, fit.df_inference


def _columns_without(coding: Coding, terms: frozenset[str]) -> np.ndarray:
    return ~coding.columns.isin([name for term in terms for name in coding.term_columns[term]])


def _wald(fit: CoefficientFit, combinations: np.ndarray) -> float:
    """The χ² for some combinations of the coefficients all being 0."""
    if not len(combinations):
        return 0.0
    root = combinations @ fit._cov_root()
    sizes, values = np.linalg.norm(root, axis=1), combinations @ fit.params.dropna().to_numpy()
    whitened, _, rank, _ = np.linalg.lstsq(root / sizes[:, None], values / sizes, rcond=1e-7)
    if rank < len(combinations):
        raise ValueError(
            f"These standard errors cannot test {len(combinations):,} coefficients at once. That "
            "needs more clusters than coefficients: test fewer, or use the plain fit."
        )
    return float(whitened @ whitened)


def _two_fits(*fits: Any) -> pd.DataFrame:
    small, large = sorted(fits, key=_parameters)
    if _kind(small) != _kind(large):
        raise ValueError(
            f"A test needs two fits of one kind; got {_kind(small)} and {_kind(large)}. To choose "
            "between kinds, use rb.compare()."
        )
    order = require_same_rows(small, large)
    df = _parameters(large) - _parameters(small)
    spanned = None if isinstance(large, NonlinearFit) else nested_within(small, large, order)
    if not df:
        raise ValueError("Neither fit has more parameters. Choose by aic, or with rb.compare().")
    if getattr(small, "errors", "") not in ("", errors := getattr(large, "errors", "")):
        raise ValueError("The test uses the larger fit's standard errors. Make that one robust.")
    name, df_resid = _RATIO, np.inf
    if errors or not isinstance(
        large, NormalErrorsFit | GeneralizedFit | MixedFit | MultinomialFit
    ):
        if spanned is None or small.design.formula.offsets != large.design.formula.offsets:
            raise ValueError("Wald's test needs two linear formulas, with the same offset.")
        name, df_resid = "Wald", large.df_inference
        sizes = np.linalg.norm(large.design.x.to_numpy()[:, large.kept], axis=0)
        gain = _wald(large, linalg.null_space((spanned * sizes[:, None]).T, 0).T * sizes)
    elif isinstance(large, NormalErrorsFit):
        name, df_resid, gain = "", large.df_resid, (small.ssr - large.ssr) / large.scale
    elif isinstance(large, MixedFit):
        worse, better = (MixedFit(f.design, reml=False) if f.reml else f for f in (small, large))
        gain = 2 * (better.llf - worse.llf)
    else:
        gain = small._comparable_deviance - large._comparable_deviance
        if isinstance(large, GeneralizedFit) and np.isfinite(large.df_inference):
            name, df_resid, gain = "", large.df_resid, gain / large.scale
    labels = [small.formula, large.formula + " " * (small.formula == large.formula)]
    return _table(dict(zip(labels, [(), _test(gain, df, df_resid)], strict=True)), name, df_resid)


def _kind(fit: Any) -> str:
    return fit.title.partition(", by ")[0]  # REML or not, a mixed model is refitted.


def _parameters(fit: Any) -> int:
    return fit._parameters if isinstance(fit, MixedFit) else int(np.sum(fit.params.notna().values))


def _test(chi_square: float, df: int, df_resid: float) -> tuple[float, ...]:
    if not df:
        return (0,)
    chi_square = max(chi_square, 0)
    if np.isinf(df_resid):
        return df, chi_square, stats.chi2.sf(chi_square, df)
    return df, chi_square / df, stats.f.sf(chi_square / df, df, df_resid)


def _table(found: dict[str, tuple[float, ...]], name: str, df_resid: float) -> pd.DataFrame:
    """The corner of the table names the test."""
    statistic = "test" if np.isinf(df_resid) else f"F test, {df_resid:,.0f} residual df"
    columns = pd.Index(["df", "statistic", "p-value"], name=f"{name} {statistic}".strip())
    lines = [[*line, *[np.nan] * (3 - len(line))] for line in found.values()]
    table = pd.DataFrame(lines, list(found), columns, float)
    return table if table["df"].hasnans else table.astype({"df": int})
