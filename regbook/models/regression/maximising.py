"""Having statsmodels maximise a generalised linear model's likelihood."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special
from statsmodels.discrete.discrete_model import Logit, Poisson
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from regbook.common.quiet import quietly
from regbook.common.threads import one_blas_thread
from regbook.models.base.trust_region import Measure, descend
from regbook.models.regression.families import Family
from regbook.models.regression.likelihood import Likelihood, Maximum

_USUAL_STEPS = 35  # Under separation each step gains a factor of e, so these reach 1e-15.
_LAST_STEPS = 8
_MOST_ROUNDS = 100
_CANONICAL = {(families.Binomial, "logit"): Logit, (families.Poisson, "log"): Poisson}


class Found(NamedTuple):
    """A maximum, its likelihood with any θ settled, and the steps that the last search took."""

    likelihood: Likelihood
    maximum: Maximum
    steps: int


def newton_options(steps: int) -> dict[str, Any]:
    """Options for statsmodels' Newton method. Its usual ridge would stall it under separation."""
    return {"method": "newton", "maxiter": steps, "tol": 1e-6, "ridge_factor": 1e-16, "disp": False}


@one_blas_thread()
@quietly()
def maximise(likelihood: Likelihood, start: np.ndarray | None = None) -> Found:
    """Find the coefficients, and θ for a negative binomial that lacks it."""
    family = likelihood.family
    if family.name == "negative_binomial" and family.theta is None:
        return _with_theta(likelihood)
    peaks: list[Found] = []
    edge = None
    for params, steps in _searches(likelihood, start):
        point = likelihood.at(params) if family.can_overstep else None
        if point and (reached := likelihood.pressed_against(point)) is not None:
            edge = reached  # One search may stick there, where another does not.
        elif maximum := likelihood.examine(params):
            peaks.append(Found(likelihood, maximum, steps))
            if family.link != "inverse" or family.low == 0:  # A mean's pole makes peaks common.
                break
    if peaks:
        return min(peaks, key=lambda peak: peak.maximum.point.deviances.sum())
    if edge is not None:
        raise ValueError(
            f"With the {family.link} link, the fit drives a mean to {edge:g}, the edge of what the "
            f"{family.name} family allows, so it has no proper maximum and no standard errors. "
            "Use the family's usual link."
        )
    raise ValueError(
        f"With the {family.link} link, the fit did not converge. Look for wild values in the "
        "data, or try another link, or fewer predictors."
    )


def _searches(likelihood: Likelihood, start: np.ndarray | None) -> Iterator[tuple[np.ndarray, int]]:
    """Yield the ends of ever more careful searches, each with its number of steps.

    statsmodels never shortens a step, so it can leave the range that the family allows, or go in
    circles. SciPy's trust region then brings it close enough.
    """
    library = _Library(likelihood)
    with suppress(ValueError):  # This is how it meets NaN, or a singular matrix.
        yield (end := library.usual(start))
        yield library.newton(end[0])
    for allowed in library.starts():
        yield (end := descend(partial(_measure, likelihood), allowed, likelihood.negligible / 10))
        with suppress(ValueError):
            yield library.newton(end[0])


class _Library:
    """statsmodels' model of a likelihood.

    Its tolerances are absolute, so it is given the response in units of its own size. That shifts
    a log link, and stretches the others by `_stretch`.
    """

    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood = likelihood
        family, y = likelihood.family, likelihood.y
        is_count_or_share = family.high == 1 or family.theta is not None
        size = 1.0 if is_count_or_share else np.mean(abs(y)) or 1.0
        self._stretch = 1.0 if family.link == "log" or size == 1 else family.library.link(size)
        shift = np.log(size) if family.link == "log" else 0
        self._y, self._offset = y / size, (likelihood.offset - shift) / self._stretch
        self._weights = likelihood.weights / likelihood.weights.mean()

    def usual(self, start: np.ndarray | None) -> tuple[np.ndarray, int]:
        """Search by reweighted least squares, which `Logit` and `Poisson` do sooner than `GLM`."""
        start = None if start is None else start / self._stretch
        x, family = self._likelihood.x, self._likelihood.family
        kind = _CANONICAL.get((type(family.library), family.link))
        if kind and not np.ptp(self._weights):
            if start is None and kind is Poisson:  # Its own start needs an intercept column.
                start = (np.log(family.library.starting_mu(self._y)) - self._offset) @ x / len(x)
            offset = self._offset if self._offset.any() else None
            model = kind(self._y, x, offset, check_rank=False, hasconst=False)
            results = model.fit(start, callback=lambda _: None, **newton_options(_USUAL_STEPS))
            return results.params, results.mle_retvals["iterations"]
        results = self._glm().fit(start, _USUAL_STEPS, scale=1.0, atol=1e-13, rtol=1e-12)
        return results.params * self._stretch, results.fit_history["iteration"]

    def newton(self, start: np.ndarray) -> tuple[np.ndarray, int]:
        """Finish by Newton's method, since reweighting closes in slowly with an unusual link."""
        results = self._glm().fit(start / self._stretch, scale=1.0, **newton_options(_LAST_STEPS))
        return results.params * self._stretch, results.fit_history["iteration"]

    def starts(self) -> list[np.ndarray]:
        """Return starts that the family allows: following the data, and one mean for all rows."""
        given, family, found = self._likelihood, self._likelihood.family, []
        with suppress(ValueError):
            found.append(self._glm().fit(maxiter=1, scale=1.0).params * self._stretch)
        if np.isfinite(level := family.library.link(given.y.mean())):
            found.append(np.linalg.lstsq(given.x, level - given.offset)[0])
        if not (allowed := list(filter(given.at, found))):
            raise ValueError(
                f"With the {family.link} link, no start was found at which every mean is one that "
                f"the {family.name} family allows. Keep the intercept, or try another link."
            )
        return allowed

    def _glm(self) -> GLM:
        x, family = self._likelihood.x, self._likelihood.family.library
        return GLM(self._y, x, family, self._offset, var_weights=self._weights, hasconst=False)


def _measure(likelihood: Likelihood, params: np.ndarray) -> Measure:
    if not (point := likelihood.at(params)):
        return Measure(np.inf, 0 * params, partial(np.eye, len(params)), lambda way: way)
    weighted = likelihood.x * point.root[:, None]
    return Measure(
        point.deviances.sum() / 2,
        -point.pearson @ weighted,
        lambda: weighted.T @ weighted,
        lambda way: weighted @ way @ weighted,
    )


def _with_theta(likelihood: Likelihood) -> Found:
    """Take turns between θ and the coefficients, from a Poisson fit, as `glm.nb` does.

    statsmodels' `NegativeBinomial` takes no weights and only the log link.
    """
    name, link = likelihood.family.name, likelihood.family.link
    found = poisson = maximise(replace(likelihood, family=Family("poisson", link)))
    runaway, theta = poisson.maximum.runaway, np.inf
    for _ in range(_MOST_ROUNDS):
        before, theta = theta, _best_theta(likelihood, found.maximum.point.mean)
        # Rows that a Poisson model can fit perfectly, this one can too, and only those.
        start = found.maximum.point.params if runaway is None else None
        found = maximise(replace(likelihood, family=Family(name, link, theta)), start)
        if abs(theta / before - 1) < 1e-8 * max(theta, 1):
            return found._replace(maximum=found.maximum._replace(runaway=runaway))
    raise ValueError('The estimate of θ did not converge. Try family="quasipoisson".')


def _best_theta(likelihood: Likelihood, mean: np.ndarray) -> float:
    y = likelihood.y

    def slope(log_theta: float) -> float:
        theta = np.exp(log_theta)
        from_counts = special.digamma(y + theta) - special.digamma(theta)
        from_means = (mean - y) / (mean + theta) - np.log1p(mean / theta)
        return likelihood.weights @ (from_counts + from_means)

    ends = np.log([1e-10, 1e4 * max(y.mean(), 1)])
    if slope(ends[1]) >= 0:
        raise ValueError(
            "These counts vary no more than Poisson counts would, so the negative binomial's "
            'θ is infinite. Use family="poisson", or "quasipoisson".'
        )
    return float(np.exp(optimize.brentq(slope, *ends, xtol=1e-10)))
