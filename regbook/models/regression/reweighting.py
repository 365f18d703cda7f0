"""Iteratively reweighted least squares (Section 4.7.1), on statsmodels' families.

statsmodels' own loop never shortens a step, so it fails on an identity link; it depends on the
columns' units; and it reports convergence under separation.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special

from regbook.models.base.least_squares import triangle
from regbook.models.regression.families import Family

_MOST_STEPS = 500
_MOST_HALVINGS = 60


class Point(NamedTuple):
    """Some coefficients, and the weighted least-squares problem that improves on them.

    `root` is the square root of each row's working weight, with the sign of the link's slope.
    """

    params: np.ndarray
    linear: np.ndarray
    mean: np.ndarray
    root: np.ndarray
    pearson: np.ndarray
    deviances: np.ndarray


class Maximum(NamedTuple):
    """Where the search ended. Under separation, `runaway` is a step that could go on for ever."""

    point: Point
    r: np.ndarray
    steps: int
    runaway: np.ndarray | None


@dataclass(frozen=True)
class Likelihood:
    """A family's likelihood on some data. No column of `x` may be redundant."""

    family: Family
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray

    def at(self, params: np.ndarray) -> Point | None:
        """Evaluate the model, or return None if a mean leaves the family's range."""
        linear = self.x @ params + self.offset
        with np.errstate(all="ignore"):
            if not (terms := self.family.terms(self.y, linear)):
                return None
            precision = np.sqrt(self.weights / terms.variance)
            root, pearson = precision * terms.slope, precision * terms.miss
            if self.family.high == 1 and abs(pearson).max() > 1e8:
                # A row fitted as impossible would swamp the arithmetic. The estimates depend only
                # on root × pearson, so move its excess from one to the other.
                excess = np.maximum(abs(pearson) / 1e8, 1)
                root, pearson = root * excess, pearson / excess
            deviances = self.weights * terms.deviance
            finite = np.isfinite(deviances.sum() + root @ pearson)
        return Point(params, linear, terms.mean, root, pearson, deviances) if finite else None

    def maximise(self, start: np.ndarray | None = None) -> Maximum:
        """Reweight and refit until a step is below a millionth of a standard error."""
        point = (None if start is None else self.at(start)) or self._start()
        negligible, settled = 1e-9 * np.mean(self.weights) * min(self.y.mean(), 1), False
        for steps in range(_MOST_STEPS):
            r = triangle(self.x * point.root[:, None], point.pearson)
            if not np.diag(r)[:-1].all():
                break
            if settled:
                self._refuse_edge(point)
                return Maximum(point, r[:-1, :-1], steps, None)
            step = linalg.solve_triangular(r[:-1, :-1], r[:-1, -1], check_finite=False)
            gain = r[:-1, -1] @ r[:-1, -1]
            rounding = 1e-26 * np.sum((np.linalg.norm(r[:, :-1], axis=0) * point.params) ** 2)
            dispersion = min(r[-1, -1] ** 2, point.deviances.sum()) / len(self.y)
            settled = gain <= 1e-12 * dispersion + rounding
            if (settled or gain < negligible) and self._runs_away(point, step):
                self._refuse_edge(point)
                return Maximum(point, r[:-1, :-1], steps, step)
            point = self._advance(point, step, settled)
        self._refuse_edge(point)
        raise ValueError(
            f"With the {self.family.link} link, the fit did not converge. Look for wild values in "
            "the data, or try another link, or fewer predictors."
        )

    def _start(self) -> Point:
        """Fit means pulled towards the data, or failing that one mean for all."""
        library = self.family.library
        for guess in (library.starting_mu(self.y), np.full(len(self.y), self.y.mean())):
            with np.errstate(all="ignore"):
                linear = library.link(guess)
                root = library.link.inverse_deriv(linear) / np.sqrt(library.variance(guess))
                root *= np.sqrt(self.weights)
                r = triangle(self.x * root[:, None], (linear - self.offset) * root)
            usable = np.isfinite(r).all() and np.diag(r)[:-1].all()
            if usable and (point := self.at(linalg.solve_triangular(r[:-1, :-1], r[:-1, -1]))):
                return point
        raise ValueError(
            f"With the {self.family.link} link, no start was found at which every mean is one that "
            f"the {self.family.name} family allows. Keep the intercept, or try another link."
        )

    def _advance(self, point: Point, step: np.ndarray, settled: bool) -> Point:
        """Take the step, halved until it is allowed and does not overshoot."""
        for _ in range(_MOST_HALVINGS):
            trial = self.at(point.params + step)
            if trial and (
                settled
                or trial.deviances.sum() < point.deviances.sum()
                or (trial.root * trial.pearson) @ (trial.linear - point.linear) >= 0
            ):
                return trial
            step = step / 2
        return point

    def _runs_away(self, point: Point, step: np.ndarray) -> bool:
        """At a maximum the steps vanish. Under separation they keep shrinking some residuals."""
        change = point.root * (self.x @ step)
        chasing = self._at_edge() & (abs(change) > 0.1 * abs(point.pearson))
        return bool(np.sum(change[chasing] ** 2) > 0.01 * np.sum(change**2))

    def _at_edge(self) -> np.ndarray:
        """Mark the rows whose response no mean can equal."""
        low = self.family.low if self.family.link == "identity" else 0
        return (self.y == low) | (self.y == self.family.high)

    def _refuse_edge(self, point: Point) -> None:
        family = self.family
        reached = self._at_edge() & (abs(self.y - point.mean) < 1e-7 * self.y.mean())
        if family.can_overstep and reached.any():
            raise ValueError(
                f"With the {family.link} link, the fit drives a mean to {self.y[reached][0]:g}, "
                f"the edge of what the {family.name} family allows, so it has no proper maximum "
                "and no standard errors. Use the family's usual link."
            )

    def best_theta(self, mean: np.ndarray) -> float:
        """Return the negative binomial's likeliest shape θ, given the means."""

        def slope(log_theta: float) -> float:
            theta = np.exp(log_theta)
            from_counts = special.digamma(self.y + theta) - special.digamma(theta)
            from_means = (mean - self.y) / (mean + theta) - np.log1p(mean / theta)
            return self.weights @ (from_counts + from_means)

        ends = np.log([1e-10, 1e4 * max(self.y.mean(), 1)])
        if slope(ends[1]) >= 0:
            raise ValueError(
                "These counts vary no more than Poisson counts would, so the negative binomial's "
                'θ is infinite. Use family="poisson", or "quasipoisson".'
            )
        return float(np.exp(optimize.brentq(slope, *ends, xtol=1e-10)))
