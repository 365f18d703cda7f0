"""The families of a generalised linear model: their links, and the responses that they allow."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.genmod import families
from statsmodels.genmod.families import links

from regbook.common.arguments import require_choice
from regbook.formula import Design
from regbook.formula.response import code_response

LINKS = {
    "logit": links.Logit,
    "probit": links.Probit,
    "cloglog": links.CLogLog,
    "log": links.Log,
    "identity": links.Identity,
    "sqrt": links.Sqrt,
    "inverse": links.InversePower,
}


# A probability p and 1 - p, each without a subtraction that would lose a small one, and the
# range of the linear predictor over which both stay above 1e-150.
_TAILS: dict[str, tuple[float, float, Callable]] = {
    "logit": (-340, 340, lambda s: (special.expit(s), special.expit(-s))),
    "probit": (-26, 26, lambda s: (special.ndtr(s), special.ndtr(-s))),
    "cloglog": (-340, 5.8, lambda s: (-np.expm1(-np.exp(s)), np.exp(-np.exp(s)))),
}


class Terms(NamedTuple):
    """For each row: μ, y - μ, the variance over φ, q'(x'β) and its part of the deviance."""

    mean: np.ndarray
    miss: np.ndarray
    variance: np.ndarray
    slope: np.ndarray
    deviance: np.ndarray


class Kind(NamedTuple):
    """statsmodels' class for a family, and its links, of which the first is the default.

    A mean lies strictly between `low` and `high`. A `discrete` family has dispersion 1.
    """

    library: type
    links: tuple[str, ...]
    low: float
    high: float
    discrete: bool


_SHARE = (families.Binomial, ("logit", "probit", "cloglog", "log", "identity"), 0, 1)
_COUNT = (("log", "identity", "sqrt"), 0, np.inf)
FAMILIES = {
    "binomial": Kind(*_SHARE, True),
    "quasibinomial": Kind(*_SHARE, False),
    "poisson": Kind(families.Poisson, *_COUNT, True),
    "quasipoisson": Kind(families.Poisson, *_COUNT, False),
    "negative_binomial": Kind(families.NegativeBinomial, *_COUNT, True),
    "gaussian": Kind(families.Gaussian, ("identity", "log", "inverse"), -np.inf, np.inf, False),
    "gamma": Kind(families.Gamma, ("inverse", "log", "identity"), 0, np.inf, False),
}


class Family:
    """A family with its link. `theta` is the negative binomial's shape."""

    def __init__(self, name: str, link: str | None = None, theta: float | None = None) -> None:
        require_choice("family", name, FAMILIES)
        library, choices, self.low, self.high, self.discrete = FAMILIES[name]
        self.name, self.link, self.theta = name, choices[0] if link is None else link, theta
        require_choice(f"The link of the {name} family", self.link, choices)
        shape = {"alpha": 1 / (theta or 1)} if name == "negative_binomial" else {}
        self.library = library(LINKS[self.link](), **shape)

    @property
    def can_overstep(self) -> bool:
        """Whether some linear predictor gives a mean that the family does not allow."""
        return self.link not in (["log"] if self.high > 1 else _TAILS)

    def mean(self, linear: np.ndarray) -> np.ndarray:
        """Apply the inverse of the link, the book's q()."""
        with np.errstate(over="ignore", divide="ignore"):
            return self.library.link.inverse(linear)

    def mean_range(self, centre: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict:
        """Take an interval for the linear predictor to one for the mean."""
        if self.link in ("sqrt", "inverse"):  # These turn back, or leap, at 0.
            low = np.where(centre > 0, np.maximum(low, 0.0), low)
            high = np.where(centre < 0, np.minimum(high, -0.0), high)
        ends = np.sort([self.mean(low), self.mean(high)], axis=0)
        allowed = self.mean(centre).clip(self.low, self.high) == self.mean(centre)
        ends = np.where(allowed, ends.clip(self.low, self.high), ends)
        return {"lower": ends[0], "upper": ends[1]}

    def terms(self, y: np.ndarray, linear: np.ndarray) -> Terms | None:
        """Compare each row with its mean, or return None if a mean leaves the family's range."""
        if self.link in _TAILS:
            low, high, tails = _TAILS[self.link]
            linear = np.clip(linear, low, high)
            yes, no = tails(linear)
            entropy = special.entr(y) + special.entr(1 - y)
            deviance = -2 * (y * np.log(yes) + (1 - y) * np.log(no) + entropy)
            slope = self.library.link.inverse_deriv(linear)
            return Terms(yes, y * no - (1 - y) * yes, yes * no, slope, np.maximum(deviance, 0))
        linear = np.maximum(linear, -340) if self.link == "log" else linear
        mean = self.mean(linear)
        inside = self.low < mean.min() and mean.max() < self.high
        if not inside or (self.link == "sqrt" and linear.min() <= 0):
            return None
        variance = mean + mean**2 / self.theta if self.theta else self.library.variance(mean)
        slope = self.library.link.inverse_deriv(linear)
        return Terms(mean, y - mean, variance, slope, self.library.resid_dev(y, mean) ** 2)

    def checked(self, design: Design) -> Design:
        """Refuse a response that this family cannot describe; code two classes as 0 and 1."""
        y = design.y
        if design.classes is not None and y.dtype != "category":
            return design
        if self.high == 1 and (y.dtype == "category" or (y % 1 == 0).all()):
            values = y.array if y.dtype == "category" else y.to_numpy()
            coded, classes = code_response(design.response, values, "binary")
            return replace(design, y=pd.Series(coded, y.index, name=y.name), classes=classes)
        if self.high == 1:
            cure = 'Say what counts as 1, as in "y > 10 ~ x", or choose another family.'
            _refuse(y, (y < 0) | (y > 1), "0 or 1, or a share between them", cure)
        if self.name == "binomial":
            cure = (
                "Give whole counts in cbind(), or the numbers of trials as weights=, or use "
                'family="quasibinomial".'
            )
            successes = y if design.weights is None else y * design.weights
            _refuse(y, abs(successes - successes.round()) > 1e-3, "a share of whole trials", cure)
        elif self.name == "gamma":
            _refuse(y, y <= 0, "positive", 'family="quasipoisson" allows zeros.')
        elif self.low == 0:
            _refuse(y, y < 0, "0 or more", "Correct such rows, or use rb.lm().")
            if self.discrete:
                cure = 'For a rate, model the count with an offset(), or use family="quasipoisson".'
                _refuse(y, abs(y - y.round()) > 1e-7, "a whole number", cure)
            if not y.any():
                raise ValueError(f"The response {y.name!r} is 0 in every row. Check the data.")
        return design


def _refuse(y: pd.Series, wrong: pd.Series, rule: str, cure: str) -> None:
    if wrong.any():
        place = int(wrong.argmax())
        raise ValueError(
            f"In this family the response {y.name!r} must be {rule}, but in row {y.index[place]} "
            f"it is {y.iloc[place]:g}. {cure}"
        )
