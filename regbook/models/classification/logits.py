"""The logits of Chapter 5, by statsmodels.

Many are fitted to classes that a plane separates. The likelihood then has no maximum, only a bound:
the search stops next to that bound, and says so.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import linalg, special
from statsmodels.discrete.discrete_model import MNLogit

from regbook.common.progress import progress
from regbook.common.quiet import quietly
from regbook.common.threads import one_blas_thread
from regbook.models.base.basis import Basis
from regbook.models.base.trust_region import Measure, descend, inverse_root
from regbook.models.regression.families import Family
from regbook.models.regression.likelihood import Likelihood
from regbook.models.regression.maximising import maximise, newton_options

_LEAST_GAIN = 1e-8


def binary_logit(basis: Basis, chosen: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return the log odds of being `chosen`, and whether they are separated."""
    ones = np.ones(len(chosen))
    likelihood = Likelihood(Family("binomial"), basis.x, chosen.astype(float), ones, 0 * ones)
    maximum = maximise(likelihood).maximum
    return basis.params(maximum.point.params), maximum.runaway is not None


class Multinomial(NamedTuple):
    """The log odds against class 0, with a column of `params` for each other class.

    `cov` covers the estimated coefficients, class by class.
    """

    params: np.ndarray
    cov: np.ndarray
    llf: float
    separated: bool


class _LargeOddsMNLogit(MNLogit):
    """statsmodels' model, safe from the overflow that separated classes would cause.

    Its own Hessian reads the data once for each pair of classes, which for 26 takes a second.
    """

    def hessian(self, params: np.ndarray) -> np.ndarray:
        chances = self.cdf(self._log_odds(params)).T[1:]
        hessian, length = np.zeros((len(params), len(params))), max(2**16 // len(params), 512)
        within = np.zeros((len(chances), self.K, self.K))
        for part in (slice(start, start + length) for start in range(0, len(self.exog), length)):
            x = self.exog[part]
            products = chances[:, None, part] * x.T
            within += products @ x
            products = products.reshape(len(params), -1)
            hessian += products @ products.T
        return hessian - linalg.block_diag(*within)

    def cdf(self, X: np.ndarray) -> np.ndarray:
        odds = _with_baseline(X)
        odds -= odds.max(axis=0)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=0)
        return odds.T

    def loglike(self, params: np.ndarray) -> float:
        log_odds = _with_baseline(self._log_odds(params))
        return float(np.vdot(self.wendog.T, special.log_softmax(log_odds, axis=0)))

    def measure(self, params: np.ndarray) -> Measure:
        """Minus the log-likelihood, for a trust region."""
        chances = self.cdf(self._log_odds(params)).T[1:]

        def curvature_times(way: np.ndarray) -> np.ndarray:
            changes = chances * (way.reshape(-1, self.K) @ self.exog.T)
            return ((changes - chances * changes.sum(axis=0)) @ self.exog).ravel()

        value, slope = -self.loglike(params), -self.score(params)
        return Measure(value, slope, lambda: -self.hessian(params), curvature_times)

    def _log_odds(self, params: np.ndarray) -> np.ndarray:
        return self.exog @ params.reshape(self.K, -1, order="F")


def _with_baseline(log_odds: np.ndarray) -> np.ndarray:
    by_class = np.zeros((log_odds.shape[1] + 1, len(log_odds)))  # Long rows are quicker to sum.
    by_class[1:] = log_odds.T
    return by_class


@one_blas_thread()
@quietly()
def multinomial_logit(basis: Basis, codes: np.ndarray) -> Multinomial:
    """Fit class numbers 0, 1, ... to a basis whose first column is the intercept."""
    model = _LargeOddsMNLogit(codes, basis.x, check_rank=False, hasconst=False)
    counts = np.bincount(codes)
    start = np.zeros((model.K, model.J - 1))
    start[0] = np.log(counts[1:] / counts[0])
    for params, information in _searches(model, start.ravel("F")):
        if not np.isfinite(information).all():
            continue
        # Built as a square, so that rounding cannot make a variance negative under separation.
        root = inverse_root(information + 1e-12 * np.eye(len(information)))
        pull = model.score(params) @ root
        if pull @ pull < _LEAST_GAIN:
            # At a maximum the next step vanishes. Under separation it adds about 1 to some odds.
            step = (root @ pull).reshape(start.shape, order="F")
            separated = abs(basis.x @ step).max() > 0.1 or np.linalg.norm(root, 2) > 1e5
            root = np.vstack([basis.restore(part) for part in np.split(root, model.J - 1)])
            log_odds = basis.params(params.reshape(start.shape, order="F"))
            return Multinomial(log_odds, root @ root.T, model.loglike(params), bool(separated))
    raise ValueError(
        "The logit did not converge. Look for wild values among the predictors, or use fewer."
    )


def _searches(
    model: _LargeOddsMNLogit, start: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the end of Newton's method and then of a trust region, each with its information."""
    at_start = model.loglike(start)

    def after_step(params: np.ndarray) -> None:
        bar.update()
        if not abs(params).max() < 20 and not model.loglike(params) >= 2 * at_start:
            raise ValueError("Newton's method has overshot, and would not come back.")

    with suppress(ValueError), progress(label="Newton steps") as bar:  # Or a matrix is singular.
        results = model.fit(start, callback=after_step, **newton_options(30))
        yield results.params.ravel("F"), results.mle_retvals["Hessian"] * len(model.endog)

    params, _ = descend(model.measure, start, _LEAST_GAIN / 10)
    yield params, -model.hessian(params)
