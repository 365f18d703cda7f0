"""Judging where a library's search for a generalised linear model has ended.

statsmodels reports convergence under separation, and rounds a probability near 0 or 1. So one more
step of reweighted least squares (Section 4.7.1) is worked out here, and not taken. The search is
over if that step would gain nothing.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regbook.models.base.least_squares import qr_factor
from regbook.models.regression.families import Family
from regbook.models.regression.separation import runaway_directions

_SETTLED = 1e-7  # standard errors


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
    """Where the search ended. Under separation, `runaway` has the directions with no limit."""

    point: Point
    r: np.ndarray
    runaway: np.ndarray | None


@dataclass(frozen=True)
class Likelihood:
    """A family's likelihood on some data. No column of `x` may be redundant."""

    family: Family
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray

    @property
    def negligible(self) -> float:
        """A gain in deviance so small that, under separation, the search has gone far enough."""
        return 1e-9 * np.mean(self.weights) * min(self.y.mean(), 1)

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

    def examine(self, params: np.ndarray) -> Maximum | None:
        """Return the maximum if the search has reached it, or has shown that there is none."""
        if not (point := self.at(params)):
            return None
        r = qr_factor(self.x * point.root[:, None], point.pearson)
        r, pull, unexplained = r[:-1, :-1], r[:-1, -1], r[-1, -1]
        if not np.diag(r).all():
            return None
        gain, dispersion = pull @ pull, min(unexplained**2, point.deviances.sum()) / len(self.y)
        rounding = 1e-26 * np.sum((np.linalg.norm(r, axis=0) * params) ** 2)
        settled = gain <= _SETTLED**2 * dispersion + rounding
        # Separation is proved below. Along it, rounding can stop a search just short.
        if not (settled or gain < 1000 * self.negligible):
            return None
        certain = self._at_edge() & (point.deviances < 1000 * self.negligible)
        rising = point.linear > 0 if self.family.link == "inverse" else self.y == self.family.high
        runaway = runaway_directions(self.x, certain, rising)
        return Maximum(point, r, runaway) if settled or runaway is not None else None

    def pressed_against(self, point: Point) -> float | None:
        """Return the edge of the family's range to which a mean has been driven, if any."""
        reached = self._at_edge() & (abs(self.y - point.mean) < 1e-7 * self.y.mean())
        return self.y[reached][0] if self.family.can_overstep and reached.any() else None

    def _at_edge(self) -> np.ndarray:
        """Mark the rows whose response no mean can equal."""
        low = self.family.low if self.family.link == "identity" else 0
        return (self.y == low) | (self.y == self.family.high)
